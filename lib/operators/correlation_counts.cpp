#include "bitflock/correlation.hpp"
#include "bitflock/counts.hpp"
#include "kernels/counts_plain.hpp"
#include "support/scalar.hpp"

namespace bitflock {

void CountCorrelation::start(const CountAccumulator& counts, const Workspace& workspace, bool centred) {
  size_ = counts.settings().channels;
  counts_ = &counts;
  workspace_ = workspace;
  per_weight_ = counts.weight() == 0 ? 0 : 1 / static_cast<float>(counts.weight());
  prepared_ = 0;
  centred_ = centred;
}

bool CountCorrelation::run(Budget& budget) {
  // A centred entry times this is the covariance of two spins.
  const float unit = 2 * per_weight_ / static_cast<float>(1U << counts_->fraction_bits());
  while (prepared_ < size_) {
    const float variance = centred_ ? counts_->variance(prepared_) : 1;
    workspace_.scales[prepared_++] = variance == 0 ? 0 : square_root(unit / variance);
    if (budget.exhaust(60)) break;
  }
  return prepared_ == size_;
}

float CountCorrelation::mean(std::uint32_t channel) const {
  return static_cast<float>(static_cast<std::int32_t>(2 * counts_->ones(channel) - counts_->weight())) * per_weight_;
}

Row CountCorrelation::row(std::uint32_t index, float* scratch) const {
  kernels::in_effect(counts_->kernel_)
      .scaled_row(reinterpret_cast<const std::int32_t*>(counts_->triangle_), size_, workspace_.scales, index, scratch);
  if (!centred_) {
    const float own = mean(index);
    for (std::uint32_t column = 0; column < size_; ++column) scratch[column] += own * mean(column);
    scratch[index] = 0;
  }
  return {scratch, nullptr, size_};
}

// Adds the part of an uncentred product that comes from the means.
[[gnu::noinline]] void CountCorrelation::add_means(const float* x, float* y) const {
  float sum = 0;
  for (std::uint32_t index = 0; index < size_; ++index) sum += mean(index) * x[index];
  for (std::uint32_t index = 0; index < size_; ++index) {
    const float own = mean(index);
    y[index] += own * (sum - own * x[index]);
  }
}

std::uint32_t CountCorrelation::multiply(Block x, Block y, std::uint32_t cursor, Budget& budget) const {
  while (cursor / kMaxChannels < x.width) {
    const std::uint32_t vector = cursor / kMaxChannels, first = cursor % kMaxChannels;
    const kernels::ProductJob job = {reinterpret_cast<const std::int32_t*>(counts_->triangle_),
                                     size_,
                                     x[vector],
                                     y[vector],
                                     workspace_.scales,
                                     workspace_.scaled,
                                     kMicrocontroller ? y[vector] : workspace_.sums};
    const std::uint32_t end = kernels::in_effect(counts_->kernel_).multiply(job, first);
    budget.spend(5 * end * (end - first) + 100);
    cursor += end - first;
    if (end == size_) {
      if (!centred_) add_means(job.x, job.y);
      budget.spend((centred_ ? 20 : 60) * end);
      cursor += kMaxChannels - end;
    }
    if (budget.empty() && cursor / kMaxChannels < x.width) return cursor;
  }
  return 0;
}

}  // namespace bitflock
