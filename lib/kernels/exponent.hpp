#pragma once

#include <algorithm>
#include <cstdint>

#include "bitflock/target.h"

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

// x * power, where `power` is a power of two or 0. Without a floating-point unit, adding
// the exponents takes a third of the instructions.
[[gnu::always_inline]] inline float times_power_of_two(float x, float power) {
  if constexpr (!target::kFpu) {
    constexpr std::uint32_t kOne = 0x3F800000, kSmallest = 0x2F800000;  // 2^-32
    const auto a = __builtin_bit_cast(std::uint32_t, x), b = __builtin_bit_cast(std::uint32_t, power);
    // With both between 2^-32 and 2^32, nothing leaves the normal range.
    if (((a - kSmallest) | (b - kSmallest)) << 1 >> 30 == 0) return __builtin_bit_cast(float, a + b - kOne);
  }
  return x * power;
}

}  // namespace bitflock::kernels
