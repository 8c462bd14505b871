#pragma once

// The arrays of a Detector's stages. The stages themselves are private, but a buffer's size must be known at compile
// time. detector_memory.hpp lays these over one another.

#include <cstdint>

#include "bitflock/arena.hpp"
#include "bitflock/detail/rough.hpp"
#include "bitflock/eigensolver.hpp"
#include "bitflock/operator.hpp"
#include "bitflock/precise.hpp"
#include "bitflock/sdp.hpp"

namespace bitflock::detail {

constexpr Block carve_block(Arena& arena, std::uint32_t size, std::uint32_t width) {
  const std::uint32_t stride = target::stride_for(size);
  return {arena.take<float>(std::uint64_t{stride} * width), width, stride};
}

// ---- lib/cluster ----

struct EmbeddingWorkspace {
  Block vectors;
  float* weights = nullptr;  // One for each vector.
  float* scale = nullptr;
  EigenSolver::Workspace solver;
  float* points = nullptr;  // The result.
};

struct KMeansWorkspace {
  float* nearest = nullptr;  // Each point's squared distance from the nearest centre.
  float* centres = nullptr;
  float* sums = nullptr;     // Of each centre's points.
  float* members = nullptr;  // Their number.

  static constexpr KMeansWorkspace carve(Arena& arena, std::uint32_t size, std::uint32_t groups) {
    return {arena.take<float>(size), arena.take<float>(groups * groups), arena.take<float>(groups * groups),
            arena.take<float>(groups)};
  }
};

// The points, and then k-means, take the place of the eigensolver.
struct ClusterWorkspace {
  EmbeddingWorkspace embedding;
  KMeansWorkspace kmeans;

  static constexpr ClusterWorkspace carve(Arena& arena, std::uint32_t size, std::uint32_t groups) {
    ClusterWorkspace workspace;
    workspace.embedding.weights = arena.take<float>(groups);
    workspace.embedding.vectors = carve_block(arena, size, groups);
    workspace.embedding.scale = arena.take<float>(size);
    Arena solving = arena;
    workspace.embedding.solver = EigenSolver::carve(solving, size, groups);
    workspace.embedding.points = arena.take<float>(std::uint64_t{size} * groups);
    workspace.kmeans = KMeansWorkspace::carve(arena, size, groups);
    arena.cover(solving);
    return workspace;
  }
};

// How the channel in focus relates to one group. All of it leaves that channel out.
struct Affinity {
  float others;  // Members of the group.
  float mean;    // The channel's mean entry with them.
  float within;  // Their mean entry with each other.
  float across;  // And with the channel's own group.
  float weight;  // Turns `mean` into a score that can be compared between groups.
};

struct TableWorkspace {
  Precise* totals = nullptr;  // Of the entries between two groups. A large graph has more edges than a float counts.
  float* sizes = nullptr;
  float* row_sums = nullptr;
  Affinity* affinities = nullptr;

  static constexpr TableWorkspace carve(Arena& arena, std::uint32_t groups) {
    return {arena.take<Precise>(groups * groups), arena.take<float>(groups), arena.take<float>(groups),
            arena.take<Affinity>(groups)};
  }
};

struct PairSplitWorkspace {
  TableWorkspace table;
  std::uint32_t* members = nullptr;
  std::uint8_t* sides = nullptr;
  float* loadings = nullptr;
  float* row = nullptr;
  SdpSolver::Workspace solver;

  static constexpr PairSplitWorkspace carve(Arena& arena, std::uint32_t size, std::uint32_t groups,
                                            std::uint32_t rank) {
    return {TableWorkspace::carve(arena, groups),
            arena.take<std::uint32_t>(size),
            arena.take<std::uint8_t>(size),
            arena.take<float>(size),
            arena.take<float>(size),
            SdpSolver::carve(arena, size, rank)};
  }
};

struct ComponentWorkspace {
  std::uint32_t* roots = nullptr;   // A node that stands for each node's component.
  std::int32_t* surplus = nullptr;  // At each root, twice the edges less twice the nodes.
  std::uint32_t* homes = nullptr;   // Each group's component.
  std::uint32_t* votes = nullptr;

  static constexpr ComponentWorkspace carve(Arena& arena, std::uint32_t size, std::uint32_t groups) {
    return {arena.take<std::uint32_t>(size), arena.take<std::int32_t>(size), arena.take<std::uint32_t>(groups),
            arena.take<std::uint32_t>(groups)};
  }
};

// ---- lib/confirm ----

// What the model says of one set of channels: a group, or the channels in no group. y is the mean of its channels.
struct SetFit {
  float size;
  float root_samples;  // Means over its channels.
  float skewness;
  float within;      // Their mean correlation.
  float mean_noise;  // The variance that their noise leaves in y.
  float gain;        // Their mean gain for the common signal.
  float gain_error;  // How far the square of that may be off, for want of a third set to measure it by.
  // The best estimate of the common signal without this set is the sum of the other sets' y, each times its weight.
  float weight;
  float outside_gain;        // That sum's gain,
  float outside_variance;    // its variance,
  float outside_covariance;  // and its covariance with y.
  float trust;               // How far its channels' own gains are taken from that sum, rather than from `gain`.
  float typical;             // The excess correlation with y that a member is expected to have.
  float mean_gain;           // Of the fitted a_i,
  float mean_loading;        // and b_i.
};

struct ModelWorkspace {
  SetFit* sets = nullptr;
  float* links = nullptr;     // The mean correlation between two sets.
  float* gains = nullptr;     // a_i
  float* loadings = nullptr;  // b_i

  // The sets and links outlast the rest, which starts where `after_links` is left, if that is not null.
  static constexpr ModelWorkspace carve(Arena& arena, std::uint32_t size, std::uint32_t groups,
                                        Arena* after_links = nullptr) {
    ModelWorkspace workspace{arena.take<SetFit>(groups + 1), arena.take<float>((groups + 1) * (groups + 1))};
    if (after_links != nullptr) *after_links = arena;
    workspace.gains = arena.take<float>(size);
    workspace.loadings = arena.take<float>(size);
    return workspace;
  }
};

// Sums over the channels of one set, while the model is fitted.
struct SetTotals {
  Precise first, second;
};

struct FitWorkspace {
  SetTotals* totals = nullptr;
  float* vectors = nullptr;  // Three, with an entry for each set.
  float* excess = nullptr;   // Each channel's correlation with its set, beyond the common signal.

  static constexpr FitWorkspace carve(Arena& arena, std::uint32_t size, std::uint32_t groups) {
    return {arena.take<SetTotals>(groups + 1), arena.take<float>(3 * (groups + 1)), arena.take<float>(size)};
  }
};

struct ScanWorkspace {
  Rough* weights = nullptr;        // Each channel's root_samples over its unique variance.
  Rough* signal_ratios = nullptr;  // And its b^2 over that variance.
  float* links = nullptr;          // One for each set.

  static constexpr ScanWorkspace carve(Arena& arena, std::uint32_t size, std::uint32_t groups) {
    return {arena.take<Rough>(size), arena.take<Rough>(size), arena.take<float>(groups + 1)};
  }
};

struct PatternWorkspace {
  Rough* weights = nullptr;  // They even out the channels' noise, and are 0 outside the set under test.
  float* pattern = nullptr;
  float* row = nullptr;  // Null where there are too few groups for reading rows to beat whole products.
  EigenSolver::Workspace solver;

  static constexpr PatternWorkspace carve(Arena& arena, std::uint32_t size, bool rows) {
    return {arena.take<Rough>(size), arena.take<float>(size), rows ? arena.take<float>(size) : nullptr,
            EigenSolver::carve(arena, size, 1)};
  }
};

struct GraphTestWorkspace {
  float* members = nullptr;  // 1 in the set under test, and 0 outside it.
  float* gains = nullptr;
  float* degrees = nullptr;
  float* diagonal = nullptr;
  float* pattern = nullptr;
  float* row = nullptr;
  EigenSolver::Workspace solver;

  static constexpr GraphTestWorkspace carve(Arena& arena, std::uint32_t size) {
    return {arena.take<float>(size),           arena.take<float>(size), arena.take<float>(size),
            arena.take<float>(size),           arena.take<float>(size), arena.take<float>(size),
            EigenSolver::carve(arena, size, 1)};
  }
};

// How a channel stands with its group.
struct Standing {
  std::int16_t margin;  // See lib/support/margin.hpp.
  bool firm;
  bool inverted;
};

// ---- lib/track ----

// A channel's published result, and what tracking remembers of it.
struct ChannelRecord {
  std::int16_t margin;
  std::uint8_t label : 6;  // See lib/support/partition.hpp.
  std::uint8_t firm : 1;
  std::uint8_t inverted : 1;
  std::uint8_t anchor : 6;  // One more than the last group that it clearly belonged to; 0 for none.
  std::uint8_t moved : 1;
};

struct TrackerWorkspace {
  ChannelRecord* drafts = nullptr;    // The result.
  std::uint32_t* overlaps = nullptr;  // How many members of each group had each number.
  std::uint32_t* firsts = nullptr;    // Each group's first channel.
  std::uint8_t* numbers = nullptr;    // The result too: the number that each group is known by.

  static constexpr TrackerWorkspace carve(Arena& arena, ChannelRecord* drafts, std::uint32_t groups) {
    return {drafts, arena.take<std::uint32_t>(groups * groups), arena.take<std::uint32_t>(groups),
            arena.take<std::uint8_t>(groups)};
  }
};

// A correlation, in units of 1 / kStrengthSteps.
using Strength = std::int16_t;
inline constexpr float kStrengthSteps = 32767;

}  // namespace bitflock::detail
