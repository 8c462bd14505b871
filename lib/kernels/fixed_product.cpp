#include "kernels/fixed_product.hpp"

#include <algorithm>

#include "kernels/lanes.hpp"

namespace bitflock::kernels {
namespace {

constexpr int kEntryBits = 16;  // A row's entries are scaled to at most 2^16.
constexpr int kLowBits = 14;    // A factor is split here, so that an entry times the lower part fits a word.
constexpr int kNoExponent = -127;

// The float arrays hold integers while a product is under way.
using Word [[gnu::may_alias]] = std::int32_t;

// |x| is at least 2^exponent, and less than twice that.
int exponent_of(float x) { return static_cast<int>(__builtin_bit_cast(std::uint32_t, x) << 1 >> 24) - 127; }

// x 2^power, or 0 where that is subnormal.
float times_power(float x, int power) {
  if (std::min(exponent_of(x), exponent_of(x) + power) <= kNoExponent) return 0;
  return __builtin_bit_cast(float, __builtin_bit_cast(std::int32_t, x) + power * (1 << 23));
}

// The bits to drop from the entries of a row whose scale has exponent `own`. An entry times two scales is at most 1.
int entry_shift(int own, int least) { return std::max(-own - least - kEntryBits, 0); }

// Kept after the scaled vector.
enum Exponent : std::uint8_t { kLeastScale, kGain };

void begin(const ProductJob& job, Word* scaled, Word* sums, Word* exponents) {
  int least = 0, largest_x = kNoExponent, largest_scaled = 2 * kNoExponent;
  for (std::uint32_t index = 0; index < job.size; ++index) {
    const int scale = exponent_of(job.scales[index]), x = exponent_of(job.x[index]);
    if (scale == kNoExponent) continue;
    least = std::min(least, scale);
    largest_x = std::max(largest_x, x);
    largest_scaled = std::max(largest_scaled, x + scale);
  }
  // As large as lets each scaled element, and each sum of `size` terms, fit a word.
  int gain = 29 + kLowBits - kEntryBits - largest_x - least;
  for (std::uint32_t size = job.size - 1; size != 0; size /= 2) --gain;
  gain = std::min(gain, 28 - largest_scaled);
  exponents[kLeastScale] = least;
  exponents[kGain] = gain;
  for (std::uint32_t index = 0; index < job.size; ++index) {
    const float scale = job.scales[index];
    const int exponent = exponent_of(scale);
    scaled[index] =
        exponent == kNoExponent
            ? 0
            : static_cast<std::int32_t>(times_power(job.x[index], gain + exponent) * times_power(scale, -exponent));
    sums[index] = 0;
  }
}

// entry * factor / 2^kLowBits. Unsigned arithmetic makes the overflow that a forged snapshot can cause harmless.
BITFLOCK_INLINE std::uint32_t term(std::uint32_t entry, std::uint32_t high, std::uint32_t low) {
  return entry * high + static_cast<std::uint32_t>(static_cast<std::int32_t>(entry * low) >> kLowBits);
}

BITFLOCK_INLINE std::uint32_t high_part(std::int32_t factor) { return static_cast<std::uint32_t>(factor >> kLowBits); }
BITFLOCK_INLINE std::uint32_t low_part(std::int32_t factor) {
  return static_cast<std::uint32_t>(factor) % (1U << kLowBits);
}

// Adds the row's entries times `own` to the sums, and returns their products with the scaled vector.
[[gnu::noinline]] std::int32_t sweep(const std::int32_t* entries, const Word* scaled, Word* sums, std::uint32_t count,
                                     int shift, std::int32_t own) {
  const std::uint32_t own_high = high_part(own), own_low = low_part(own), half = 1U << shift >> 1;
  std::uint32_t sum = 0;
  for (std::uint32_t offset = 4 * count; offset != 0;) {
    offset = pinned(offset - 4);
    const auto at = [offset](auto* words) {
      return reinterpret_cast<decltype(words)>(reinterpret_cast<std::uintptr_t>(words) + offset);
    };
    const auto entry = pinned(static_cast<std::uint32_t>(
        static_cast<std::int32_t>(static_cast<std::uint32_t>(*at(entries)) + half) >> shift));
    sum = pinned(sum + term(entry, high_part(*at(scaled)), low_part(*at(scaled))));
    *at(sums) = static_cast<std::int32_t>(static_cast<std::uint32_t>(*at(sums)) + term(entry, own_high, own_low));
  }
  return static_cast<std::int32_t>(sum);
}

}  // namespace

std::uint32_t multiply_fixed(const ProductJob& job, std::uint32_t row) {
  Word* const scaled = reinterpret_cast<Word*>(job.scaled);
  Word* const sums = reinterpret_cast<Word*>(job.sums);
  Word* const exponents = scaled + job.size;
  if (row == 0) begin(job, scaled, sums, exponents);
  const int least = exponents[kLeastScale], widest = entry_shift(least, least);

  const std::uint32_t end = std::min<std::uint32_t>(row + 2, job.size);
  for (; row < end; ++row) {
    const int exponent = exponent_of(job.scales[row]);
    if (exponent == kNoExponent) continue;
    const int shift = entry_shift(exponent, least);
    sums[row] =
        sweep(job.triangle + detail::triangle_size(row), scaled, sums, row, shift, scaled[row] >> (widest - shift)) >>
        (widest - shift);
  }
  for (std::uint32_t index = 0; end == job.size && index < end; ++index) {
    job.y[index] =
        times_power(static_cast<float>(sums[index]) * job.scales[index], widest + kLowBits - exponents[kGain]);
  }
  return end;
}

}  // namespace bitflock::kernels
