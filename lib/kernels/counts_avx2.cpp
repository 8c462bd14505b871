#include "kernels/count_kernel.hpp"
#include "kernels/cpu.hpp"

#if BITFLOCK_X86
#include <immintrin.h>

BITFLOCK_TARGET_BEGIN("avx2,fma")
#include "kernels/bit_loops.hpp"
#include "kernels/triangle_loops.hpp"

namespace bitflock::kernels {
namespace {

struct Avx2 {
  static constexpr std::uint32_t kWidth = 8;
  using Vector = Words<kWidth>;

  // Looks up each nibble's ones, times 2^shift.
  template <int shift = 0>
  BITFLOCK_INLINE static Vector count(Vector bits) {
    const auto table =
        __m256i(Vector{0x02010100, 0x03020201, 0x03020201, 0x04030302, 0x02010100, 0x03020201, 0x03020201, 0x04030302}
                << shift);
    return Vector(_mm256_shuffle_epi8(table, __m256i(bits & 0x0F0F0F0FU))) +
           Vector(_mm256_shuffle_epi8(table, __m256i((bits >> 4) & 0x0F0F0F0FU)));
  }

  BITFLOCK_INLINE static Vector total(Vector counts) {
    return Vector(_mm256_madd_epi16(_mm256_maddubs_epi16(__m256i(counts), _mm256_set1_epi8(1)), _mm256_set1_epi16(1)));
  }

  BITFLOCK_INLINE static Vector distance(LaneChunks<kWidth> chunks) {
    const Digits<Vector> digits = carry_save<Vector>(chunks);
    return total(count(digits.ones) + count(digits.more_ones) + count<1>(digits.twos) + count<2>(digits.fours));
  }
};

}  // namespace

const CountKernel kAvx2Counts = {"AVX2",        detail::kTileRows,    scatter_words,         transpose_blocks<8>,
                                 tally<Avx2>,   encode_carry_save<8>, add_differences<Avx2>, recode<8>,
                                 scaled_row<8>, multiply<8, 4>};

}  // namespace bitflock::kernels

BITFLOCK_TARGET_END
#endif
