#pragma once

#include <cstdint>

namespace bitflock::detail {

// Brings a symmetric matrix of under 256 rows to diagonal form, with falling eigenvalues, one Jacobi rotation at a
// time. Entries should lie within about 1e+-9.
struct Jacobi {
  void reset() {
    first = second = sweeps = 0;
    turned = false;
  }

  // Clears the entry in row `first` and column `second`. False once the matrix is diagonal. Costs about 20 x size.
  bool step(float* matrix, std::uint32_t size);

  std::uint8_t first = 0, second = 0;
  std::uint8_t sweeps = 0;
  bool turned = false;  // In this sweep.
};

}  // namespace bitflock::detail
