#pragma once

#include <arm_acle.h>

#include "kernels/portable/frame_loops.hpp"

// ARM's DSP extension as a set for the frame loops, which then work on one channel at a time.

namespace bitflock::kernels {
namespace {

struct Dsp : PackedPairs<1> {
  BITFLOCK_INLINE static Pair dot(Pair sum, Pair a, Pair b) {
    return static_cast<Pair>(__smlad(as_signed<1>(a), as_signed<1>(b), as_signed<1>(sum)));
  }
  BITFLOCK_INLINE static Pair squares(Pair pair, Int half, Int shift) {
    const Int both = as_signed<1>(pair);
    return static_cast<Pair>(__smlabb(both, both, half) >> shift | __smlatt(both, both, half) >> shift << 16);
  }
  // The subtraction sets a flag for each half, and the selection reads them.
  BITFLOCK_INLINE static Pair lower(Pair known, Pair pair) {
    __ssub16(as_signed<1>(known), as_signed<1>(pair));
    return __sel(pair, known);
  }
  BITFLOCK_INLINE static Pair higher(Pair known, Pair pair) {
    __ssub16(as_signed<1>(known), as_signed<1>(pair));
    return __sel(known, pair);
  }
};

// SMLAW drops the lower 16 bits of a product, so one instruction shifts a value either way and subtracts.
BITFLOCK_INLINE void deviate_pair(Dsp /*set*/, std::int16_t* at, std::int32_t shift, std::int32_t base) {
  const std::int32_t pair = as_signed<1>(Dsp::load_pair(at)), factor = 1 << (16 + kFractionBits) >> shift;
  at[0] = static_cast<std::int16_t>(settled(__smlawb(factor, pair, -base)));
  at[1] = static_cast<std::int16_t>(__smlawt(factor, pair, -base));
}

BITFLOCK_INLINE std::uint32_t add_neighbours(Dsp /*set*/, std::uint32_t sum, std::uint32_t pair, std::uint32_t next) {
  const std::int32_t both = as_signed<1>(pair);
  return static_cast<std::uint32_t>(__smlatb(both, as_signed<1>(next), __smlabt(both, both, as_signed<1>(sum))));
}

struct LongSquares {
  BITFLOCK_INLINE void add(Dsp::Pair pair) { sum = __smlald(as_signed<1>(pair), as_signed<1>(pair), sum); }
  std::uint64_t total(std::uint32_t /*lane*/) const { return static_cast<std::uint64_t>(sum); }

  std::int64_t sum = 0;
};

}  // namespace
}  // namespace bitflock::kernels
