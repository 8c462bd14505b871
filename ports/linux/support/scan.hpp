#pragma once

// Looking at several bytes or values at a time.

#include <endian.h>

#include <cmath>
#include <cstdint>
#include <cstring>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace bitflock::cli {

// Eight bytes, with the first in the lowest place.
inline std::uint64_t load_word(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return le64toh(word);
}

// Bit i tells whether bytes[i] is `wanted`.
inline std::uint64_t find_in_64_bytes(const char* bytes, char wanted) {
  std::uint64_t marks = 0;
#if defined(__SSE2__)
  for (int i = 0; i < 64; i += 16) {
    const __m128i chunk = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + i));
    marks |= static_cast<std::uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(chunk, _mm_set1_epi8(wanted)))) << i;
  }
#else
  for (int i = 0; i < 64; ++i) marks |= static_cast<std::uint64_t>(bytes[i] == wanted) << i;
#endif
  return marks;
}

// Bit i tells whether values[i] is `wanted`, for eight values.
inline unsigned mark_equal(const double* values, double wanted) {
  int marks = 0;
#if defined(__SSE2__)
  for (int i = 0; i < 8; i += 2)
    marks |= _mm_movemask_pd(_mm_cmpeq_pd(_mm_loadu_pd(values + i), _mm_set1_pd(wanted))) << i;
#else
  for (int i = 0; i < 8; ++i) marks |= static_cast<int>(values[i] == wanted) << i;
#endif
  return static_cast<unsigned>(marks);
}

// Bit i tells whether values[i] is not NaN, for eight values.
inline unsigned mark_numbers(const double* values) {
  int marks = 0;
#if defined(__SSE2__)
  for (int i = 0; i < 8; i += 2)
    marks |= _mm_movemask_pd(_mm_cmpord_pd(_mm_loadu_pd(values + i), _mm_setzero_pd())) << i;
#else
  for (int i = 0; i < 8; ++i) marks |= static_cast<int>(!std::isnan(values[i])) << i;
#endif
  return static_cast<unsigned>(marks);
}

}  // namespace bitflock::cli
