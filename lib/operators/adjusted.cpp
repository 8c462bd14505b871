#include <algorithm>

#include "bitflock/matrix.hpp"
#include "kernels/vector.hpp"
#include "support/resumable.hpp"

namespace bitflock {

std::uint32_t AdjustedProduct::multiply(Block x, Block y, std::uint32_t cursor, Budget& budget) const {
  const Adjustment& parts = adjustment_;
  const std::uint32_t cost = 2 * kernels::pass_cost(size_);
  const bool scaled = parts.scale != nullptr;
  // The matrix's own cursor may take any value, so the place is kept in members.
  const auto resume = [&] {
    BITFLOCK_BEGIN(resume_);
    for (first_ = 0; first_ < x.width; first_ += input_.width) {
      input_ = scaled ? scratch_ : x;
      input_.width = std::min(input_.width, x.width - first_);
      for (vector_ = 0; scaled && vector_ < input_.width; ++vector_) {
        kernels::multiply_each(input_[vector_], parts.scale, x[first_ + vector_], size_);
        BITFLOCK_SPEND(cost);
      }
      cursor_ = 0;
      BITFLOCK_AWAIT((cursor_ = matrix_->multiply(input_, {y[first_], input_.width, y.stride}, cursor_, budget)) == 0);
      for (vector_ = 0; vector_ < input_.width; ++vector_) {
        for (term_ = 0; term_ <= parts.vectors.width; ++term_) {
          BITFLOCK_SPEND(cost);
          finish(y[first_ + vector_], input_[vector_]);
        }
      }
    }
    BITFLOCK_END;
  };
  if (cursor == 0) resume_ = 0;
  return resume() ? 0 : 1;
}

// Adds the term numbered term_; after the last, the diagonal and the scale.
void AdjustedProduct::finish(float* out, const float* in) const {
  const Adjustment& parts = adjustment_;
  if (term_ < parts.vectors.width) {
    const float* u = parts.vectors[term_];
    return kernels::axpy(out, parts.weights[term_] * kernels::dot(u, in, size_), u, size_);
  }
  for (std::size_t i = 0; parts.diagonal != nullptr && i < size_; ++i) out[i] += parts.diagonal[i] * in[i];
  if (parts.scale != nullptr) kernels::multiply_each(out, parts.scale, out, size_);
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
