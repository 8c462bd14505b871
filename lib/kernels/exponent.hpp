#pragma once

#include <algorithm>
#include <cstdint>

namespace bitflock::kernels {

inline constexpr int kZeroExponent = -127;  // Also that of a subnormal number.

// floor(log2 |x|)
inline int exponent_of(float x) {
  return static_cast<int>(__builtin_bit_cast(std::uint32_t, x) << 1 >> 24) + kZeroExponent;
}

// 0 below a float's range, and the largest power of two above it.
inline float power_of_two(int exponent) {
  return __builtin_bit_cast(float, static_cast<std::uint32_t>(std::clamp(exponent, -127, 127) + 127) << 23);
}

}  // namespace bitflock::kernels
