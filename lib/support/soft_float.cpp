#include "support/soft_float.hpp"

#include <utility>

// Each operation has a short path for ordinary numbers, and leaves the rest to a general one.

namespace {

using Bits = std::uint32_t;

constexpr Bits kSign = 0x80000000, kInfinity = 0x7F800000, kNan = 0x7FC00000;
constexpr int kFractionBits = 23, kBias = 127, kTopExponent = 255;
constexpr Bits kOne = 1U << kFractionBits;  // The leading bit of a mantissa.

#define BITFLOCK_INLINE [[gnu::always_inline]] inline

// Shifts take the place of masks, which Thumb-1 would have to load.
BITFLOCK_INLINE Bits size_of(Bits x) { return x << 1; }  // Orders magnitudes.
BITFLOCK_INLINE int exponent_of(Bits x) { return static_cast<int>(size_of(x) >> 24); }
BITFLOCK_INLINE Bits fraction_of(Bits x) { return x << 9 >> 9; }
BITFLOCK_INLINE bool is_nan(Bits x) { return size_of(x) > size_of(kInfinity); }
BITFLOCK_INLINE bool is_infinite(Bits x) { return size_of(x) == size_of(kInfinity); }

// Neither the product nor the quotient of two such numbers leaves the normal range.
BITFLOCK_INLINE bool is_ordinary(Bits x) { return static_cast<Bits>(exponent_of(x) - 65) <= 124; }

// A finite number other than 0, with its leading bit at kOne even if it is subnormal.
struct Unpacked {
  int exponent;
  Bits mantissa;
};

Unpacked unpack(Bits x) {
  Unpacked number{exponent_of(x), fraction_of(x)};
  if (number.exponent != 0) return {number.exponent, number.mantissa | kOne};
  for (number.exponent = 1; number.mantissa < kOne; --number.exponent) number.mantissa <<= 1;
  return number;
}

// Keeps a trace of what is lost in the lowest bit, which is all that rounding needs of it.
BITFLOCK_INLINE Bits shift_down(Bits value, int bits) {
  if (bits >= 32) return value != 0 ? 1 : 0;
  return value >> bits | (value >> bits << bits != value ? 1 : 0);
}

// Adds a half to `kept`, where `rest` is what follows it in units of 2^-32, and sends a tie to the even neighbour.
BITFLOCK_INLINE Bits rounded(Bits kept, Bits rest) {
  if (rest < kSign) return kept;
  return rest << 1 != 0 ? kept + 1 : (kept + 1) >> 1 << 1;
}

// The float nearest to wide * 2^(exponent - kBias - 31), for a `wide` that is not 0.
[[gnu::noinline]] Bits pack(Bits sign, int exponent, Bits wide) {
  for (; wide >> 24 == 0; exponent -= 8) wide <<= 8;
  for (; wide < kSign; --exponent) wide <<= 1;
  if (exponent >= kTopExponent) return sign | kInfinity;
  if (exponent < 1) wide = shift_down(wide, 1 - exponent), exponent = 1;
  return rounded(sign + (static_cast<Bits>(exponent - 1) << kFractionBits) + (wide >> 8), wide << 24);
}

// ---- Sums. In both, `a` is at least as large as `b`. ----

[[gnu::noinline]] Bits add_any(Bits a, Bits b) {
  const bool opposed = (a ^ b) >= kSign;
  if (exponent_of(a) == kTopExponent) return opposed && is_infinite(b) ? kNan : a;
  if (size_of(a) == size_of(b) && opposed) return 0;
  if (size_of(b) == 0) return a;
  const Unpacked large = unpack(a), small = unpack(b);
  const Bits aligned = shift_down(small.mantissa << 7, large.exponent - small.exponent);
  return pack(a & kSign, large.exponent + 1, (large.mantissa << 7) + (opposed ? -aligned : aligned));
}

BITFLOCK_INLINE Bits add_ordered(Bits a, Bits b) {
  const int exponent = exponent_of(a), other = exponent_of(b), gap = exponent - other;
  // Cancellation lowers an exponent by at most 24.
  if (static_cast<Bits>(other - 25) > 200 || gap > 24) return size_of(b) == 0 && size_of(a) != 0 ? a : add_any(a, b);
  // Within one binade a float's bits count in its last place, so `b` can be added to them directly.
  const Bits mantissa = (b << 8 | kSign) >> 8;
  Bits rest = mantissa << 1 << (31 - gap);
  if ((a ^ b) < kSign) {
    const Bits sum = a + (mantissa >> gap);
    if ((sum ^ a) >> kFractionBits == 0) return rounded(sum, rest);
    // In the next binade, each unit counts half.
    const Bits head = a >> kFractionBits << kFractionBits;
    return rounded(head + ((sum - head + kOne) >> 1), sum << 31 | rest >> 1);
  }
  const Bits difference = a - (mantissa >> gap) - (rest != 0 ? 1 : 0);
  rest = -rest;
  if ((difference ^ a) >> kFractionBits == 0) return rounded(difference, rest);
  Bits head = difference >> kFractionBits, wide = difference << 9 | rest >> kFractionBits;
  if (wide == 0) return 0;
  for (; wide < kSign; --head) wide <<= 1;
  return rounded(((head - 1) << kFractionBits) + (wide >> 8), wide << 24 | (rest << 9 != 0 ? 1 : 0));
}

// ---- Products ----

// (1 + a)(1 + b) - 1 for two fractions, in units of 2^-30, with a trace of the bits below.
BITFLOCK_INLINE Bits product_of(Bits a, Bits b) {
  // Of the 46 bits of a b, one multiplication gives the lower 32. Another comes near enough to tell the others.
  const Bits low = a * b, rough = (a >> 7) * (b >> 7) >> 2;
  const Bits sum = ((a + b) << 7) + rough + ((low - (rough << 16)) >> 16);
  return low << 16 != 0 ? sum | 1 : sum;
}

[[gnu::noinline]] Bits multiply_any(Bits a, Bits b) {
  const Bits sign = (a ^ b) & kSign;
  if (size_of(a) < size_of(b)) std::swap(a, b);
  if (exponent_of(a) == kTopExponent) return is_nan(a) || size_of(b) == 0 ? kNan : sign | kInfinity;
  if (size_of(b) == 0) return sign;
  const Unpacked first = unpack(a), second = unpack(b);
  return pack(sign, first.exponent + second.exponent - kBias + 1,
              (1U << 30) + product_of(first.mantissa - kOne, second.mantissa - kOne));
}

// ---- Quotients and roots. Both take 13 bits at a time from a reciprocal, and mend the last by the remainder. ----

// 2^16 / x at the end of each 64th of [1, 2), and 2^16 / sqrt(x) at the end of each 16th of [1, 4). They are too low,
// as Newton's step leaves them, so no digit comes out too high.
struct Reciprocals {
  std::uint16_t plain[64] = {}, of_roots[48] = {};

  constexpr Reciprocals() {
    for (Bits index = 0; index < 64; ++index) plain[index] = static_cast<std::uint16_t>((1U << 22) / (65 + index));
    for (Bits index = 0; index < 48; ++index) {
      Bits root = 0;
      for (Bits bit = 1U << 15; bit != 0; bit >>= 1) {
        if (std::uint64_t{root + bit} * (root + bit) * (17 + index) <= std::uint64_t{1} << 36) root += bit;
      }
      of_roots[index] = static_cast<std::uint16_t>(root);
    }
  }
};
constexpr Reciprocals kReciprocals;

// a / b for mantissas with b <= a < 2 b, in units of 2^-25, with a trace of the remainder.
BITFLOCK_INLINE Bits quotient_of(Bits a, Bits b) {
  Bits inverse = kReciprocals.plain[(b >> 17) - 64];
  inverse += inverse * ((kSign - inverse * ((b >> 8) + 1)) >> 10) >> 21;
  const Bits first = (a >> 9) * inverse >> 18;
  a = (a << 12) - first * b;
  Bits second = (a >> 11) * inverse >> 16;
  for (a = (a << 12) - second * b; a >= b; a -= b) ++second;
  return (first << 13) + (second << 1) + (a != 0 ? 1 : 0);
}

[[gnu::noinline]] Bits divide_any(Bits a, Bits b) {
  const Bits sign = (a ^ b) & kSign;
  if (is_nan(a) || is_nan(b) || (size_of(a) == size_of(b) && (size_of(a) == 0 || is_infinite(a)))) return kNan;
  if (is_infinite(a) || size_of(b) == 0) return sign | kInfinity;
  if (is_infinite(b) || size_of(a) == 0) return sign;
  Unpacked above = unpack(a);
  const Unpacked below = unpack(b);
  if (above.mantissa < below.mantissa) above.mantissa <<= 1, --above.exponent;
  return pack(sign, above.exponent - below.exponent + kBias, quotient_of(above.mantissa, below.mantissa) << 6);
}

// ---- Comparisons ----

BITFLOCK_INLINE bool less(Bits a, Bits b) {
  if (a < kSign) return static_cast<std::int32_t>(a) < static_cast<std::int32_t>(b) && b <= kInfinity;
  return b < a && !is_nan(a) && !is_nan(b) && size_of(a | b) != 0;
}

BITFLOCK_INLINE bool equal(Bits a, Bits b) { return a == b ? !is_nan(a) : size_of(a | b) == 0; }

BITFLOCK_INLINE Bits from_magnitude(Bits sign, Bits wide) {
  if (wide == 0) return 0;
  Bits head = kBias + 30;
  if (wide >> 16 == 0) wide <<= 16, head -= 16;
  if (wide >> 24 == 0) wide <<= 8, head -= 8;
  if (wide >> 28 == 0) wide <<= 4, head -= 4;
  for (; wide < kSign; --head) wide <<= 1;
  return rounded(sign + (head << kFractionBits) + (wide >> 8), wide << 24);
}

}  // namespace

[[gnu::used]] Bits bitflock_soft_add(Bits a, Bits b) {
  if (size_of(a) < size_of(b)) std::swap(a, b);
  return add_ordered(a, b);
}

[[gnu::used]] Bits bitflock_soft_subtract(Bits a, Bits b) { return bitflock_soft_add(a, b + kSign); }

[[gnu::used]] Bits bitflock_soft_multiply(Bits a, Bits b) {
  if (!is_ordinary(a)) return size_of(a) == 0 && exponent_of(b) != kTopExponent ? (a ^ b) & kSign : multiply_any(a, b);
  if (!is_ordinary(b)) return size_of(b) == 0 ? (a ^ b) & kSign : multiply_any(a, b);
  // The sum of the upper nine bits gives the sign too.
  const Bits head = ((a >> kFractionBits) + (b >> kFractionBits) - kBias) << kFractionBits;
  const Bits product = product_of(fraction_of(a), fraction_of(b));
  if (product >> 30 == 0) return rounded(head + (product >> 7), product << 25);
  return rounded(head + (product >> 8) + kOne / 2, product << 24);
}

[[gnu::used]] Bits bitflock_soft_divide(Bits a, Bits b) {
  if (!is_ordinary(b)) return divide_any(a, b);
  if (!is_ordinary(a)) return size_of(a) == 0 ? (a ^ b) & kSign : divide_any(a, b);
  Bits head = (a >> kFractionBits) - (b >> kFractionBits) + kBias - 1;
  a = fraction_of(a) + kOne;
  b = fraction_of(b) + kOne;
  if (a < b) a <<= 1, --head;
  const Bits quotient = quotient_of(a, b);
  return (head << kFractionBits) + ((quotient + 2) >> 2);  // A quotient never lies half-way.
}

Bits bitflock_soft_root(Bits a) {
  if (a >= kInfinity) return a;
  Unpacked number = a >= kOne ? Unpacked{exponent_of(a), fraction_of(a) + kOne} : unpack(a);
  if (number.exponent % 2 == 0) number.mantissa <<= 1, --number.exponent;
  const Bits x = number.mantissa;  // From 1 to 4, in units of 2^-23.
  Bits inverse = kReciprocals.of_roots[(x >> 19) - 16];
  for (int step = 0; step < 2; ++step) {
    const Bits shortfall = (1U << 30) - ((inverse * inverse >> 16) + 1) * ((x >> 9) + 1);
    inverse +=
        static_cast<Bits>(static_cast<std::int32_t>(inverse) * (static_cast<std::int32_t>(shortfall) >> 12) >> 19);
  }
  const Bits first = (x >> 9) * inverse >> 18;
  Bits root = (first << 12) + ((((x << 1) - first * first) * (inverse >> 1)) >> 16);
  for (Bits left = (x << 25) - root * root; left > 2 * root; ++root) left -= 2 * root + 1;
  return (static_cast<Bits>((number.exponent + kBias) / 2 - 1) << kFractionBits) + ((root + 1) >> 1);
}

[[gnu::used]] Bits bitflock_soft_from_signed(std::int32_t value) {
  const auto bits = static_cast<Bits>(value);
  return from_magnitude(bits >> 31 << 31, value < 0 ? -bits : bits);
}

[[gnu::used]] Bits bitflock_soft_from_unsigned(Bits value) { return from_magnitude(0, value); }

[[gnu::used]] int bitflock_soft_less(Bits a, Bits b) { return less(a, b); }
[[gnu::used]] int bitflock_soft_greater(Bits a, Bits b) { return less(b, a); }
[[gnu::used]] int bitflock_soft_equal(Bits a, Bits b) { return equal(a, b); }
[[gnu::used]] int bitflock_soft_at_most(Bits a, Bits b) { return !less(b, a) && !is_nan(a) && !is_nan(b); }
[[gnu::used]] int bitflock_soft_at_least(Bits a, Bits b) { return bitflock_soft_at_most(b, a); }
