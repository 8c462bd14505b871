#include "track/strengths.hpp"

#include <algorithm>

#include "kernels/vector.hpp"
#include "support/resumable.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {

bool Strengths::run(Budget& budget) {
  BITFLOCK_BEGIN(resume_);
  std::fill_n(strengths_, partition_.size, Strength{0});
  for (group_ = 0; group_ < partition_.groups; ++group_) {
    BITFLOCK_SPEND(4 * kernels::pass_cost(partition_.size));
    add_up_group();
    for (channel_ = 0; members_ >= 2 && channel_ < partition_.size; ++channel_) {
      if (tracked_.drafts[channel_].label != tracked_.numbers[group_]) continue;
      measure(channel_);
      BITFLOCK_SPEND(64);
    }
  }
  BITFLOCK_END;
}

void Strengths::add_up_group() {
  std::uint32_t members = 0;
  Precise total = 0;
  for (std::uint32_t channel = 0; channel < partition_.size; ++channel) {
    if (partition_.labels[channel] == group_) ++members, total += precise(sums_[group_][channel]);
  }
  members_ = static_cast<float>(members);
  total_ = static_cast<float>(total);
}

void Strengths::measure(std::uint32_t channel) const {
  const float sum = sums_[group_][channel];
  const bool inside = partition_.labels[channel] == group_;
  const float others = inside ? members_ - 1 : members_;
  // The square of the sum of the others' b. The two channels of a pair are taken to be alike.
  const float squared = others < 2 ? sum : (inside ? total_ - 2 * sum : total_) * others / (others - 1);
  if (squared > kNearZero)
    strengths_[channel] = static_cast<Strength>(kStrengthSteps * clamped(sum / square_root(squared), -1, 1));
}

}  // namespace bitflock::detail
