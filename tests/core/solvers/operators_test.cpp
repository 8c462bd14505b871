#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "bitflock/config.hpp"
#include "bitflock/matrix.hpp"
#include "kernels/vector.hpp"
#include "square.hpp"
#include "support/sparse_rows.hpp"

namespace bitflock::test {
namespace {

// Holds the products and the rows of `matrix` against the entries of `expected`, whole and in slices.
void check_operator(const Operator& matrix, const Square& expected) {
  const std::uint32_t size = expected.size;
  std::vector<float> x = random_floats(size, 5), whole(size + 1, 7), sliced = whole, scratch(size);
  Budget unlimited;
  REQUIRE(matrix.multiply(x.data(), whole.data(), 0, unlimited) == 0);
  std::uint32_t cursor = 0;
  do {
    Budget budget(1);
    cursor = matrix.multiply(x.data(), sliced.data(), cursor, budget);
  } while (cursor != 0);
  CHECK(sliced == whole);
  CHECK(whole[size] == 7);

  float error = 0;
  for (std::uint32_t i = 0; i < size; ++i) {
    float sum = 0;
    for (std::uint32_t j = 0; j < size; ++j) sum += expected.at(i, j) * x[j];
    error = std::max(error, std::fabs(sum - whole[i]));
    const Row row = matrix.row(i, scratch.data());
    for (std::uint32_t j = 0; j < size; ++j)
      error = std::max(error, std::fabs(kernels::entry(row, j) - expected.at(i, j)));
  }
  CHECK(error < 1e-5F);
}

TEST_CASE("dense and sparse matrices multiply and give their rows") {
  for (const std::uint32_t size : {1U, 2U, 7U, 8U, 17U, 24U, 35U}) {
    INFO("size ", size);
    Square square = Square::random(size, size, 0.3F);
    DenseMatrix dense;
    REQUIRE(dense.init(square.values.data(), size) == Status::ok);
    check_operator(dense, square);

    const SparseRows rows(square.view());
    SparseMatrix sparse;
    REQUIRE(sparse.init(rows.offsets.data(), rows.columns.data(), rows.values.data(), size) == Status::ok);
    check_operator(sparse, square);

    for (float& value : square.values) value = value != 0 ? 1 : 0;
    REQUIRE(sparse.init(rows.offsets.data(), rows.columns.data(), nullptr, size) == Status::ok);
    check_operator(sparse, square);
  }
}

TEST_CASE("an adjusted matrix has any subset of its parts") {
  constexpr std::uint32_t kSize = 11;
  const Square base = Square::random(kSize, 1, 0.4F);
  const SparseRows rows(base.view());
  const DenseMatrix dense = base.view();
  const SparseMatrix sparse = rows.view();
  std::vector<float> scale = random_floats(kSize, 2), diagonal = random_floats(kSize, 3);
  std::vector<float> vectors = random_floats(2 * kSize, 4), scratch(kSize);
  const float weights[2] = {-1.5F, 0.5F};
  for (std::uint32_t parts = 0; parts < 8; ++parts) {
    INFO("parts ", parts);
    const Adjustment adjustment{parts & 1 ? scale.data() : nullptr,
                                parts & 2 ? diagonal.data() : nullptr,
                                {vectors.data(), parts & 4 ? 2U : 0U, kSize},
                                weights};
    Square expected = base;
    for (std::uint32_t i = 0; i < kSize; ++i) {
      for (std::uint32_t j = 0; j < kSize; ++j) {
        float& value = expected.at(i, j);
        if (parts & 2 && i == j) value += diagonal[i];
        if (parts & 4)
          value += weights[0] * vectors[i] * vectors[j] + weights[1] * vectors[kSize + i] * vectors[kSize + j];
        if (parts & 1) value *= scale[i] * scale[j];
      }
    }
    check_operator(AdjustedMatrix(dense, adjustment, scratch.data()), expected);
    check_operator(AdjustedMatrix(sparse, adjustment, scratch.data()), expected);
  }
}

TEST_CASE("a bad entry is named, and the matrix stays as it was") {
  const Square good = Square::random(20, 1, 1);
  const SparseRows good_rows(good.view());
  for (const float bad : {NAN, INFINITY, -3e38F, 0.123F, 0.0F}) {
    const Status expected = std::fabs(bad) < 1 ? Status::not_symmetric : Status::not_finite;
    Square square = good;
    square.at(5, 17) = bad;
    const SparseRows rows(square.view());
    DenseMatrix dense = good.view();
    SparseMatrix sparse = good_rows.view();
    Fault dense_fault, sparse_fault;
    CHECK(dense.init(square.values.data(), 20, &dense_fault) == expected);
    CHECK(sparse.init(rows.offsets.data(), rows.columns.data(), rows.values.data(), 20, &sparse_fault) == expected);
    for (const Fault& fault : {dense_fault, sparse_fault}) {
      CHECK(std::min(fault.row, fault.column) == 5);
      CHECK(std::max(fault.row, fault.column) == 17);
    }
    CHECK(dense.row(0, nullptr).values == good.values.data());
    CHECK(sparse.row(0, nullptr).values == good_rows.values.data());
  }

  Square rounded = good;
  rounded.at(5, 17) = std::nextafter(rounded.at(5, 17), 9.0F);
  const SparseRows rows(rounded.view());
  CHECK(DenseMatrix().init(rounded.values.data(), 20) == Status::ok);
  CHECK(SparseMatrix().init(rows.offsets.data(), rows.columns.data(), rows.values.data(), 20) == Status::ok);
}

TEST_CASE("bad sizes and indices are refused") {
  const auto status_of = [](std::vector<std::uint32_t> offsets, std::vector<std::uint32_t> columns, std::uint32_t row) {
    Fault fault;
    const Status status = SparseMatrix().init(offsets.data(), columns.data(), nullptr, 3, &fault);
    CHECK(fault.row == row);
    return status;
  };
  CHECK(status_of({0, 1, 3, 4}, {1, 0, 2, 1}, 0) == Status::ok);
  CHECK(status_of({0, 0, 0, 0}, {}, 0) == Status::ok);
  CHECK(status_of({0, 1, 3, 4}, {1, 2, 0, 1}, 1) == Status::bad_index);
  CHECK(status_of({0, 1, 3, 4}, {1, 0, 0, 1}, 1) == Status::bad_index);
  CHECK(status_of({0, 1, 3, 4}, {1, 0, 2, 3}, 2) == Status::bad_index);
  CHECK(status_of({0, 9, 3, 4}, {1, 0, 2, 1}, 1) == Status::bad_index);
  CHECK(status_of({1, 1, 3, 4}, {1, 0, 2, 1}, 0) == Status::bad_index);
  CHECK(status_of({0, 1, 3, 3}, {1, 0, 2}, 1) == Status::not_symmetric);

  const float one = 1;
  CHECK(DenseMatrix().init(&one, 0) == Status::no_data);
  CHECK(DenseMatrix().init(nullptr, 1) == Status::no_data);
  CHECK(DenseMatrix().init(&one, kMaxNodes + 1) == Status::too_large);
}

}  // namespace
}  // namespace bitflock::test
