#pragma once

#include "kernels/exponent.hpp"
#include "kernels/portable/lanes.hpp"

namespace bitflock::kernels {
namespace {

// As times_power_of_two(), for any width.
template <std::uint32_t width, class Power>
BITFLOCK_INLINE Floats<width> rescaled(Floats<width> x, Power power) {
  if constexpr (width == 1) return times_power_of_two(x, power);
  return x * power;
}

}  // namespace
}  // namespace bitflock::kernels
