#pragma once

// Single-precision functions for the detection path. They are a fraction of libm's size, touch no errno and pull in no
// double-precision helper.

namespace bitflock {

inline float square(float x) { return x * x; }

// As std::max, std::min and std::clamp. On a Cortex-M a call is shorter than the comparison, provided that the compiler
// knows which registers it leaves alone, as it does of a local function.
#if defined(__OPTIMIZE_SIZE__)
#define BITFLOCK_SHARED_IF_SMALLER [[gnu::noinline, maybe_unused]] static
#else
#define BITFLOCK_SHARED_IF_SMALLER inline
#endif
BITFLOCK_SHARED_IF_SMALLER float larger(float a, float b) { return a < b ? b : a; }
BITFLOCK_SHARED_IF_SMALLER float smaller(float a, float b) { return b < a ? b : a; }
BITFLOCK_SHARED_IF_SMALLER float clamped(float x, float low, float high) { return smaller(larger(x, low), high); }

// Correctly rounded where the processor has the instruction; 0 for x <= 0.
float square_root(float x);

// Both to about 1e-6. exponential() saturates beyond +-87; logarithm() needs a positive, normal x.
float exponential(float x);
float logarithm(float x);

inline float power(float x, float exponent) { return exponential(logarithm(x) * exponent); }

float normal_density(float z);
// The chance that a standard normal exceeds z, to 1% of itself.
float normal_tail(float z);

}  // namespace bitflock
