#include <doctest/doctest.h>

#include <vector>

#include "float_sets.hpp"
#include "support/matrices.hpp"
#include "support/sparse_rows.hpp"

namespace bitflock::kernels {
namespace {

using Eigen::MatrixXd;
using Eigen::MatrixXf;
using Eigen::VectorXf;

TEST_CASE("every set's vector kernels are right at every length, and write nothing past the end") {
  const MatrixXf data = test::noise(141, 1);
  for (const FloatSet* set : test::float_sets()) {
    for (std::uint32_t size = 0; size < 140; ++size) {
      INFO("size ", size);
      const VectorXf x = data.col(0).segment(1, size), y = data.col(140).head(size);
      CHECK(std::abs(set->dot(x.data(), y.data(), size) - x.dot(y)) < 1e-4F);
      CHECK(std::abs(set->sum_abs(x.data(), size) - x.lpNorm<1>()) < 1e-4F);
      MatrixXf out = MatrixXf::Constant(size + 1, 3, 7), expected = out;
      set->scale(out.col(0).data(), 2, x.data(), size);
      set->combine(out.col(1).data(), 3, x.data(), -1, y.data(), size);
      set->axpy(out.col(2).data(), 0.5F, y.data(), size);
      set->rotate(out.col(0).data(), out.col(1).data(), 0.6F, 0.8F, size);
      expected.col(0).head(size) = 3.6F * x - 0.8F * y;
      expected.col(1).head(size) = 0.2F * x - 0.6F * y;
      expected.col(2).head(size) += 0.5F * y;
      CHECK((out - expected).norm() < 1e-4F);
    }
  }
}

TEST_CASE("sums over millions of floats keep their digits") {
  constexpr std::uint32_t kSize = 3000000;
  const std::vector<float> tenths(kSize, 0.1F);
  const std::vector<std::uint32_t> columns(kSize, 0);
  CHECK(sum(tenths.data(), kSize) == doctest::Approx(3e5).epsilon(5e-6));
  CHECK(sum_abs(tenths.data(), kSize) == doctest::Approx(3e5).epsilon(5e-6));
  CHECK(dot(tenths.data(), tenths.data(), kSize) == doctest::Approx(3e4).epsilon(5e-6));
  CHECK(dot(Row{tenths.data(), columns.data(), kSize}, tenths.data()) == doctest::Approx(3e4).epsilon(5e-6));
}

TEST_CASE("every set's symmetric product is right, and the same in panels") {
  for (const FloatSet* set : test::float_sets()) {
    for (const std::uint32_t size : {1U, 9U, 16U, 47U, 64U, 65U, 72U, 80U, 127U}) {
      const MatrixXf matrix = test::planted(static_cast<int>(size), 1, size);
      const VectorXf x = matrix.col(0).array() + 1;
      VectorXf whole = VectorXf::Constant(size, NAN), panels = whole;
      set->symmetric_product(matrix.data(), size, size, 0, size, x.data(), whole.data());
      for (std::uint32_t first = 0; first < size; first += kProductPanel) {
        set->symmetric_product(matrix.data(), size, size, first, std::min(first + kProductPanel, size), x.data(),
                               panels.data());
      }
      CHECK(whole.isApprox(matrix * x, 1e-5F));
      CHECK(whole == panels);
    }
  }
}

// The factor, a row to a column, after one sweep in steps of `panel` rows.
MatrixXf swept(const FloatSet& set, const Operator& matrix, const VectorXf& diagonal, MatrixXf factor,
               std::uint32_t panel) {
  const std::uint32_t size = matrix.size();
  const Eigen::Index rank = factor.rows();
  factor.conservativeResize(rank, size + 1);
  factor.col(size).setZero();
  std::vector<float> scratch(size + 2 * 64);
  std::vector<Precise> dual(size);
  detail::Sweep state;
  state.rows = factor.data();
  state.rank = static_cast<std::uint32_t>(rank);
  state.diagonal = diagonal.data();
  state.moves = true;
  state.row_scratch = scratch.data();
  state.rank_scratch = scratch.data() + size;
  state.dual = dual.data();
  for (std::uint32_t first = 0; first < size; first += panel)
    set.sweep(state, matrix, first, std::min(first + panel, size));
  return factor.leftCols(size);
}

TEST_CASE("every set's sweep is the plain row update, and the same in panels") {
  for (const int size : {8, 29, 67}) {
    const MatrixXf matrix = test::planted(size, 1, 1);
    const DenseMatrix dense = test::view(matrix);
    const test::SparseRows rows(dense);
    const SparseMatrix sparse = rows.view();
    const VectorXf zeros = VectorXf::Zero(size);
    const AdjustedMatrix copied(dense, {nullptr, zeros.data(), {}, nullptr});
    for (const int rank : {3, 8, 16, 32, 64}) {
      const MatrixXf start = test::noise(70, 2).topLeftCorner(rank, size).colwise().normalized();
      MatrixXf expected = start;
      for (int i = 0; i < size; ++i) {
        const VectorXf gradient = expected * matrix.col(i) - matrix(i, i) * expected.col(i);
        expected.col(i) = gradient.normalized();
      }
      for (const FloatSet* set : test::float_sets()) {
        for (const Operator* form : std::vector<const Operator*>{&dense, &sparse, &copied}) {
          const MatrixXf whole = swept(*set, *form, matrix.diagonal(), start, 1000);
          CHECK(whole.isApprox(expected, 1e-4F));
          CHECK(whole == swept(*set, *form, matrix.diagonal(), start, kSweepPanel));
        }
      }
    }
  }
}

TEST_CASE("every set adds the squares of rows") {
  for (const FloatSet* set : test::float_sets()) {
    for (const int rank : {1, 3, 8, 16, 32, 64}) {
      const MatrixXf rows = test::noise(70, 1).topRightCorner(rank, 5);
      MatrixXf square = MatrixXf::Ones(rank, rank);
      set->add_squares(square.data(), -2, rows.data(), 5, static_cast<std::uint32_t>(rank));
      CHECK(square.isApprox(MatrixXf::Ones(rank, rank) - 2 * rows.lazyProduct(rows.transpose()), 1e-5F));
    }
  }
}

TEST_CASE("every set's Cholesky factor meets the proof's bound on rounding, or refuses an indefinite matrix") {
  constexpr int kPanel = detail::kFactorPanel, kSize = 3 * kPanel;
  for (const FloatSet* set : test::float_sets()) {
    for (const double shift : {15.0, 11.0}) {  // The lowest eigenvalue of the noise is near -13.
      const MatrixXd matrix = test::noise(kSize, 1).cast<double>() + shift * MatrixXd::Identity(kSize, kSize);
      std::vector<MatrixXd> panels;
      bool definite = true;
      MatrixXd factor = MatrixXd::Zero(kSize, kSize);
      for (std::uint32_t p = 0; p < 3; ++p) {
        panels.emplace_back(matrix.middleRows(p * kPanel, kPanel));
        for (std::uint32_t q = 0; q <= p; ++q)
          definite = definite && set->factor_tile(panels[p].data(), panels[q].data(), q);
        factor.middleRows(p * kPanel, kPanel) = panels[p];
      }
      CHECK(definite == (shift == 15));
      if (!definite) continue;
      factor.triangularView<Eigen::StrictlyUpper>().setZero();
      const MatrixXd error = factor.lazyProduct(factor.transpose()) - matrix, sizes = factor.cwiseAbs();
      CHECK((error.array().abs() <= (kSize + 16) * 0x1p-53 * sizes.lazyProduct(sizes.transpose()).array()).all());
    }
  }
}

}  // namespace
}  // namespace bitflock::kernels
