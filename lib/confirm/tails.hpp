#pragma once

#include "support/scalar.hpp"

// How far chance can take a statistic of unit variance. Rarity is measured as a surprise: minus the logarithm of a
// chance. A statistic that was the best of N candidates needs log N more of it.

namespace bitflock::detail {

// The value that is passed with a chance of at most exp(-surprise), by Bernstein's inequality. Few samples and rare
// events give a statistic skewness, which lengthens its upper tail.
BITFLOCK_SHARED_IF_SMALLER float chance_limit(float surprise, float skewness) {
  return square_root(2 * surprise) + skewness * surprise / 3;
}

// The inverse: the value of a normal statistic that is as rare as `value` is.
BITFLOCK_SHARED_IF_SMALLER float as_normal(float value, float skewness) {
  return value > 0 ? value / (0.5F + square_root(0.25F + skewness * value * (1.0F / 6))) : value;
}

// The surprise of a value, by Bennett's inequality, which is exact in the exponent for a count of rare coincidences.
inline float surprise_of(float value, float skewness) {
  const float excess = skewness * value;
  if (excess < 1) return 0.5F * square(as_normal(value, skewness));  // Much the same here, and free of cancellation.
  return ((1 + excess) * logarithm(1 + excess) - excess) / square(skewness);
}

// These bounds overstate a small chance by about this much surprise: a factor of seven.
inline constexpr float kBoundSlack = 2;

// The skewness of a variance that is estimated from one sample: that of a chi-square with one degree of freedom.
inline constexpr float kVarianceSkewness = 2.8284271F;

// A bound on the logarithm of the number of ways to choose some of a number of channels.
inline float log_choices(float chosen, float all) { return chosen * (1 + logarithm(all / chosen)); }

// How surprising a pattern must be.
struct Strictness {
  // To be believed. A verdict may be asked for again and again, in two ways, which gives chance about 25 tries.
  float proof;
  // To be looked into, and to stand in the way of `settled`: noise does that about one time in twelve.
  static constexpr float kSuspicion = 2.5F;

  static Strictness at(float confidence) {
    constexpr float kTries = 25;
    return {logarithm(kTries / (1 - confidence))};
  }
};

}  // namespace bitflock::detail
