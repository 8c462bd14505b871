#pragma once

// Looking at several bytes at a time.

#include <endian.h>

#include <cstdint>
#include <cstring>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace bitflock::cli {

template <class To, class From>
To bit_cast(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// Eight bytes, with the first in the lowest place.
inline std::uint64_t load_word(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return le64toh(word);
}

// Bit i tells whether bytes[i] is any of `wanted`.
template <class... Chars>
std::uint64_t find_in_64_bytes(const char* bytes, Chars... wanted) {
  std::uint64_t marks = 0;
#if defined(__SSE2__)
  for (int i = 0; i < 64; i += 16) {
    const __m128i chunk = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + i));
    marks |= static_cast<std::uint64_t>(_mm_movemask_epi8((_mm_cmpeq_epi8(chunk, _mm_set1_epi8(wanted)) | ...))) << i;
  }
#else
  for (int i = 0; i < 64; ++i) marks |= static_cast<std::uint64_t>(((bytes[i] == wanted) || ...)) << i;
#endif
  return marks;
}

inline std::uint32_t lowest_mark(std::uint64_t marks) { return static_cast<std::uint32_t>(__builtin_ctzll(marks)); }

}  // namespace bitflock::cli
