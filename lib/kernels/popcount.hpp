#pragma once

#include "kernels/lanes.hpp"

// Counting the ones in each 32-bit lane by shifts and masks.

namespace bitflock::kernels {
namespace {

template <class Vector>
BITFLOCK_INLINE Vector nibble_counts(Vector bits) {
  bits -= (bits >> 1) & 0x55555555U;
  return (bits & 0x33333333U) + ((bits >> 2) & 0x33333333U);
}

template <class Vector>
BITFLOCK_INLINE Vector add_nibbles(Vector nibbles) {
  return (nibbles & 0x0F0F0F0FU) + ((nibbles >> 4) & 0x0F0F0F0FU);
}

template <class Vector>
BITFLOCK_INLINE Vector byte_counts(Vector bits) {
  const Vector nibbles = nibble_counts(bits);
  return (nibbles + (nibbles >> 4)) & 0x0F0F0F0FU;
}

// For bytes of at most 64.
template <class Vector>
BITFLOCK_INLINE Vector add_bytes(Vector bytes) {
  bytes += bytes >> 16;
  return (bytes & 0xFFU) + ((bytes >> 8) & 0xFFU);
}

}  // namespace
}  // namespace bitflock::kernels
