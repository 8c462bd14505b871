#pragma once

#include <cstdint>

namespace bitflock::kernels {

inline constexpr int kZeroExponent = -127;  // Also that of a subnormal number.

// floor(log2 |x|)
inline int exponent_of(float x) {
  return static_cast<int>(__builtin_bit_cast(std::uint32_t, x) << 1 >> 24) + kZeroExponent;
}

}  // namespace bitflock::kernels
