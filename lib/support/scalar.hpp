#pragma once

#include "support/strict_float.hpp"

// Single-precision functions for the detection path. They are a fraction of libm's size, touch no errno and pull in no
// double-precision helper.

namespace bitflock {

// Added to a divisor that may be 0. It is far below any correlation that matters, and its square is still a normal
// float.
inline constexpr float kNearZero = 1e-15F;

inline float square(float x) { return x * x; }

// As std::max, std::min and std::clamp, by value. Without an FPU a call is much shorter than the comparison.
#if defined(__OPTIMIZE_SIZE__)
#define BITFLOCK_SHARED_IF_SMALLER [[gnu::noinline]] inline
#else
#define BITFLOCK_SHARED_IF_SMALLER inline
#endif
BITFLOCK_SHARED_IF_SMALLER float larger(float a, float b) { return a < b ? b : a; }
BITFLOCK_SHARED_IF_SMALLER float smaller(float a, float b) { return b < a ? b : a; }
BITFLOCK_SHARED_IF_SMALLER float clamped(float x, float low, float high) { return smaller(larger(x, low), high); }

// Correctly rounded; 0 for x <= 0.
float square_root(float x);

// Both to about 1e-6. exponential() saturates beyond +-87; logarithm() needs a positive, normal x.
float exponential(float x);
float logarithm(float x);

inline float power(float x, float exponent) { return exponential(logarithm(x) * exponent); }

float normal_density(float z);
// The chance that a standard normal exceeds z, to 1% of itself.
float normal_tail(float z);

}  // namespace bitflock
