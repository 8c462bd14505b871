// The SDP's sweeps on a 16-bit copy of the matrix, and the row update that they share with the float ones.

#include "kernels/sdp_packed.hpp"

#include <doctest/doctest.h>

#include <vector>

#include "float_sets.hpp"
#include "support/matrices.hpp"
#include "support/memory.hpp"
#include "support/sparse_rows.hpp"

#if BITFLOCK_X86
namespace bitflock::kernels {
namespace {

using Eigen::MatrixXd;
using Eigen::MatrixXf;
using Eigen::VectorXf;
using PackedSweep = decltype(&avx2::sweep_packed);

std::vector<PackedSweep> packed_sweeps() {
  std::vector<PackedSweep> sweeps;
  if (cpu::has_avx2()) sweeps.push_back(avx2::sweep_packed);
  if (cpu::has_avx512_vnni()) sweeps.push_back(vnni::sweep_packed);
  return sweeps;
}

// A sweep's state with its memory. The factor has a row to a column.
struct Sweeper {
  Sweeper(const MatrixXf& entries, const MatrixXf& start, float unit = 1)
      : matrix(test::view(entries)),
        size(matrix.size()),
        rank(static_cast<std::uint32_t>(start.rows())),
        rows(MatrixXf::Constant(rank, size + 8, NAN)),
        diagonal(entries.diagonal()),
        scratch(size + 2 * rank),
        dual(Eigen::VectorXd::Zero(size)),
        memory(detail::PackedMatrix::bytes_for(size, rank) + 64),
        packed(memory.arena().take<unsigned char>(0), size) {
    rows.leftCols(size) = start;
    state.rows = rows.data();
    state.rank = rank;
    state.unit = unit;
    state.dual = dual.data();
    state.diagonal = diagonal.data();
    state.row_scratch = scratch.data();
    state.rank_scratch = scratch.data() + size;
    state.moves = true;
  }

  void sweep(PackedSweep kernel, std::uint32_t slice = 10000) {
    state.mass = state.progress = 0;
    for (std::uint32_t first = 0; first < size; first += slice)
      REQUIRE(avx2::pack(packed, state, matrix, first, std::min(first + slice, size)));
    for (std::uint32_t first = 0; first < size; first += slice)
      kernel(packed, state, first, std::min(first + slice, size));
  }
  MatrixXd factor() const { return rows.leftCols(size).cast<double>(); }

  DenseMatrix matrix;
  std::uint32_t size, rank;
  MatrixXf rows;
  VectorXf diagonal, scratch;
  Eigen::VectorXd dual;
  test::Memory memory;
  detail::PackedMatrix packed;
  detail::Sweep state;
};

MatrixXf random_factor(int rank, int size) {
  return test::noise(std::max(rank, size) + 1, 2).topRightCorner(rank, size).colwise().normalized();
}

MatrixXd off_diagonal(const MatrixXf& matrix) {
  MatrixXd exact = matrix.cast<double>();
  exact.diagonal().setZero();
  return exact;
}

double value_of(const MatrixXd& matrix, const MatrixXd& factor) {
  return factor.lazyProduct(matrix).cwiseProduct(factor).sum();
}

TEST_CASE("every packed sweep is the plain row update, at any scale of the rows, and the same in slices") {
  for (const int size : {2, 8, 13, 32, 67}) {
    for (const float scale : {1.0F, 0x1p-70F, 0x1p70F}) {
      // Rows of very unlike sizes, and a diagonal that dwarfs some of them.
      const VectorXf sizes = (0.5F * test::noise(size + 1, 3).col(0).tail(size)).array().exp();
      MatrixXf matrix = scale * sizes.asDiagonal() * test::planted(size, 1, 1) * sizes.asDiagonal();
      matrix = MatrixXf(matrix.selfadjointView<Eigen::Lower>());
      matrix(1, 1) = 1e6F * scale;
      const MatrixXd exact = off_diagonal(matrix) / scale;
      for (const int rank : {8, 16, 32, 64}) {
        INFO("size ", size, ", rank ", rank, ", scale ", scale);
        const MatrixXf start = random_factor(rank, size);
        MatrixXd expected = start.cast<double>();
        Eigen::VectorXd duals(size);
        for (int i = 0; i < size; ++i) {
          const Eigen::VectorXd gradient = expected * exact.col(i);
          duals(i) = gradient.dot(expected.col(i));
          expected.col(i) = gradient.normalized();
        }
        for (const PackedSweep kernel : packed_sweeps()) {
          Sweeper whole(matrix, start, 1 / scale), sliced(matrix, start, 1 / scale);
          whole.sweep(kernel);
          sliced.sweep(kernel, kSweepPanel);
          CHECK(whole.factor().isApprox(expected, 2e-3));
          CHECK((whole.dual - duals).norm() < 2e-3 * exact.norm());
          CHECK((whole.factor().colwise().norm().array() - 1).abs().maxCoeff() < 5e-7);
          CHECK(whole.factor() == sliced.factor());
          CHECK(whole.state.progress == sliced.state.progress);
        }
      }
    }
  }
}

TEST_CASE("the largest sums that packed rows allow do not overflow") {
  for (const int size : {2, 16, 17, 1000}) {
    const MatrixXf ones = MatrixXf::Ones(size, size);
    MatrixXf start = MatrixXf::Zero(8, size);
    start.row(5).setOnes();
    for (const PackedSweep kernel : packed_sweeps()) {
      Sweeper sweeper(ones, start);
      sweeper.sweep(kernel);
      CHECK(sweeper.factor().isApprox(start.cast<double>(), 1e-6));
      CHECK(sweeper.dual.minCoeff() == doctest::Approx(size - 1).epsilon(2e-3));
    }
  }
}

TEST_CASE("packing refuses sparse rows, and rows whose squares overflow") {
  if (!cpu::has_avx2()) return;
  MatrixXf matrix = test::planted(20, 1, 1);
  Sweeper sweeper(matrix, random_factor(8, 20));
  CHECK(!avx2::pack(sweeper.packed, sweeper.state, test::SparseRows(sweeper.matrix).view(), 0, 20));
  matrix(3, 17) = matrix(17, 3) = 1e25F;
  CHECK(!avx2::pack(sweeper.packed, sweeper.state, sweeper.matrix, 0, 20));
}

TEST_CASE("the packing's noise foretells where packed sweeps stall") {
  for (const int size : {40, 200}) {
    const MatrixXf matrix = test::planted(size, 0.7, 1);
    for (const PackedSweep kernel : packed_sweeps()) {
      Sweeper sweeper(matrix, random_factor(8, size));
      sweeper.state.overshoot = 0.3F;
      for (int sweep = 0; sweep < 150; ++sweep) sweeper.sweep(kernel);
      const double noise = avx2::packing_noise(sweeper.packed, sweeper.state),
                   stalled = value_of(off_diagonal(matrix), sweeper.factor());
      CHECK(sweeper.state.progress * (0.5F - sweeper.state.overshoot) < 2 * noise);
      for (int sweep = 0; sweep < 50; ++sweep) plain::sweep(sweeper.state, sweeper.matrix, 0, sweeper.size);
      const MatrixXd factor = sweeper.factor().colwise().normalized();
      CHECK(value_of(off_diagonal(matrix), factor) - stalled < 10 * noise + 2e-7 * stalled);
      CHECK(noise < 1e-7 * stalled);
    }
  }
}

TEST_CASE("no sweep lowers the objective, however far it overshoots and however wrong the last duals are") {
  const MatrixXf matrix = test::planted(45, 0.3, 1).array() - 2;
  const MatrixXd exact = off_diagonal(matrix);
  const auto check = [&](const auto& sweep) {
    for (const int rank : {8, 32}) {
      for (const double stale : {-50.0, 0.0, 10.0, 1e3}) {
        Sweeper sweeper(matrix, random_factor(rank, 45));
        sweeper.state.overshoot = 0.49F;
        for (int round = 0; round < 10; ++round) {
          if (round % 3 == 0) sweeper.dual.setConstant(stale);
          const double before = value_of(exact, sweeper.factor());
          sweep(sweeper);
          CHECK(value_of(exact, sweeper.factor()) > before);
        }
      }
    }
  };
  for (const PackedSweep kernel : packed_sweeps()) check([=](Sweeper& sweeper) { sweeper.sweep(kernel); });
  for (const FloatSet* set : test::float_sets())
    check([=](Sweeper& sweeper) { set->sweep(sweeper.state, sweeper.matrix, 0, sweeper.size); });
}

}  // namespace
}  // namespace bitflock::kernels
#endif
