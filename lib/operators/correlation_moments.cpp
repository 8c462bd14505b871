#include <algorithm>

#include "accumulate/moment_channel.hpp"
#include "bitflock/correlation.hpp"
#include "bitflock/moments.hpp"
#include "kernels/vector.hpp"
#include "support/scalar.hpp"

namespace bitflock {

void MomentCorrelation::start(const MomentAccumulator& moments, const Workspace& workspace, bool centred) {
  size_ = moments.settings().channels;
  moments_ = &moments;
  workspace_ = workspace;
  prepared_ = 0;
  centred_ = centred;
}

void MomentCorrelation::prepare(std::uint32_t index) {
  const detail::MomentChannel& channel = moments_->workspace_.channels[index];
  const std::uint32_t present = channel.tallies[detail::kTotal];
  float scale = 0, mean = 0, presence = 0;
  if (moments_->timeline_.is_present(present)) {
    const auto weight = static_cast<float>(present), total = static_cast<float>(moments_->weight());
    const float squares = live_squares(channel, moments_->timeline_), level = channel.origin + channel.offset;
    scale = squares == 0 ? 0 : 1 / square_root(squares);
    presence = weight / square_root(total);
    if (!centred_ && level != 0) {
      // The mean over the standard deviation.
      constexpr float kHuge = 1e18F;
      const float ratio = squares == 0
                              ? kHuge
                              : std::min(__builtin_fabsf(level) * channel.scale * square_root(weight / squares), kHuge);
      const float shrink = 1 / square_root(1 + square(ratio));
      scale *= shrink;
      mean = (level < 0 ? -ratio : ratio) * shrink * square_root(weight / total);
    }
  }
  workspace_.scales[index] = scale;
  workspace_.means[index] = mean;
  workspace_.presences[index] = presence;
}

bool MomentCorrelation::run(Budget& budget) {
  while (prepared_ < size_) {
    prepare(prepared_++);
    budget.spend(100);
    if (budget.empty()) break;
  }
  return prepared_ == size_;
}

Row MomentCorrelation::row_until(std::uint32_t index, std::uint32_t end, float* scratch) const {
  moments_->kernel_->view_row({moments_->workspace_.products, moments_->workspace_.overlaps, workspace_.scales,
                               workspace_.presences, workspace_.means},
                              index, end, scratch);
  return {scratch, nullptr, end};
}

std::uint32_t MomentCorrelation::multiply(const float* x, float* y, std::uint32_t cursor, Budget& budget) const {
  do {
    row_until(cursor, cursor + 1, workspace_.row);
    y[cursor] = kernels::dot(workspace_.row, x, cursor);
    kernels::axpy(y, x[cursor], workspace_.row, cursor);
    budget.spend(30 * cursor + 2 * kernels::pass_cost(cursor));
  } while (++cursor < size_ && !budget.empty());
  return cursor < size_ ? cursor : 0;
}

}  // namespace bitflock
