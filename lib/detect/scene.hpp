#pragma once

#include <cstddef>
#include <cstdint>

#include "bitflock/detail/pipeline.hpp"
#include "bitflock/matrix.hpp"
#include "bitflock/result.hpp"
#include "detect/stage_state.hpp"

namespace bitflock::detail {

// Where a group is expected, these stand for all assigned channels, and for all channels.
inline constexpr std::uint32_t kEveryone = kMaxGroups;
inline constexpr std::uint32_t kAllChannels = 255 + 1;

// Fewer channels than this cannot show two groups apart from one.
inline constexpr std::uint32_t kFewestToTest = 3;

// A label is a group, or from the top down the reason for having none.
constexpr std::uint8_t label_for(Reason reason) { return static_cast<std::uint8_t>(-static_cast<int>(reason)); }
constexpr Reason reason_of(std::uint8_t label) {
  return label < kMaxGroups ? Reason::assigned : static_cast<Reason>(256 - label);
}

// What reading a row and visiting its entries costs, for a Budget.
constexpr std::uint32_t row_cost(const Row& row) { return 32 * row.count + 400; }

// How a solve stands to the accumulator.
enum class Phase : std::uint8_t { detached, flushing, reading };

// What is all zeros when a solve begins. Here and in Scene, the most used members come first, where Thumb code reaches
// them with short instructions.
struct Progress {
  Budget budget{0};
  std::uint8_t slot = 0;  // In the pipeline.
  bool solving = false;
  Phase phase = Phase::detached;
  bool job_begun = false;
  ResumePoint resume = 0;                       // Of whichever stage or test is under way.
  std::uint8_t group = 0;                       // Under test.
  std::uint8_t tested = 0;                      // Groups.
  std::uint8_t splits = 0;                      // Groups that hold more than one.
  std::uint8_t round = 0;                       // Of a stage's sweeps.
  bool suspect = false;                         // Some group may split further.
  bool growing = false, grown_too_far = false;  // With auto_groups.
  Result result;                                // Under construction.
  std::uint32_t channel = 0;
  std::uint32_t groups = 0;      // Labels in use lie below this; some may have no members.
  std::uint32_t dimensions = 0;  // Of the channels' points.
  std::uint32_t changes = 0;     // Of labels, in a sweep.
  std::uint32_t cursor = 0;
  std::uint32_t numbers_taken = 0;  // A bit for each group number in use.
  std::uint32_t skipped = 0;        // Channels that visit() passes over after each that it looks at.
  SurveySums survey = {};
  const float* signs = nullptr;  // With ignore_polarity, the +-1 that `matrix` applies to each channel.
};

// A Detector's state, which its stages share. It begins as all zeros, without a constructor.
struct Scene : Progress {
  using Visitor = void(Scene& scene, std::uint32_t channel);

  std::uint32_t size() const { return channels; }
  std::uint32_t stride() const { return EigenSolver::stride_for(channels); }
  bool named_model() const { return config.model != Model::general; }
  bool assigned(std::uint32_t index) const { return memory.labels[index] < kMaxGroups; }
  bool in_group(std::uint32_t index, std::uint32_t who) const {
    return who < kEveryone ? memory.labels[index] == who : memory.labels[index] < who;
  }
  std::uint32_t count_members(std::uint32_t who) const;

  float* point(std::uint32_t index) const { return memory.gains[0] + std::size_t{index} * dimensions; }

  // Slices of calling `visitor` for each channel of `who`, at `cost` each; true when all have had their turn.
  bool visit(Visitor* visitor, std::uint32_t who, std::uint32_t cost) {
    for (std::uint32_t index = channel; index < channels;) {
      const bool wanted = in_group(index, who);
      if (wanted) visitor(*this, index);
      index += kMicrocontroller ? 1 : 1 + skipped;
      if (budget.exhaust(wanted ? cost : 20)) {
        channel = index;
        return false;
      }
    }
    channel = 0;
    return true;
  }

  // Reads a row of the matrix, and charges for it. The row lasts until the next is read.
  Row read(std::uint32_t index);
  // Slices of memory.pattern = matrix x; true when it is complete.
  bool multiply(float* x);

  // Begins the search for the top eigenpair of D (matrix + Diag(memory.diagonal) + weight (u u' + v v')) D, where D is
  // memory.scale, and u and v are the first `terms` of memory.gains. The eigenvector goes to memory.pattern.
  void start_pattern_search(std::uint32_t terms, float weight, float stop_above = EigenSettings{}.stop_above);

  std::uint32_t channels;
  const Operator* matrix;  // With a zero diagonal, and entries of at most about 1.
  Group* groups_end;
  DetectorMemory memory;
  Accumulator* accumulator;  // Null for a graph.
  const Operator* graph;
  const ChannelSummary* summaries;  // With `copy`, as of the start of the solve.
  std::uint32_t revision;           // The accumulator's, when the solve began.
  float surprise;                   // -log(1 - confidence)
  float evidence;                   // Of the latest test of one group.
  float noise_edge, noise_offset;   // Of the latest test; see Residual.
  float term_weights[2];
  Precise degrees;  // Of all channels.
  TestSums test;
  KMeansState kmeans;
  MarginSums margins;
  Config config;
  Pipeline pipeline;
  Result published;
  AdjustedProduct product;
  EigenSolver solver;
};

}  // namespace bitflock::detail
