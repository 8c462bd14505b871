#include "analysis/packing.hpp"

#include <algorithm>
#include <cmath>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace bitflock::cli {
namespace {

// Bit i tells whether values[i] is `wanted`, for eight values.
unsigned mark_equal(const double* values, double wanted) {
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
unsigned mark_numbers(const double* values) {
  int marks = 0;
#if defined(__SSE2__)
  for (int i = 0; i < 8; i += 2)
    marks |= _mm_movemask_pd(_mm_cmpord_pd(_mm_loadu_pd(values + i), _mm_setzero_pd())) << i;
#else
  for (int i = 0; i < 8; ++i) marks |= static_cast<int>(!std::isnan(values[i])) << i;
#endif
  return static_cast<unsigned>(marks);
}

// Calls visit(byte, eight values, a bit for each of them that is in the sample).
template <class Visit>
void for_each_eight(const double* values, std::size_t count, Visit visit) {
  const std::size_t whole = count / 8;
  for (std::size_t byte = 0; byte < whole; ++byte) visit(byte, values + 8 * byte, 0xFFU);
  if (count % 8 == 0) return;
  double last[8] = {};
  std::copy(values + 8 * whole, values + count, last);
  visit(whole, last, (1U << count % 8) - 1);
}

}  // namespace

bool pack_on_off(const double* values, std::size_t count, double off, std::uint8_t* bits) {
  unsigned others = 0;
  for_each_eight(values, count, [&](std::size_t byte, const double* eight, unsigned used) {
    const unsigned on = mark_equal(eight, 1);
    others |= used & ~(on | mark_equal(eight, off));
    bits[byte] = static_cast<std::uint8_t>(on);
  });
  return others == 0;
}

Presence pack_presence(const double* values, std::size_t count, std::uint8_t* bits) {
  unsigned present = 0;
  unsigned missing = 0;
  for_each_eight(values, count, [&](std::size_t byte, const double* eight, unsigned used) {
    const unsigned numbers = mark_numbers(eight) & used;
    present |= numbers;
    missing |= used ^ numbers;
    bits[byte] = static_cast<std::uint8_t>(numbers);
  });
  return present == 0 ? Presence::none : missing == 0 ? Presence::all : Presence::some;
}

bool is_on_off_or_missing(const double* values, std::size_t count, double off) {
  unsigned others = 0;
  for_each_eight(values, count, [&](std::size_t /*byte*/, const double* eight, unsigned used) {
    others |= used & mark_numbers(eight) & ~(mark_equal(eight, 1) | mark_equal(eight, off));
  });
  return others == 0;
}

}  // namespace bitflock::cli
