#include "confirm/odds.hpp"

#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

// No model is exact, so a true margin of this share of the expected one is as good as none.
constexpr float kModelError = 0.05F;
// Keeps the members' law proper when nothing is expected.
constexpr float kLeastVariance = 0.05F;
// Ratios are cut off at exp(+-40), so that sums and products of a few stay finite.
constexpr float kLargestLog = 40;

// A normal variable stays above this many deviations below its mean, to within a float's rounding.
constexpr float kCertain = 5.5F;

// The law of the margin that a member shows.
class MemberLaw {
 public:
  MemberLaw(float expected, float spread)
      : expected_(expected), scatter_(spread * square(expected) + kLeastVariance), variance_(1 + scatter_) {}

  float variance() const { return variance_; }
  float log_bell(float seen) const { return -0.5F * square(seen - expected_) / variance_; }
  // The chance that the true margin is positive, given the one seen.
  float positive(float seen) const {
    const float deviations = (expected_ + seen * scatter_) / square_root(scatter_ * variance_);
    return deviations > kCertain ? 1 : normal_tail(-deviations) + square(kNearZero);
  }

 private:
  float expected_, scatter_, variance_;
};

float ratio(float log_bells, float factor) {
  return exponential(clamped(log_bells + logarithm(factor), -kLargestLog, kLargestLog));
}

}  // namespace

float ratio_for_neither(const Margin& margin, float spread) {
  // A margin below 0 says no more for membership than one of 0.
  const float seen = larger(margin.seen, 0), variance = 1 + square(kModelError * margin.expected);
  const MemberLaw member(margin.expected, spread);
  return ratio(-0.5F * square(seen) / variance - member.log_bell(seen),
               square_root(member.variance() / variance) / member.positive(seen));
}

float ratio_for_other(const Margin& margin, float spread) {
  const MemberLaw member(margin.expected, spread);
  return ratio(-2 * margin.seen * margin.expected / member.variance(),
               member.positive(-margin.seen) / member.positive(margin.seen));
}

}  // namespace bitflock::detail
