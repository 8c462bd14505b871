#include <algorithm>

#include "bitflock/correlation.hpp"
#include "kernels/count_kernel.hpp"
#include "support/scalar.hpp"

namespace bitflock {

bool CountCorrelation::run(Budget& budget) {
  // A centred entry times this is the covariance of two spins, whose variances are 4 on off / weight^2.
  const std::uint32_t weight = counts_->weight();
  const float unit = 2 / static_cast<float>(std::max<std::uint32_t>(weight, 1) << counts_->fraction_bits());
  const float top = unit * square(0.5F * static_cast<float>(weight));
  while (prepared_ < size_) {
    const std::uint32_t channel = prepared_++, on = counts_->ones(channel);
    float& scale = workspace_.scales[channel];
    scale = add_means_ != nullptr ? unit
            : counts_->variation(channel) == Variation::varying
                ? top / (static_cast<float>(on) * static_cast<float>(weight - on))
                : 0;
    scale = square_root(scale);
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

Row CountCorrelation::row_until(std::uint32_t index, std::uint32_t end, float* scratch) const {
  if (add_means_ != nullptr) end = size_;
  counts_->kernel_->scaled_row(reinterpret_cast<const std::int32_t*>(counts_->triangle_), end, workspace_.scales, index,
                               scratch);
  if (add_means_ != nullptr) add_means_(*counts_, nullptr, index, scratch);
  return {scratch, nullptr, end};
}

std::uint32_t CountCorrelation::multiply(const float* x, float* y, std::uint32_t cursor, Budget& budget) const {
  const kernels::CountKernel& kernel = *counts_->kernel_;
  for (;;) {
    const std::uint32_t first = cursor;
    cursor = kernel.multiply({reinterpret_cast<const std::int32_t*>(counts_->triangle_), size_, x, y, workspace_.scales,
                              workspace_.scaled, target::kSmallMemory ? y : workspace_.sums},
                             first);
    if (cursor == size_) break;
    if (budget.exhaust(8 * cursor * (cursor - first) + 100)) return cursor;
  }
  if (add_means_ != nullptr) add_means_(*counts_, x, 0, y);
  budget.spend(64 * cursor);
  return 0;
}

}  // namespace bitflock
