#pragma once

#include <cstdint>

#include "bitflock/budget.hpp"

namespace bitflock::detail {

// All eigenpairs of a small symmetric matrix, by Jacobi rotations. Entries should lie within about 1e+-9.
class SmallEigen {
 public:
  // `matrix` (size x size) ends with the eigenvalues on its diagonal, falling; the rows of `vectors` are theirs.
  bool run(float* matrix, float* vectors, std::uint32_t size, Budget& budget);
  void reset() { resume_ = 0; }

 private:
  ResumePoint resume_ = 0;
  std::uint8_t sweep_ = 0;
  bool rotated_ = false;
  std::uint32_t first_ = 0, second_ = 0;
};

}  // namespace bitflock::detail
