#include "bitflock/detail/jacobi.hpp"

#include <cmath>
#include <utility>

#include "kernels/vector.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {

bool Jacobi::step(float* matrix, std::uint32_t size) {
  constexpr std::uint8_t kMaxSweeps = 16;
  if (++first >= second) {
    first = 0;
    if (++second >= size) {
      if (!turned || ++sweeps == kMaxSweeps) return false;
      second = 1;
      turned = false;
    }
  }

  float* upper_row = matrix + first * size;
  float* lower_row = matrix + second * size;
  float larger = upper_row[first], smaller = lower_row[second];
  const float coupling = upper_row[second], half = 0.5F * (larger - smaller);
  const float negligible = 0x1p-25F * (std::fabs(larger) + std::fabs(smaller)) + 1e-15F;
  sine = 0;
  if (!(std::fabs(coupling) > negligible || half < -negligible)) return true;

  // Of the two rotations that clear the coupling, this takes the one that sorts.
  const float tangent = coupling / (std::fabs(half) + square_root(half * half + coupling * coupling));
  cosine = 1 / square_root(1 + tangent * tangent);
  sine = tangent * cosine;
  if (half < 0) {
    std::swap(cosine, sine);
    std::swap(larger, smaller);
  }
  kernels::rotate(upper_row, lower_row, cosine, sine, size);
  upper_row[first] = larger + tangent * coupling;
  lower_row[second] = smaller - tangent * coupling;
  upper_row[second] = lower_row[first] = 0;
  for (std::uint32_t i = 0; i < size; ++i, matrix += size) {
    matrix[first] = upper_row[i];
    matrix[second] = lower_row[i];
  }
  turned = true;
  return true;
}

}  // namespace bitflock::detail
