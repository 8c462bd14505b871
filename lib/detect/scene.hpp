#pragma once

#include <cstddef>
#include <cstdint>

#include "bitflock/detail/pipeline.hpp"
#include "bitflock/matrix.hpp"
#include "bitflock/result.hpp"
#include "detect/stage_state.hpp"
#include "support/resumable.hpp"

namespace bitflock::detail {

// Where a group is expected, these stand for all assigned channels, and for all channels.
inline constexpr std::uint32_t kEveryone = kMaxGroups;
inline constexpr std::uint32_t kAllChannels = 256;

// Fewer channels than this cannot show two groups apart from one.
inline constexpr std::uint32_t kFewestToTest = 3;

// A label is a group, or from the top down the reason for having none.
constexpr std::uint8_t label_for(Reason reason) { return static_cast<std::uint8_t>(-static_cast<int>(reason)); }
constexpr Reason reason_of(std::uint8_t label) {
  return label < kMaxGroups ? Reason::assigned : static_cast<Reason>(256 - label);
}

inline constexpr ChannelRecord kNoRecord{0, label_for(Reason::absent), 0, 0, 0};

// What reading a row and visiting its entries costs, for a Budget.
constexpr std::uint32_t row_cost(const Row& row) { return 32 * row.count + 1024; }

// How a solve stands to the accumulator.
enum class Phase : std::uint8_t { detached, flushing, reading };

using Visitor = void(Scene& scene, std::uint32_t channel);

// What each solve begins afresh. Here and in Scene, the most used members come first, where Thumb code reaches
// them with short instructions.
struct Progress {
  Budget budget{0};
  ResumePoint resume = 0;     // Of whichever stage or test is under way.
  std::uint16_t visited = 0;  // The group, kEveryone or kAllChannels.
  std::uint8_t slot = 0;      // In the pipeline.
  bool solving = false;
  Phase phase = Phase::detached;
  bool job_begun = false;
  std::uint8_t group = 0;                       // Under test, or kEveryone.
  std::uint8_t splits = 0;                      // Groups that hold more than one.
  std::uint8_t round = 0;                       // Of a stage's sweeps.
  bool suspect = false;                         // Some group may split further.
  bool growing = false, grown_too_far = false;  // With auto_groups.
  float doubt_to_beat = 0;                      // Not 0 while one more group is on trial.
  Result result;                                // Under construction.
  Visitor* visitor = nullptr;                   // Null between visits.
  std::uint32_t turn = 0;                       // The next channel of a visit, or the cursor of a product.
  std::uint32_t skipped = 0;                    // Channels that a visit passes over after each that it looks at.
  const float* signs = nullptr;                 // With ignore_polarity, the +-1 that `matrix` applies to each channel.
};

// A Detector's state, which its stages share. It begins as all zeros, without a constructor.
struct Scene : Progress {
  std::uint32_t size() const { return channels; }
  std::uint32_t stride() const { return EigenSolver::stride_for(channels); }
  bool named_model() const { return config.model != Model::general; }
  bool assigned(std::uint32_t channel) const { return memory.labels[channel] < kMaxGroups; }
  bool in_group(std::uint32_t channel, std::uint32_t who) const {
    return who < kEveryone ? memory.labels[channel] == who : memory.labels[channel] < who;
  }
  float* point(std::uint32_t channel) const { return memory.gains[0] + std::size_t{channel} * dimensions; }

  // See BITFLOCK_VISIT. Returns false, as a stage does that is not done.
  bool ask_visit(Visitor* each, std::uint32_t who, ResumePoint then);
  // Goes on with the visit until it ends or the budget is empty.
  void visit();

  // Reads a row of the matrix, and charges for it. The row lasts until the next is read.
  Row read(std::uint32_t channel);
  // Slices of memory.pattern = matrix x; true when it is complete.
  bool multiply(const float* x);

  // Begins the search for the top eigenpair of D (matrix + Diag(memory.diagonal) + weight (u u' + v v')) D, where D is
  // memory.scale, and u and v are the first `terms` of memory.gains. The eigenvector goes to memory.pattern.
  void start_pattern_search(std::uint32_t terms, float weight, float stop_above = EigenSettings{}.stop_above) {
    term_weights[0] = term_weights[1] = weight;
    start_solver(terms, stop_above);
  }
  // Begins the search for the top `dimensions` eigenpairs of D matrix D, from memory.eigenvectors as they are.
  void start_embedding() { start_solver(0, EigenSettings{}.stop_above); }
  void start_solver(std::uint32_t terms, float stop_above);

  std::uint32_t channels;
  std::uint32_t groups;      // Labels in use lie below this; some may have no members.
  std::uint32_t dimensions;  // Of the channels' points.
  Group* groups_end;
  DetectorMemory memory;
  const Operator* matrix;    // With a zero diagonal, and entries of at most about 1.
  Accumulator* accumulator;  // Null for a graph.
  const Operator* graph;
  const ChannelSummary* summaries;  // With `copy`, as of the start of the solve.
  std::uint32_t revision;           // The accumulator's, when the solve began.
  std::uint32_t changes;            // Of labels, in a sweep.
  std::uint32_t numbers_taken;      // A bit for each group number in use.
  std::uint32_t strays;             // Before the group that is on trial.
  float surprise;                   // -log(1 - confidence)
  float evidence;                   // Of the latest test.
  float noise_edge, noise_offset;   // Of the latest test; see Residual.
  float term_weights[2];
  Precise degrees;  // Of all channels.
  SurveySums survey;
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

// In a stage whose BITFLOCK_BEGIN takes scene.resume: pauses until `visitor` has been called for each channel of `who`.
// A visitor that does much more than a few operations for each pair of groups charges the budget for it.
#define BITFLOCK_VISIT(visitor, who) BITFLOCK_VISIT_AT(visitor, who, __COUNTER__ + 1)
#define BITFLOCK_VISIT_AT(visitor, who, label)   \
  do {                                           \
    static_cast<void>(resume_point);             \
    return scene.ask_visit(visitor, who, label); \
    case (label):;                               \
  } while (false)
