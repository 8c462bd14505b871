#pragma once

#include <cstdint>

#include "bitflock/arena.hpp"
#include "bitflock/budget.hpp"
#include "bitflock/counts.hpp"
#include "bitflock/detail/stream_layout.hpp"
#include "bitflock/operator.hpp"

namespace bitflock {

class MomentAccumulator;

// Both classes view a flushed accumulator in place, as its correlation matrix with a zero diagonal. A channel whose
// summary has no samples or no variance has a row and a column of zeros. Call start(), then run() until it returns
// true. The view then holds until the accumulator's revision() changes. Several views may share an accumulator.
// restart() does what start() did, for the totals as they are now. After run(), leave_out() zeroes a centred channel.

// With `centred` false it is the mean product of the channels read as -1 and +1, and no channel is left out.
class CountCorrelation final : public Operator {
 public:
  struct Workspace {
    float* scales = nullptr;
    float* scaled = nullptr;  // This and the next belong to multiply(), so only one product can be under way.
    float* sums = nullptr;    // A microcontroller adds up in the result instead.
  };

  static constexpr Workspace carve(Arena& arena, std::uint32_t channels) {
    const std::uint32_t padded = detail::round_up(channels, detail::kLanes);
    return {arena.take<float>(padded), arena.take<float>(padded + 2),
            arena.take<float>(target::kSmallMemory ? 0 : padded)};
  }

  // Inline, so that a program that always centres links no code for the means.
  void start(const CountAccumulator& counts, const Workspace& workspace, bool centred = true) {
    size_ = counts.settings().channels;
    counts_ = &counts;
    workspace_ = workspace;
    prepared_ = 0;
    add_means_ = centred ? nullptr : &add_means;
  }
  void restart() { prepared_ = 0; }
  bool run(Budget& budget);
  void leave_out(std::uint32_t channel) { workspace_.scales[channel] = 0; }

  std::uint32_t multiply(const float* x, float* y, std::uint32_t cursor, Budget& budget) const override;
  Row row(std::uint32_t index, float* scratch) const override { return row_until(index, size_, scratch); }
  Row row_to_diagonal(std::uint32_t index, float* scratch) const override {
    return row_until(index, index + 1, scratch);
  }

 private:
  Row row_until(std::uint32_t index, std::uint32_t end, float* scratch) const;
  // Adds the means' part of the product with x; or, without an x, their part of row `index`.
  static void add_means(const CountAccumulator& counts, const float* x, std::uint32_t index, float* y);

  const CountAccumulator* counts_ = nullptr;
  Workspace workspace_;
  std::uint32_t prepared_ = 0;
  decltype(&add_means) add_means_ = nullptr;  // Null if centred.
};

// A missing value counts as its channel's mean, which shrinks a correlation by how seldom the two channels overlap. So
// that an outage shared by some channels does not look like a group, entry (i, j) is then multiplied by the overlap
// that unrelated outages would give over the true one: n_i n_j / (n n_ij), but at most 2.
//
// With `centred` false the product of the means is added back, and each channel is scaled by its root mean square.
class MomentCorrelation final : public Operator {
 public:
  struct Workspace {
    float* scales = nullptr;
    float* means = nullptr;
    float* presences = nullptr;
    float* row = nullptr;  // For multiply().
  };

  static constexpr Workspace carve(Arena& arena, std::uint32_t channels) {
    const std::uint32_t padded = detail::round_up(channels, detail::kLanes);
    return {arena.take<float>(padded), arena.take<float>(padded), arena.take<float>(padded), arena.take<float>(padded)};
  }

  void start(const MomentAccumulator& moments, const Workspace& workspace, bool centred = true);
  void restart() { prepared_ = 0; }
  bool run(Budget& budget);
  void leave_out(std::uint32_t channel) { workspace_.scales[channel] = 0; }

  std::uint32_t multiply(const float* x, float* y, std::uint32_t cursor, Budget& budget) const override;
  Row row(std::uint32_t index, float* scratch) const override { return row_until(index, size_, scratch); }
  Row row_to_diagonal(std::uint32_t index, float* scratch) const override {
    return row_until(index, index + 1, scratch);
  }

 private:
  void prepare(std::uint32_t channel);
  Row row_until(std::uint32_t index, std::uint32_t end, float* scratch) const;

  const MomentAccumulator* moments_ = nullptr;
  Workspace workspace_;
  std::uint32_t prepared_ = 0;
  bool centred_ = true;
};

}  // namespace bitflock
