#include "bitflock/detail/small_eigen.hpp"

#include <cmath>

#include "kernels/vector.hpp"
#include "support/resumable.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

constexpr std::uint8_t kMaxSweeps = 16;

// Clears entry (p, q) with the rotation that leaves the larger value in row p, which sorts as it goes. False if there
// was nothing to do.
bool clear_entry(float* matrix, float* vectors, std::uint32_t size, std::uint32_t p, std::uint32_t q) {
  float* row_p = matrix + p * size;
  float* row_q = matrix + q * size;
  const float upper = row_p[p], lower = row_q[q], coupling = row_p[q];
  const float half = 0.5F * (upper - lower);
  const float negligible = 0x1p-25F * (std::fabs(upper) + std::fabs(lower)) + 1e-15F;
  if (!(std::fabs(coupling) > negligible || half < -negligible)) return false;

  const float far = std::fabs(half) + square_root(half * half + coupling * coupling);
  const float tangent = coupling / far;
  const float cosine = 1 / square_root(1 + tangent * tangent), sine = tangent * cosine;
  const bool swap = half < 0;
  kernels::rotate(row_p, row_q, swap ? sine : cosine, swap ? cosine : sine, size);
  kernels::rotate(vectors + p * size, vectors + q * size, swap ? sine : cosine, swap ? cosine : sine, size);
  row_p[p] = (swap ? lower : upper) + tangent * coupling;
  row_q[q] = (swap ? upper : lower) - tangent * coupling;
  row_p[q] = row_q[p] = 0;
  for (std::uint32_t i = 0; i < size; ++i) {
    matrix[i * size + p] = row_p[i];
    matrix[i * size + q] = row_q[i];
  }
  return true;
}

}  // namespace

bool SmallEigen::run(float* matrix, float* vectors, std::uint32_t size, Budget& budget) {
  BITFLOCK_BEGIN(resume_);
  for (first_ = 0; first_ < size; ++first_) {
    for (std::uint32_t i = 0; i < size; ++i) vectors[first_ * size + i] = i == first_ ? 1 : 0;
    BITFLOCK_SPEND(kernels::pass_cost(size));
  }
  rotated_ = true;
  for (sweep_ = 0; rotated_ && sweep_ < kMaxSweeps; ++sweep_) {
    rotated_ = false;
    for (first_ = 0; first_ < size; ++first_) {
      for (second_ = first_ + 1; second_ < size; ++second_) {
        if (clear_entry(matrix, vectors, size, first_, second_)) {
          rotated_ = true;
          budget.spend(5 * kernels::pass_cost(size));
        }
        BITFLOCK_SPEND(50);
      }
    }
  }
  BITFLOCK_END;
}

}  // namespace bitflock::detail
