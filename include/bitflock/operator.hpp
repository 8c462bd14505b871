#pragma once

#include <cstddef>
#include <cstdint>

#include "bitflock/budget.hpp"

namespace bitflock {

// `width` vectors, each contiguous, whose starts lie `stride` floats apart.
struct Block {
  float* data = nullptr;
  std::uint32_t width = 0;
  std::uint32_t stride = 0;

  constexpr float* operator[](std::uint32_t vector) const { return data + std::size_t{vector} * stride; }
};

// One row of a matrix. A dense row has no `columns`, and a value for every column. A sparse row lists its columns in
// rising order.
struct Row {
  const float* values = nullptr;
  const std::uint32_t* columns = nullptr;
  std::uint32_t count = 0;

  constexpr std::uint32_t column(std::uint32_t entry) const { return columns != nullptr ? columns[entry] : entry; }
};

// A symmetric matrix as a solver that needs only products sees it.
class Product {
 public:
  std::uint32_t size() const { return size_; }

  // y = A x for vectors that do not overlap. Pass cursor 0 first, then the value returned,
  // until that is 0. Each call makes some progress, and returns once the budget is empty.
  virtual std::uint32_t multiply(const float* x, float* y, std::uint32_t cursor, Budget& budget) const = 0;

 protected:
  constexpr explicit Product(std::uint32_t size = 0) : size_(size) {}
  ~Product() = default;

  std::uint32_t size_;
};

// A symmetric matrix whose rows can be read as well. It owns no memory: what it views must outlive it.
class Operator : public Product {
 public:
  // Row `index`: written to `scratch` (size() floats), or in place and then valid while the matrix is unchanged.
  virtual Row row(std::uint32_t index, float* scratch) const = 0;
  // The same, but a dense row may end at the diagonal where that is cheaper.
  virtual Row row_to_diagonal(std::uint32_t index, float* scratch) const { return row(index, scratch); }

 protected:
  using Product::Product;
  ~Operator() = default;
};

}  // namespace bitflock
