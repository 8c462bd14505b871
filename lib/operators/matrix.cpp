#include "bitflock/matrix.hpp"

#include <algorithm>

#include "kernels/vector.hpp"

namespace bitflock {

// A cursor holds a vector in its top byte and a row below. A panel of rows stays in the cache for all vectors.
std::uint32_t DenseMatrix::multiply(Block x, Block y, std::uint32_t cursor, Budget& budget) const {
  if (budget.unlimited() && cursor == 0 && x.width == 1) {
    kernels::symmetric_product(values_, size_, stride_, 0, size_, x.data, y.data);
    return 0;
  }
  std::uint32_t vector = cursor >> 24, first = cursor & 0xFFFFFF;
  while (first < size_) {
    const std::uint32_t last = std::min(first + kernels::kProductPanel, size_);
    kernels::symmetric_product(values_, size_, stride_, first, last, x[vector], y[vector]);
    budget.spend(kernels::kProductPanel * kernels::pass_cost(last));
    if (++vector >= x.width) {
      vector = 0;
      first = last;
    }
    if (budget.empty() && first < size_) return vector << 24 | first;
  }
  return 0;
}

// One vector at a time, because the scattered reads of x are the cost, and one vector is likelier to fit the cache.
std::uint32_t SparseMatrix::multiply(Block x, Block y, std::uint32_t cursor, Budget& budget) const {
  std::uint32_t vector = cursor >> 24, index = cursor & 0xFFFFFF;
  while (vector < x.width && size_ != 0) {
    const std::uint32_t last = budget.unlimited() ? size_ : index + 1;
    kernels::sparse_product({values_, columns_, offsets_[size_]}, offsets_, index, last, x[vector], y[vector]);
    budget.spend(2 * kernels::pass_cost(offsets_[last] - offsets_[index]));
    index = last;
    if (index == size_) {
      index = 0;
      ++vector;
    }
    if (budget.empty() && vector < x.width) return vector << 24 | index;
  }
  return 0;
}

Row SparseMatrix::row(std::uint32_t index, float* scratch) const {
  const std::uint32_t begin = offsets_[index], count = offsets_[index + 1] - begin;
  if (values_ == nullptr) kernels::fill(scratch, 1, count);
  // A graph without edges may have no column array, and a row without one would pass for dense.
  return {values_ != nullptr ? values_ + begin : scratch, count != 0 ? columns_ + begin : offsets_, count};
}

}  // namespace bitflock
