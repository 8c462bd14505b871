#include "kernels/portable/fixed_product.hpp"

#include <algorithm>

#include "kernels/exponent.hpp"
#include "kernels/portable/lanes.hpp"

namespace bitflock::kernels {
namespace {

// An entry times an element stays below 2^30, since the element's scale has been taken out of the entry.
constexpr int kEntryBits = 16;
constexpr int kElementBits = 15;

// The float arrays hold integers while a product is under way.
using Word [[gnu::may_alias]] = std::int32_t;

// Kept after the scaled vector: the exponent of the least scale, and that of the largest element.
enum Exponent : std::uint8_t { kLeast, kTop };

// The bits to drop from the entries of a row whose scale has exponent `own`. An entry times two scales is at most 1.
int entry_shift(int own, int least) { return std::max(-own - least - kEntryBits, 0); }

// The bits to drop from each product, so that a sum of `size` of them fits a word.
int sum_shift(std::uint32_t size) {
  int bits = 0;
  for (size = (size - 1) / 2; size != 0; size /= 2) ++bits;
  return bits;
}

// x times a scale, in units of 2^(top + 2 - kElementBits).
std::int32_t element_of(float x, float scale, int top) {
  const auto leading_bits = [](float value) {
    return (__builtin_bit_cast(std::uint32_t, value) << 8 | 1U << 31) >> 16;
  };
  const int shift = 32 - kElementBits + top - exponent_of(x) - exponent_of(scale);
  if (exponent_of(x) == kZeroExponent || exponent_of(scale) == kZeroExponent || shift > 32) return 0;
  const auto size = static_cast<std::int32_t>(((leading_bits(x) * leading_bits(scale) >> (shift - 1)) + 1) >> 1);
  return __builtin_signbit(x) != 0 ? -size : size;
}

void begin(const ProductJob& job, Word* scaled, Word* sums, Word* exponents) {
  int least = 0, top = 2 * kZeroExponent;
  for (std::uint32_t index = 0; index < job.size; ++index) {
    const int scale = exponent_of(job.scales[index]), element = exponent_of(job.x[index]);
    if (scale == kZeroExponent) continue;
    least = std::min(least, scale);
    if (element != kZeroExponent) top = std::max(top, scale + element);
  }
  exponents[kLeast] = least;
  exponents[kTop] = top;
  for (std::uint32_t index = 0; index < job.size; ++index) {
    scaled[index] = element_of(job.x[index], job.scales[index], top);
    sums[index] = 0;
  }
}

// Unsigned arithmetic makes the overflow that a forged snapshot can cause harmless.
BITFLOCK_INLINE std::uint32_t shift_down(std::uint32_t value, std::int32_t bits) {
  return static_cast<std::uint32_t>(static_cast<std::int32_t>(value) >> bits);
}

BITFLOCK_INLINE Word& word_at(const Word* words, std::uint32_t offset) {
  return *const_cast<Word*>(reinterpret_cast<const Word*>(reinterpret_cast<const char*>(words) + offset));
}

struct Shifts {
  int entry, product;
};

// The two halves of a row's part. Apart, each fits the registers of Thumb-1, where one offset serves both arrays.

// The entries times the scaled vector.
[[gnu::noinline]] std::int32_t gather(const Word* entries, const Word* scaled, std::uint32_t count,
                                      const Shifts& shifts) {
  const int entry_bits = shifts.entry, product_bits = shifts.product;
  std::uint32_t sum = 0;
  for (std::uint32_t offset = 4 * count; offset != 0;) {
    offset -= 4;
    const auto element = static_cast<std::uint32_t>(word_at(scaled, offset));
    if (element == 0) continue;
    sum += shift_down(shift_down(static_cast<std::uint32_t>(word_at(entries, offset)), entry_bits) * element,
                      product_bits);
  }
  return static_cast<std::int32_t>(sum);
}

// Adds the entries times `own` to the sums.
[[gnu::noinline]] void scatter(const Word* entries, Word* sums, std::uint32_t count, const Shifts& shifts,
                               std::int32_t own) {
  const int entry_bits = shifts.entry, product_bits = shifts.product;
  for (std::uint32_t offset = 4 * count; offset != 0;) {
    offset -= 4;
    const std::uint32_t entry = shift_down(static_cast<std::uint32_t>(word_at(entries, offset)), entry_bits);
    const std::uint32_t product = shift_down(entry * static_cast<std::uint32_t>(own), product_bits);
    word_at(sums, offset) = static_cast<std::int32_t>(static_cast<std::uint32_t>(word_at(sums, offset)) + product);
  }
}

}  // namespace

std::uint32_t multiply_fixed(const ProductJob& job, std::uint32_t row) {
  Word* const scaled = reinterpret_cast<Word*>(job.scaled);
  Word* const sums = reinterpret_cast<Word*>(job.sums);
  Word* const exponents = scaled + job.size;
  if (row == 0) begin(job, scaled, sums, exponents);
  const int least = exponents[kLeast], widest = entry_shift(least, least), dropped = sum_shift(job.size);

  const std::uint32_t end = std::min<std::uint32_t>(row + 8, job.size);
  for (; row < end; ++row) {
    const int exponent = exponent_of(job.scales[row]);
    if (exponent == kZeroExponent) continue;
    // The sums count in the unit of the row with the widest entries.
    const int shift = entry_shift(exponent, least);
    const Shifts shifts{shift, std::min(dropped + widest - shift, 31)};
    const Word* const entries = job.triangle + detail::triangle_size(row);
    sums[row] = gather(entries, scaled, row, shifts);
    if (scaled[row] != 0) scatter(entries, sums, row, shifts, scaled[row]);
  }
  const int power = widest + dropped + exponents[kTop] + 2 - kElementBits;
  for (std::uint32_t index = 0; end == job.size && index < end; ++index) {
    const float value = static_cast<float>(sums[index]) * job.scales[index];
    const bool vanishes = std::min(exponent_of(value), exponent_of(value) + power) <= kZeroExponent;
    job.y[index] =
        vanishes ? 0 : __builtin_bit_cast(float, __builtin_bit_cast(std::int32_t, value) + power * (1 << 23));
  }
  return end;
}

}  // namespace bitflock::kernels
