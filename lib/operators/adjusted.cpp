#include "bitflock/matrix.hpp"
#include "kernels/vector.hpp"

namespace bitflock {

// The cursor is one more than the number of the vector under way.
std::uint32_t AdjustedProduct::multiply(Block x, Block y, std::uint32_t cursor, Budget& budget) const {
  const Adjustment& parts = adjustment_;
  if (cursor == 0) cursor_ = 0, cursor = 1;
  while (cursor <= x.width) {
    float *in = x[cursor - 1], *out = y[cursor - 1];
    if (parts.scale != nullptr) {
      if (cursor_ == 0) kernels::multiply_each(scratch_, parts.scale, in, size_);
      in = scratch_;
    }
    cursor_ = matrix_->multiply({in, 1, size_}, {out, 1, size_}, cursor_, budget);
    if (cursor_ != 0) return cursor;
    for (std::uint32_t term = 0; term < parts.vectors.width; ++term) {
      const float* u = parts.vectors[term];
      kernels::axpy(out, parts.weights[term] * kernels::dot(u, in, size_), u, size_);
    }
    for (std::size_t i = 0; parts.diagonal != nullptr && i < size_; ++i) out[i] += parts.diagonal[i] * in[i];
    if (parts.scale != nullptr) kernels::multiply_each(out, parts.scale, out, size_);
    ++cursor;
    if (budget.exhaust(2 * (parts.vectors.width + 2) * kernels::pass_cost(size_)) && cursor <= x.width) return cursor;
  }
  return 0;
}

Row AdjustedMatrix::row(std::uint32_t index, float* scratch) const {
  const Adjustment& parts = product_.adjustment();
  Row row = matrix_->row(index, scratch);
  if (parts.diagonal != nullptr || parts.vectors.width != 0) {
    if (row.columns != nullptr) {
      // Backwards, because the values may lie in the scratch already.
      for (std::uint32_t column = size_, left = row.count; column-- > 0;) {
        scratch[column] = left != 0 && row.columns[left - 1] == column ? row.values[--left] : 0;
      }
    } else if (row.values != scratch) {
      kernels::scale(scratch, 1, row.values, size_);
    }
    row = {scratch, nullptr, size_};
    if (parts.diagonal != nullptr) scratch[index] += parts.diagonal[index];
    for (std::uint32_t term = 0; term < parts.vectors.width; ++term) {
      kernels::axpy(scratch, parts.weights[term] * parts.vectors[term][index], parts.vectors[term], size_);
    }
  }
  if (parts.scale == nullptr) return row;
  for (std::uint32_t entry = 0; entry < row.count; ++entry) {
    scratch[entry] = row.values[entry] * (parts.scale[index] * parts.scale[row.column(entry)]);
  }
  return {scratch, row.columns, row.count};
}

}  // namespace bitflock
