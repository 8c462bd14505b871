#include "support/scalar.hpp"

#include <cstdint>

#include "bitflock/target.h"

namespace bitflock {
namespace {

constexpr float kLogTwo = 0.69314718F;
constexpr int kMantissaBits = 23;
constexpr int kExponentBias = 127;

std::int32_t bits_of(float x) { return __builtin_bit_cast(std::int32_t, x); }
float float_of(std::int32_t bits) { return __builtin_bit_cast(float, bits); }

}  // namespace

float square_root(float x) {
  if (!(x > 0)) return 0;
  if constexpr (target::kFpu) return __builtin_sqrtf(x);
  return __builtin_bit_cast(float, bitflock_soft_root(__builtin_bit_cast(std::uint32_t, x)));
}

float exponential(float x) {
  x = clamped(x, -87, 87);
  const auto exponent = static_cast<std::int32_t>(x * (1 / kLogTwo) + (kExponentBias + 0.5F));
  const float rest = x - static_cast<float>(exponent - kExponentBias) * kLogTwo;
  // Euler's continued fraction, to three terms.
  const float squared = rest * rest, even = 2 + squared / (6 + squared / 10);
  return (even + rest) / (even - rest) * float_of(exponent << kMantissaBits);
}

float logarithm(float x) {
  // x = 2^exponent * m with m near 1, and log m = 2 atanh((m - 1) / (m + 1)).
  const std::int32_t exponent = (bits_of(x) - bits_of(0.70710678F)) >> kMantissaBits;
  const float mantissa = float_of(bits_of(x) - exponent * (1 << kMantissaBits));
  const float t = (mantissa - 1) / (mantissa + 1);
  const float t2 = t * t;
  return static_cast<float>(exponent) * kLogTwo + t * (2 + t2 * (2.0F / 3 + t2 * (2.0F / 5 + t2 * (2.0F / 7))));
}

float normal_density(float z) { return 0.39894228F * exponential(-0.5F * z * z); }

float normal_tail(float z) {
  // Borjesson and Sundberg's approximation of Mills' ratio.
  const float size = __builtin_fabsf(z);
  const float tail = normal_density(z) / (0.661F * size + 0.339F * square_root(z * z + 5.51F));
  return z < 0 ? 1 - tail : tail;
}

}  // namespace bitflock
