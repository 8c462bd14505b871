#include "kernels/frame_kernel.hpp"

#if BITFLOCK_NEON_FRAMES
#include <arm_neon.h>

#include "kernels/portable/frame_loops.hpp"
#ifndef __aarch64__
#include "kernels/arm/dsp_pairs.hpp"
#endif

namespace bitflock::kernels {
namespace {

// NEON widens each product to a lane of its own, so the two halves of a sum are added only at the end.
struct NeonProducts {
  struct Sum {
    int32x4_t low, high;
  };

  BITFLOCK_INLINE static Sum add(Sum sum, Words<4> a, Words<4> b) {
    const auto x = __builtin_bit_cast(int16x8_t, a), y = __builtin_bit_cast(int16x8_t, b);
    return {vmlal_s16(sum.low, vget_low_s16(x), vget_low_s16(y)),
            vmlal_s16(sum.high, vget_high_s16(x), vget_high_s16(y))};
  }
  BITFLOCK_INLINE static Words<4> total(Sum sum) {
    const int32x4x2_t halves = vuzpq_s32(sum.low, sum.high);
    return __builtin_bit_cast(Words<4>, halves.val[0]) + __builtin_bit_cast(Words<4>, halves.val[1]);
  }
};

struct Neon : PackedPairs<4> {
  BITFLOCK_INLINE static Pair dot(Pair sum, Pair a, Pair b) {
    const int32x4_t zero = vdupq_n_s32(0);
    return sum + NeonProducts::total(NeonProducts::add({zero, zero}, a, b));
  }
};

}  // namespace

#ifdef __aarch64__
const FrameKernel kNeonFrames = frame_kernel_of<Neon>("NEON", frame_products<ProductBlock<Neon, 4, 2, NeonProducts>>);
#else
// Here the moment kernel takes one channel at a time, so only the products can take more. There are fewer registers
// too.
const FrameKernel kNeonFrames =
    frame_kernel_of<Dsp, LongSquares>("NEON", frame_products<ProductBlock<Neon, 4, 1, NeonProducts>>);
#endif

}  // namespace bitflock::kernels
#endif
