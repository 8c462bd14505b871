#include "kernels/count_kernel.hpp"
#include "kernels/cpu.hpp"

#if BITFLOCK_X86
#include <immintrin.h>

BITFLOCK_TARGET_BEGIN("avx512f,avx512vl,avx512bw,avx512dq,avx512vpopcntdq,fma")
#include "kernels/bit_loops.hpp"
#include "kernels/triangle_loops.hpp"

namespace bitflock::kernels {
namespace {

struct Avx512 {
  static constexpr std::uint32_t kWidth = 16;
  using Vector = Words<kWidth>;
  BITFLOCK_INLINE static Vector count(Vector bits) { return Vector(_mm512_popcnt_epi32(__m512i(bits))); }
  BITFLOCK_INLINE static Vector total(Vector counts) { return counts; }
};

using Vector = Avx512::Vector;
constexpr std::uint32_t kRows = detail::kTileRows;

template <int truth_table>
BITFLOCK_INLINE Vector logic(Vector a, Vector b, Vector c) {
  return Vector(_mm512_ternarylogic_epi32(__m512i(a), __m512i(b), __m512i(c), truth_table));
}

// Eight rows against 16 columns. Each lane keeps a running parity of the differing bits, and two words can carry out of
// it at most once, so one population count serves both: five instructions in place of six.
BITFLOCK_INLINE void count_tile(const std::uint32_t* own, const std::uint32_t* other, std::uint32_t words,
                                Vector (&distances)[kRows]) {
  constexpr int kParity = 0x96, kCarry = 0x5C;
  Vector parities[kRows] = {}, carries[kRows] = {};
  if (words % 2 != 0) {
    BITFLOCK_UNROLL
    for (std::uint32_t row = 0; row < kRows; ++row) parities[row] = load<16>(other) ^ own[row];
    own += 32, other += 32;
  }
  for (words /= 2; words > 0; --words, own += 64, other += 64) {
    const Vector first = load<16>(other), second = load<16>(other + 32);
    BITFLOCK_UNROLL
    for (std::uint32_t row = 0; row < kRows; ++row) {
      const Vector between = logic<kParity>(broadcast<16>(own[row]), first, parities[row]);
      const Vector after = logic<kParity>(broadcast<16>(own[32 + row]), second, between);
      // A carry is a fall of the parity: (before & ~between) | (between & ~after).
      carries[row] += Avx512::count(logic<kCarry>(between, parities[row], after));
      parities[row] = after;
    }
  }
  BITFLOCK_UNROLL
  for (std::uint32_t row = 0; row < kRows; ++row)
    distances[row] = carries[row] + carries[row] + Avx512::count(parities[row]);
}

// The first row is a multiple of kRows.
void add_tiled_differences(const DifferenceJob& shared) {
  const DifferenceJob job = shared;  // A copy cannot alias the triangle.
  for (std::uint32_t column = 0; column + 1 < job.end_row; column += 16) {
    Vector distances[kRows];
    count_tile(job.rows.channel(job.first_row), job.columns.channel(column), job.words, distances);
    std::uint32_t* out = job.triangle + column;
    BITFLOCK_UNROLL
    for (std::uint32_t index = 0; index < kRows; ++index) {
      const std::uint32_t row = job.first_row + index;
      if (row >= job.end_row) break;
      const auto lanes = static_cast<__mmask16>(row - column >= 16 ? 0xFFFF : (1U << (row - column)) - 1);
      const Vector sum = Vector(_mm512_maskz_loadu_epi32(lanes, out)) + distances[index] * job.weight;
      _mm512_mask_storeu_epi32(out, lanes, __m512i(sum));
      out += row;
    }
  }
}

}  // namespace

const CountKernel kAvx512Counts = {"AVX-512",      kRows,           scatter_words,         transpose_blocks<16>,
                                   tally<Avx512>,  leave_unencoded, add_tiled_differences, recode<16>,
                                   scaled_row<16>, multiply<16, 8>};
const CountKernel kAvx512GfniCounts = kAvx512Counts;

}  // namespace bitflock::kernels

BITFLOCK_TARGET_END
#endif
