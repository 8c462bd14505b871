#include "kernels/frame_kernel.hpp"
#include "kernels/x86/cpu.hpp"

#if BITFLOCK_X86
#include <immintrin.h>

BITFLOCK_TARGET_BEGIN("avx2,fma")
#include "kernels/portable/frame_loops.hpp"

namespace bitflock::kernels {
namespace {

struct Avx2 : PackedPairs<8> {
  BITFLOCK_INLINE static Pair dot(Pair sum, Pair a, Pair b) {
    return sum +
           __builtin_bit_cast(Pair, _mm256_madd_epi16(__builtin_bit_cast(__m256i, a), __builtin_bit_cast(__m256i, b)));
  }
};

}  // namespace

const FrameKernel kAvx2Frames = frame_kernel_of<Avx2>("AVX2", frame_products<ProductBlock<Avx2, 4, 2>>);

}  // namespace bitflock::kernels

BITFLOCK_TARGET_END
#endif
