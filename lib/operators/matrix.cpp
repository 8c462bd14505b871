#include "bitflock/matrix.hpp"

#include <algorithm>

#include "kernels/vector.hpp"

namespace bitflock {

std::uint32_t DenseMatrix::multiply(const float* x, float* y, std::uint32_t cursor, Budget& budget) const {
  do {
    const std::uint32_t last = budget.unlimited() ? size_ : std::min(cursor + kernels::kProductPanel, size_);
    kernels::symmetric_product(values_, size_, stride_, cursor, last, x, y);
    cursor = last;
  } while (!budget.exhaust(kernels::kProductPanel * kernels::pass_cost(cursor)) && cursor < size_);
  return cursor < size_ ? cursor : 0;
}

std::uint32_t SparseMatrix::multiply(const float* x, float* y, std::uint32_t cursor, Budget& budget) const {
  while (cursor < size_) {
    const std::uint32_t first = cursor;
    cursor = budget.unlimited() ? size_ : first + 1;
    kernels::sparse_product({values_, columns_, offsets_[size_]}, offsets_, size_, first, cursor, x, y);
    if (budget.exhaust(2 * kernels::pass_cost(offsets_[cursor] - offsets_[first]))) break;
  }
  return cursor < size_ ? cursor : 0;
}

Row SparseMatrix::row(std::uint32_t index, float* scratch) const {
  const std::uint32_t begin = offsets_[index], count = offsets_[index + 1] - begin;
  if (values_ == nullptr) kernels::fill(scratch, 1, count);
  // A graph without edges may have no column array, and a row without one would pass for dense.
  return {values_ != nullptr ? values_ + begin : scratch, count != 0 ? columns_ + begin : offsets_, count};
}

}  // namespace bitflock
