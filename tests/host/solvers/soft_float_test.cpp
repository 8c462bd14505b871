#include "support/soft_float.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "bitflock/random.hpp"

namespace bitflock {
namespace {

float float_of(std::uint32_t bits) { return __builtin_bit_cast(float, bits); }

bool same(std::uint32_t found, float expected) {
  return found == __builtin_bit_cast(std::uint32_t, expected) || (std::isnan(expected) && std::isnan(float_of(found)));
}

// Any float, with many ties, carries, cancellations against `near`, subnormal numbers and infinities.
std::uint32_t draw(Random& random, std::uint32_t near) {
  constexpr std::uint32_t kFraction = 0x7FFFFF;
  const std::uint32_t bits = random.next() & kFraction, cut = random.below(24), exponent = near >> 23;
  const std::uint32_t fractions[] = {bits, bits << cut, bits | kFraction >> cut, bits >> cut, near ^ bits >> cut};
  const std::uint32_t exponents[] = {random.next(), 0, 255 - random.below(3), exponent + random.below(56) - 28,
                                     exponent + random.below(3) - 1};
  return random.below(2) << 31 | (exponents[random.below(5)] & 255) << 23 | (fractions[random.below(5)] & kFraction);
}

TEST_CASE("arithmetic in integers gives the bits that the floating-point unit does") {
  Random random(1);
  for (int trial = 0; trial < 3000000; ++trial) {
    const std::uint32_t a = draw(random, 0x3F800000), b = draw(random, a), shift = random.below(32);
    const float x = float_of(a), y = float_of(b);
    const std::int32_t whole = static_cast<std::int32_t>(a) >> shift;
    const bool right = same(bitflock_soft_add(a, b), x + y) && same(bitflock_soft_subtract(a, b), x - y) &&
                       same(bitflock_soft_multiply(a, b), x * y) && same(bitflock_soft_divide(a, b), x / y) &&
                       (!(x > 0) || same(bitflock_soft_root(a), std::sqrt(x))) &&
                       same(bitflock_soft_from_signed(whole), static_cast<float>(whole)) &&
                       same(bitflock_soft_from_unsigned(a >> shift), static_cast<float>(a >> shift)) &&
                       (bitflock_soft_less(a, b) != 0) == (x < y) && (bitflock_soft_greater(a, b) != 0) == (x > y) &&
                       (bitflock_soft_at_most(a, b) != 0) == (x <= y) &&
                       (bitflock_soft_at_least(a, b) != 0) == (x >= y) && (bitflock_soft_equal(a, b) != 0) == (x == y);
    if (!right) FAIL("wrong for the bits ", a, " and ", b);
  }
}

TEST_CASE("roots and reciprocals are right for every mantissa") {
  std::uint32_t wrong = 0;
  for (std::uint32_t bits = 0x3F800000; bits < 0x40800000; ++bits) {
    wrong += same(bitflock_soft_root(bits), std::sqrt(float_of(bits))) ? 0U : 1U;
    wrong += same(bitflock_soft_divide(0x3FFFFFFF, bits), float_of(0x3FFFFFFF) / float_of(bits)) ? 0U : 1U;
  }
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace bitflock
