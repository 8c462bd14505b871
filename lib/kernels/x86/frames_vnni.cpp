#include "kernels/frame_kernel.hpp"
#include "kernels/x86/cpu.hpp"

#if BITFLOCK_X86
#include <immintrin.h>

BITFLOCK_TARGET_BEGIN("avx512f,avx512vl,avx512bw,avx512dq,avx512vnni,fma")
#include "kernels/portable/frame_loops.hpp"

namespace bitflock::kernels {
namespace {

struct Vnni : PackedPairs<16> {
  BITFLOCK_INLINE static Pair dot(Pair sum, Pair a, Pair b) {
    return __builtin_bit_cast(Pair,
                              _mm512_dpwssd_epi32(__builtin_bit_cast(__m512i, sum), __builtin_bit_cast(__m512i, a),
                                                  __builtin_bit_cast(__m512i, b)));
  }
};

// With sums of any other type than the instruction's own, GCC copies each from register to register.
struct VnniProducts {
  using Sum = Ints<16>;
  BITFLOCK_INLINE static Sum add(Sum sum, Words<16> a, Words<16> b) {
    return as_signed<16>(Vnni::dot(__builtin_bit_cast(Words<16>, sum), a, b));
  }
  BITFLOCK_INLINE static Words<16> total(Sum sum) { return __builtin_bit_cast(Words<16>, sum); }
};

}  // namespace

const FrameKernel kVnniFrames =
    frame_kernel_of<Vnni>("AVX-512 VNNI", frame_products<ProductBlock<Vnni, 8, 3, VnniProducts>>);

}  // namespace bitflock::kernels

BITFLOCK_TARGET_END
#endif
