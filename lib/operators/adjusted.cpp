#include "bitflock/matrix.hpp"
#include "kernels/vector.hpp"

namespace bitflock {

std::uint32_t AdjustedProduct::multiply(const float* x, float* y, std::uint32_t cursor, Budget& budget) const {
  const Adjustment& parts = adjustment_;
  if (parts.scale != nullptr) {
    if (cursor == 0) kernels::multiply_each(scratch_, parts.scale, x, size_);
    x = scratch_;
  }
  cursor = matrix_->multiply(x, y, cursor, budget);
  if (cursor != 0) return cursor;
  budget.spend(16 * (parts.vectors.width + 2) * size_);
  for (std::uint32_t term = 0; term < parts.vectors.width; ++term) {
    const float along = kernels::dot(parts.vectors[term], x, size_);
    kernels::axpy(y, parts.weights[term] * along, parts.vectors[term], size_);
  }
  for (std::size_t i = 0; parts.diagonal != nullptr && i < size_; ++i) y[i] += parts.diagonal[i] * x[i];
  if (parts.scale != nullptr) kernels::multiply_each(y, parts.scale, y, size_);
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
