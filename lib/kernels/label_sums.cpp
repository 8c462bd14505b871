#include "kernels/label_sums.hpp"

#include "kernels/x86/cpu.hpp"
#include "support/strict_float.hpp"

#if BITFLOCK_X86
#include <immintrin.h>
#endif

namespace bitflock::kernels {
namespace {

#if BITFLOCK_X86
// With few groups, each scalar addition waits for the one before. A masked pass per group is several times faster.
constexpr std::uint32_t kFewGroups = 8;
constexpr std::uint32_t kStep = 16;

BITFLOCK_TARGET_BEGIN("avx2")
float masked_sum(const float* values, const std::uint8_t* labels, std::uint32_t count, std::uint32_t group) {
  const __m128i wanted = _mm_set1_epi8(static_cast<char>(group));
  __m256 low = _mm256_setzero_ps(), high = low;
  for (std::uint32_t i = 0; i < count; i += kStep) {
    const __m128i mask = _mm_cmpeq_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(labels + i)), wanted);
    low += _mm256_and_ps(_mm256_loadu_ps(values + i), _mm256_castsi256_ps(_mm256_cvtepi8_epi32(mask)));
    high += _mm256_and_ps(_mm256_loadu_ps(values + i + kStep / 2),
                          _mm256_castsi256_ps(_mm256_cvtepi8_epi32(_mm_unpackhi_epi64(mask, mask))));
  }
  low += high;
  __m128 total = _mm256_castps256_ps128(low) + _mm256_extractf128_ps(low, 1);
  total += _mm_movehl_ps(total, total);
  return total[0] + total[1];
}
BITFLOCK_TARGET_END
#endif

}  // namespace

void sum_by_label(const Row& row, const std::uint8_t* labels, float* sums, std::uint32_t groups) {
  std::uint32_t entry = 0;
  for (std::uint32_t group = 0; group < groups; ++group) sums[group] = 0;
#if BITFLOCK_X86
  if (row.columns == nullptr && groups <= kFewGroups && cpu::has_avx2()) {
    entry = row.count / kStep * kStep;
    for (std::uint32_t group = 0; group < groups; ++group) sums[group] = masked_sum(row.values, labels, entry, group);
  }
#endif
  for (const Row copy = row; entry < copy.count; ++entry) {
    const std::uint8_t label = labels[copy.column(entry)];
    if (label < groups) sums[label] += copy.values[entry];
  }
}

}  // namespace bitflock::kernels
