#pragma once

#include <cstddef>
#include <cstdint>

#include "bitflock/operator.hpp"
#include "bitflock/status.hpp"

// Symmetric matrices as operators. All of them are views: what they are given must outlive them, and stay unchanged
// during a solve.
//
// init() reads every entry once. It refuses NaN, infinity and sizes above kLargestEntry (not_finite), mirrored entries
// that differ by more than float rounding (not_symmetric), no rows (no_data) and more than 2^24 (too_large), and puts
// the place in `fault`. The constructors check nothing.

namespace bitflock {

// Leaves room for the sum of a row.
inline constexpr float kLargestEntry = 1e30F;

// A full square, row after row. Products read little more than half of it, and are fastest when rows start on cache
// lines.
class DenseMatrix final : public Operator {
 public:
  constexpr DenseMatrix() = default;
  // Rows start `stride` floats apart; 0 stands for `size`.
  constexpr DenseMatrix(const float* values, std::uint32_t size, std::uint32_t stride = 0)
      : Operator(size), values_(values), stride_(stride != 0 ? stride : size) {}

  Status init(const float* values, std::uint32_t size, Fault* fault = nullptr);

  std::uint32_t multiply(const float* x, float* y, std::uint32_t cursor, Budget& budget) const override;
  Row row(std::uint32_t index, float* /*scratch*/) const override {
    return {values_ + std::size_t{index} * stride_, nullptr, size_};
  }

 private:
  const float* values_ = nullptr;
  std::uint32_t stride_ = 0;
};

// Compressed sparse rows, with both triangles. Row i holds the entries from offsets[i] up to offsets[i + 1], so there
// are size + 1 offsets, the first of them 0. Columns rise within a row. Null `values` make every entry 1.
class SparseMatrix final : public Operator {
 public:
  constexpr SparseMatrix() = default;
  constexpr SparseMatrix(const std::uint32_t* offsets, const std::uint32_t* columns, const float* values,
                         std::uint32_t size)
      : Operator(size), offsets_(offsets), columns_(columns), values_(values) {}

  // Also refuses offsets that fall, and columns out of range, out of order or repeated (bad_index).
  Status init(const std::uint32_t* offsets, const std::uint32_t* columns, const float* values, std::uint32_t size,
              Fault* fault = nullptr);

  std::uint32_t multiply(const float* x, float* y, std::uint32_t cursor, Budget& budget) const override;
  Row row(std::uint32_t index, float* scratch) const override;

 private:
  const std::uint32_t* offsets_ = nullptr;
  const std::uint32_t* columns_ = nullptr;
  const float* values_ = nullptr;
};

// The parts of D (A + Diag(diagonal) + sum_t weights[t] u_t u_t') D besides A. Each may be left out.
struct Adjustment {
  const float* scale = nullptr;     // D, one float per row.
  const float* diagonal = nullptr;  // One float per row.
  Block vectors;                    // The u_t.
  const float* weights = nullptr;   // One float per vector.
};

// An adjusted matrix for solvers that need only products. One product may be under way at a time.
class AdjustedProduct final : public Product {
 public:
  constexpr AdjustedProduct() = default;
  // Only a scale needs `scratch`, of one vector.
  AdjustedProduct(const Product& matrix, const Adjustment& adjustment, float* scratch = nullptr)
      : Product(matrix.size()), matrix_(&matrix), adjustment_(adjustment), scratch_(scratch) {}

  const Adjustment& adjustment() const { return adjustment_; }

  std::uint32_t multiply(const float* x, float* y, std::uint32_t cursor, Budget& budget) const override;

 private:
  const Product* matrix_ = nullptr;
  Adjustment adjustment_;
  float* scratch_ = nullptr;
};

// The same with rows. They are dense unless the adjustment is only a scale.
class AdjustedMatrix final : public Operator {
 public:
  constexpr AdjustedMatrix() = default;
  AdjustedMatrix(const Operator& matrix, const Adjustment& adjustment, float* scratch = nullptr)
      : Operator(matrix.size()), matrix_(&matrix), product_(matrix, adjustment, scratch) {}

  std::uint32_t multiply(const float* x, float* y, std::uint32_t cursor, Budget& budget) const override {
    return product_.multiply(x, y, cursor, budget);
  }
  Row row(std::uint32_t index, float* scratch) const override;

 private:
  const Operator* matrix_ = nullptr;
  AdjustedProduct product_;
};

}  // namespace bitflock
