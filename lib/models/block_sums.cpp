#include "models/block_sums.hpp"

#include <algorithm>

namespace bitflock {
namespace {

// Not lgamma(), which writes to a global.
double log_factorial(std::uint32_t n) {
  constexpr std::uint32_t kStirlingFrom = 20;
  constexpr double kHalfLogTwoPi = 0.91893853320467274;
  if (n < kStirlingFrom) {
    double product = 1;
    for (; n > 1; --n) product *= n;
    return std::log(product);
  }
  const double r = 1 / (static_cast<double>(n) * n);
  const double series = (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r / 1680))) / n;
  return (n + 0.5) * std::log(n) - n + kHalfLogTwoPi + series;
}

}  // namespace

BlockSums::BlockSums(const IsingModel& model)
    : sizes_(model),
      within_(model.beta / (2.0 * model.channels)),
      across_(model.alpha / model.channels),
      max_slope_(std::log(sizes_[1] + 1) + 4 * std::fabs(within_) * sizes_[1] + 2 * std::fabs(across_) * sizes_[0]),
      log_factorials_(log_factorial(sizes_[0]) + log_factorial(sizes_[1])) {
  // A coarse grid comes near the peak, so that the full search can skip most of the table.
  constexpr std::uint32_t kSteps = 16;
  for (std::uint32_t i = 0; i <= kSteps; ++i) {
    const std::uint32_t up0 = sizes_[0] * i / kSteps;
    for (std::uint32_t j = 0; j <= kSteps; ++j) {
      log_scale_ = std::max(log_scale_, log_weight(up0, block_log_weight(0, up0), sizes_[1] * j / kSteps));
    }
  }
  scan(log_scale_, [&](std::uint32_t, std::uint32_t, double logarithm) { log_scale_ = logarithm; });
}

double BlockSums::block_log_weight(int block, std::uint32_t ups) const {
  return within_ * sum(block, ups) * sum(block, ups) - log_factorial(ups) - log_factorial(sizes_[block] - ups);
}

double BlockSums::log_weight(std::uint32_t up0, double log_weight0, std::uint32_t up1) const {
  return log_factorials_ + log_weight0 + block_log_weight(1, up1) + across_ * sum(0, up0) * sum(1, up1);
}

}  // namespace bitflock
