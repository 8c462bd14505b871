#include <doctest/doctest.h>

#include <vector>

#include "bitflock/eigensolver.hpp"
#include "float_sets.hpp"
#include "oracle.hpp"
#include "support/matrices.hpp"
#include "support/stage.hpp"

namespace bitflock::test {
namespace {

using Eigen::MatrixXd;
using Eigen::MatrixXf;
using Eigen::VectorXd;
using Eigen::VectorXf;

VectorXf normals(int size, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<float> normal;
  return VectorXf::NullaryExpr(size, [&] { return normal(random); });
}

TEST_CASE("every kernel's step ends at the best vector of its plane, with a conjugate direction") {
  for (const kernels::FloatSet* set : float_sets()) {
    const kernels::EigenStepKernel step = set->eigen_step;
    if (step == nullptr) continue;  // The plain set has none.
    for (const int size : {3, 8, 15, 16, 41, 1024, 1025, 5000}) {
      INFO("size ", size);
      VectorXf diagonal = normals(size, 1), start = 0.1F * normals(size, 2).normalized();
      diagonal(0) = 5;
      start(0) = 1;
      MatrixXf columns = MatrixXf::Constant(size + 1, 4, 7);
      const auto column = [&](int index) { return columns.col(index).head(size); };
      column(0) = start.normalized();
      column(2) = column(1) = diagonal.cwiseProduct(column(0));
      column(2) -= 0.99F * column(0).dot(column(1)) * column(0);  // Not quite orthogonal.
      column(3) = diagonal.cwiseProduct(column(2));

      const MatrixXd before = columns.topRows(size).cast<double>();
      const auto times = [&](const VectorXd& x) -> VectorXd { return diagonal.cast<double>().cwiseProduct(x); };
      MatrixXd plane(size, 2), images(size, 2);
      plane << before.col(0), (before.col(2) - before.col(2).dot(before.col(0)) * before.col(0)).normalized();
      images << times(plane.col(0)), times(plane.col(1));
      const Spectrum exact = spectrum(plane.transpose().lazyProduct(images));
      const VectorXd best = plane * exact.vectors.col(0), other = plane * exact.vectors.col(1);
      const VectorXd residual = times(best) - exact.values(0) * best;

      const kernels::EigenStep found = step({column(0).data(), column(1).data(), column(2).data(), column(3).data()},
                                            static_cast<std::uint32_t>(size));
      REQUIRE(found.taken);
      CHECK(std::abs(found.value - exact.values(0)) < 1e-5);
      CHECK(std::abs(found.direction_value - exact.values(1)) < 1e-4);
      CHECK(found.squared_residual == doctest::Approx(residual.squaredNorm()).scale(0).epsilon(1e-3));
      const MatrixXd after = columns.topRows(size).cast<double>();
      const double sign = after.col(0).dot(best) < 0 ? -1 : 1;
      CHECK((sign * after.col(0) - best).norm() < 2e-6);
      CHECK((sign * after.col(1) - times(best)).norm() < 1e-5);
      const VectorXd direction = sign * after.col(2);
      CHECK((direction - direction.dot(other) * other - residual).norm() < 1e-5);
      CHECK(std::abs(direction.dot(times(other) - exact.values(0) * other)) < 1e-5);
      CHECK((columns.row(size).array() == 7).all());

      column(2) = column(0);
      column(3) = column(1);
      CHECK(!step({column(0).data(), column(1).data(), column(2).data(), column(3).data()},
                  static_cast<std::uint32_t>(size))
                 .taken);
    }
  }
}

struct Found {
  Found(const Product& matrix, std::uint32_t count, std::uint32_t units = Budget::kUnlimited)
      : solver(matrix.size(), count), vectors(matrix.size(), count) {
    REQUIRE(solver.start(matrix, {vectors.data(), count, matrix.size()}, solver.workspace) == Status::ok);
    for (bool done = false; !done;) {
      Budget budget(units);
      done = solver.run(budget);
    }
  }

  Stage<EigenSolver> solver;
  MatrixXf vectors;
};

TEST_CASE("a single vector is right, of unit length and alike in slices, with or without rescaling") {
  for (unsigned seed = 1; seed <= 10; ++seed) {
    const MatrixXf base = planted(static_cast<int>(20 + 7 * seed), 1, seed);
    const VectorXd exact = spectrum(base.cast<double>()).vectors.col(0);
    for (const float scale : {1.0F, 1e-12F, 1e12F}) {
      const MatrixXf matrix = scale * base;
      const Found whole(view(matrix), 1), sliced(view(matrix), 1, 1);
      const VectorXd vector = whole.vectors.cast<double>();
      CHECK(whole.solver.status() == Status::ok);
      CHECK(std::abs(vector.norm() - 1) < 2e-6);
      CHECK((vector - vector.dot(exact) * exact).norm() < 1e-4);
      CHECK(sliced.vectors == whole.vectors);
    }
  }
}

TEST_CASE("several planted vectors come in order, also beside a very negative eigenvalue") {
  constexpr int kSize = 60;
  for (unsigned seed = 1; seed <= 12; ++seed) {
    const auto count = static_cast<int>(2 + seed % 4);
    MatrixXf matrix = noise(kSize, seed).array() - (seed % 3 == 0 ? 100 : 0);
    for (int i = 0; i < kSize; ++i) {
      for (int j = i % (count + 1); j < kSize; j += count + 1) matrix(i, j) += static_cast<float>(count + 1);
    }
    const std::uint32_t wanted = static_cast<std::uint32_t>(count) + (seed % 3 == 0 ? 0 : 1);
    const Spectrum exact = spectrum(matrix.cast<double>());
    const Found found(view(matrix), wanted);
    CHECK(found.solver.status() == Status::ok);
    CHECK(exact.vectors.rightCols(kSize - wanted).transpose().lazyProduct(found.vectors.cast<double>()).norm() < 5e-4);
    for (std::uint32_t j = 0; j < wanted; ++j) CHECK(std::abs(found.solver.value(j) - exact.values(j)) < 2e-3);
  }
}

// A matrix whose products turn to NaN after the first few.
class Failing final : public Product {
 public:
  Failing(const Product& matrix, int good) : Product(matrix.size()), matrix_(matrix), good_(good) {}

  std::uint32_t multiply(const float* x, float* y, std::uint32_t cursor, Budget& budget) const override {
    cursor = matrix_.multiply(x, y, cursor, budget);
    if (good_-- <= 0) y[5] = NAN;
    return cursor;
  }

 private:
  const Product& matrix_;
  mutable int good_;
};

TEST_CASE("a product that fails midway ends the solve") {
  const MatrixXf matrix = noise(30, 1);
  for (const std::uint32_t count : {1U, 3U}) {
    for (const int good : {0, 1, 6})
      CHECK(Found(Failing(view(matrix), good), count).solver.status() == Status::not_finite);
  }
}

TEST_CASE("a star too large for the cache has its known eigenpair") {
  constexpr std::uint32_t kLeaves = 1 << 17;
  // A star, whose top eigenvalue is the root of its leaves, with the hub in the middle of the rows.
  constexpr std::uint32_t kHub = kLeaves / 2;
  std::vector<std::uint32_t> offsets{0}, columns;
  for (std::uint32_t i = 0; i <= kLeaves; ++i) {
    for (std::uint32_t j = i == kHub ? 0 : kHub; j <= (i == kHub ? kLeaves : kHub); ++j) {
      if (j != i) columns.push_back(j);
    }
    offsets.push_back(static_cast<std::uint32_t>(columns.size()));
  }
  columns.shrink_to_fit();
  SparseMatrix star;
  REQUIRE(star.init(offsets.data(), columns.data(), nullptr, kLeaves + 1) == Status::ok);
  const Found found(star, 1);
  CHECK(found.solver.status() == Status::ok);
  CHECK(found.solver.value(0) == doctest::Approx(std::sqrt(kLeaves)).epsilon(2e-5));
  CHECK(std::abs(found.vectors(kHub, 0)) == doctest::Approx(std::sqrt(0.5)).epsilon(1e-4));
  CHECK(Found(star, 1, 5000).vectors == found.vectors);
}

}  // namespace
}  // namespace bitflock::test
