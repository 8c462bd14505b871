#include <algorithm>

#include "bitflock/correlation.hpp"
#include "kernels/counts_plain.hpp"
#include "support/scalar.hpp"

namespace bitflock {

bool CountCorrelation::run(Budget& budget) {
  // A centred entry times this is the covariance of two spins.
  const float unit = 2 / static_cast<float>(std::max<std::uint32_t>(counts_->weight(), 1) << counts_->fraction_bits());
  while (prepared_ < size_) {
    const float variance = add_means_ == nullptr ? counts_->variance(prepared_) : 1;
    workspace_.scales[prepared_++] = variance == 0 ? 0 : square_root(unit / variance);
    if (budget.exhaust(60)) return false;
  }
  return true;
}

void CountCorrelation::add_means(const CountAccumulator& counts, const float* x, std::uint32_t index, float* y) {
  const std::uint32_t size = counts.settings().channels, weight = counts.weight();
  const float per_weight = weight == 0 ? 0 : 1 / static_cast<float>(weight);
  const auto mean = [&](std::uint32_t channel) {
    return static_cast<float>(static_cast<std::int32_t>(2 * counts.ones(channel) - weight)) * per_weight;
  };
  if (x == nullptr) {
    const float own = mean(index);
    for (std::uint32_t column = 0; column < size; ++column) y[column] += own * mean(column);
    y[index] = 0;
    return;
  }
  float sum = 0;
  for (std::uint32_t row = 0; row < size; ++row) sum += mean(row) * x[row];
  for (std::uint32_t row = 0; row < size; ++row) {
    const float own = mean(row);
    y[row] += own * (sum - own * x[row]);
  }
}

Row CountCorrelation::row(std::uint32_t index, float* scratch) const {
  kernels::in_effect(counts_->kernel_)
      .scaled_row(reinterpret_cast<const std::int32_t*>(counts_->triangle_), size_, workspace_.scales, index, scratch);
  if (add_means_ != nullptr) add_means_(*counts_, nullptr, index, scratch);
  return {scratch, nullptr, size_};
}

// The cursor is the vector under way times kMaxChannels, plus the next row.
std::uint32_t CountCorrelation::multiply(Block x, Block y, std::uint32_t cursor, Budget& budget) const {
  for (bool may_go_on = true; cursor / kMaxChannels < x.width;) {
    if (!may_go_on) return cursor;
    const std::uint32_t vector = cursor / kMaxChannels, first = cursor % kMaxChannels;
    const kernels::ProductJob job = {reinterpret_cast<const std::int32_t*>(counts_->triangle_),
                                     size_,
                                     x[vector],
                                     y[vector],
                                     workspace_.scales,
                                     workspace_.scaled,
                                     kMicrocontroller ? y[vector] : workspace_.sums};
    const std::uint32_t end = kernels::in_effect(counts_->kernel_).multiply(job, first);
    cursor += end - first;
    if (end == size_) {
      if (add_means_ != nullptr) add_means_(*counts_, job.x, 0, job.y);
      cursor += kMaxChannels - end;
    }
    may_go_on = !budget.exhaust(8 * end * (end - first) + 100);
  }
  return 0;
}

}  // namespace bitflock
