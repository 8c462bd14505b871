#include "bitflock/detail/jacobi.hpp"

#include "kernels/vector.hpp"
#include "solvers/rotation.hpp"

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
  const auto [cosine, sine] = diagonalise(larger, smaller, upper_row[second]);
  if (sine == 0) return true;
  kernels::rotate(upper_row, lower_row, cosine, sine, size);
  upper_row[first] = larger;
  lower_row[second] = smaller;
  upper_row[second] = lower_row[first] = 0;
  for (std::uint32_t i = 0; i < size; ++i, matrix += size) {
    matrix[first] = upper_row[i];
    matrix[second] = lower_row[i];
  }
  turned = true;
  return true;
}

}  // namespace bitflock::detail
