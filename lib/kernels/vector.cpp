#include "kernels/vector.hpp"

#include <algorithm>

#include "bitflock/precise.hpp"
#include "support/eigen.hpp"

namespace bitflock::kernels {
namespace {

using Vector = Eigen::Map<Eigen::VectorXf>;
using ConstVector = Eigen::Map<const Eigen::VectorXf>;

Eigen::Index length(std::uint32_t size) { return static_cast<Eigen::Index>(size); }

template <class Part>
float sum_in_chunks(std::uint32_t size, Part part) {
  constexpr std::uint32_t kChunk = 512;
  Precise total = 0;
  for (std::uint32_t at = 0; at < size; at += kChunk)
    total += static_cast<Precise>(part(at, std::min(kChunk, size - at)));
  return static_cast<float>(total);
}

}  // namespace

float dot(const float* x, const float* y, std::uint32_t size) {
  return sum_in_chunks(size, [=](std::uint32_t at, std::uint32_t count) {
    return ConstVector(x + at, length(count)).dot(ConstVector(y + at, length(count)));
  });
}
float sum(const float* x, std::uint32_t size) {
  return sum_in_chunks(size,
                       [=](std::uint32_t at, std::uint32_t count) { return ConstVector(x + at, length(count)).sum(); });
}
float sum_abs(const float* x, std::uint32_t size) {
  return sum_in_chunks(
      size, [=](std::uint32_t at, std::uint32_t count) { return ConstVector(x + at, length(count)).cwiseAbs().sum(); });
}
void fill(float* y, float value, std::uint32_t size) { std::fill_n(y, size, value); }
void scale(float* y, float factor, const float* x, std::uint32_t size) {
  Vector(y, length(size)) = factor * ConstVector(x, length(size));
}
void axpy(float* y, float factor, const float* x, std::uint32_t size) {
  Vector(y, length(size)) += factor * ConstVector(x, length(size));
}
void multiply_each(float* y, const float* a, const float* b, std::uint32_t size) {
  Vector(y, length(size)) = ConstVector(a, length(size)).cwiseProduct(ConstVector(b, length(size)));
}
void rotate(float* x, float* y, float cosine, float sine, std::uint32_t size) {
  for (std::uint32_t i = 0; i < size; ++i) {
    const float a = x[i], b = y[i];
    x[i] = cosine * a + sine * b;
    y[i] = cosine * b - sine * a;
  }
}

float dot(const Row& row, const float* x) {
  if (row.columns == nullptr) return dot(row.values, x, row.count);
  return sum_in_chunks(row.count, [&](std::uint32_t at, std::uint32_t count) {
    float total = 0;
    for (std::uint32_t e = at; e < at + count; ++e)
      total += (row.values != nullptr ? row.values[e] : 1) * x[row.columns[e]];
    return total;
  });
}

void axpy(float* y, float factor, const Row& row) {
  if (row.columns == nullptr) return axpy(y, factor, row.values, row.count);
  for (std::uint32_t e = 0; e < row.count; ++e) y[row.columns[e]] += factor * row.values[e];
}

float entry(const Row& row, std::uint32_t column) {
  if (row.columns == nullptr) return column < row.count ? row.values[column] : 0;
  const std::uint32_t* end = row.columns + row.count;
  const std::uint32_t* found = std::lower_bound(row.columns, end, column);
  if (found == end || *found != column) return 0;
  return row.values != nullptr ? row.values[found - row.columns] : 1;
}

void symmetric_product(const float* matrix, std::uint32_t stride, std::uint32_t first, std::uint32_t last,
                       const float* x, float* y) {
  for (std::uint32_t i = first; i < last; ++i) {
    const float* row = matrix + std::size_t{i} * stride;
    y[i] = dot(row, x, i + 1);
    axpy(y, x[i], row, i);
  }
}

float unit_for(float size) {
  constexpr std::uint32_t kExponentMask = 0x7F800000, kTwiceBias = 0x7F000000;
  if (size == 0 || (size > 0x1p-8F && size < 0x1p16F)) return 1;
  const auto bits = __builtin_bit_cast(std::uint32_t, std::min(size, 0x1p126F));
  return __builtin_bit_cast(float, kTwiceBias - (bits & kExponentMask));
}

}  // namespace bitflock::kernels
