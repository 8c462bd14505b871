// The solvers' kernels on their own, and the solvers on large and awkward sizes.

#include <cblas.h>

#include <Eigen/SparseCore>

#include "bench.hpp"
#include "bitflock/eigensolver.hpp"
#include "bitflock/random.hpp"
#include "bitflock/rounded_matrix.hpp"
#include "instances.hpp"
#include "support/stage.hpp"

namespace bitflock::bench {
namespace {

// A graph of mean degree 20 whose edges join nodes of like parity four times in five.
struct Graph {
  explicit Graph(int size) : matrix(size, size) {
    Random random;
    const auto nodes = static_cast<std::uint32_t>(size);
    std::vector<Eigen::Triplet<float>> edges;
    for (int edge = 0; edge < 10 * size; ++edge) {
      const auto from = static_cast<int>(random.below(nodes));
      const auto to = static_cast<int>(2 * random.below(nodes / 2)) + (from + (edge % 5 == 0 ? 1 : 0)) % 2;
      edges.emplace_back(from, to, 1);
      edges.emplace_back(to, from, 1);
    }
    matrix.setFromTriplets(edges.begin(), edges.end(), [](float first, float) { return first; });
  }

  const std::uint32_t* offsets() const { return reinterpret_cast<const std::uint32_t*>(matrix.outerIndexPtr()); }
  const std::uint32_t* columns() const { return reinterpret_cast<const std::uint32_t*>(matrix.innerIndexPtr()); }
  SparseMatrix view() const { return {offsets(), columns(), nullptr, static_cast<std::uint32_t>(matrix.rows())}; }

  Eigen::SparseMatrix<float, Eigen::RowMajor> matrix;
};

// Times multiply(x, y).
template <class Multiply>
void time_product(benchmark::State& state, Eigen::Index size, Multiply multiply) {
  Eigen::VectorXf x = Eigen::VectorXf::Ones(size), y(size);
  for ([[maybe_unused]] auto _ : state) {
    multiply(x, y);
    benchmark::DoNotOptimize(y.data());
  }
}

void our_product(benchmark::State& state, const Product& matrix) {
  time_product(state, matrix.size(), [&](Eigen::VectorXf& x, Eigen::VectorXf& y) {
    Budget budget;
    matrix.multiply(x.data(), y.data(), 0, budget);
  });
}

void eigenpairs(benchmark::State& state, const Product& matrix, std::uint32_t count) {
  test::Stage<EigenSolver> solver(matrix.size(), count);
  Eigen::MatrixXf vectors(matrix.size(), count);
  for ([[maybe_unused]] auto _ : state) {
    (void)solver.start(matrix, {vectors.data(), count, matrix.size()}, solver.workspace);
    if (solver.solve() != Status::ok) state.SkipWithError("not converged");
  }
}

void add_dense(int size) {
  const std::string work = "Dense matrix times vector", name = "n = " + std::to_string(size);
  const auto matrix = lazily<Eigen::MatrixXf>([=] { return test::planted(size, 1.5, 1); });
  add(work, name, "bitflock", [=](benchmark::State& state) {
    our_product(state, test::view(matrix()));
    size < 512 ? uses(state, "float multiply-adds", size * size) : uses(state, "bytes from L3", 2 * size * size);
  });
  add(work, name, "bitflock, 16 bits", [=](benchmark::State& state) {
    const DenseMatrix dense = test::view(matrix());
    const test::Carved<RoundedMatrix> room(dense.size());
    RoundedMatrix rounded;
    (void)rounded.init(dense, room.workspace);
    our_product(state, rounded);
    uses(state, "16-bit multiply-adds", size * size);
  });
  add(work, name, "OpenBLAS ssymv", [=](benchmark::State& state) {
    time_product(state, size, [&, values = matrix().data()](Eigen::VectorXf& x, Eigen::VectorXf& y) {
      cblas_ssymv(CblasColMajor, CblasLower, size, 1, values, size, x.data(), 1, 0, y.data(), 1);
    });
  });
  add(work, name, "Eigen", [=](benchmark::State& state) {
    time_product(state, size,
                 [&values = matrix()](Eigen::VectorXf& x, Eigen::VectorXf& y) { y.noalias() = values * x; });
  });
  if (size % 64 != 0)
    add("Other solver work", "33 eigenpairs, dense, " + name, "bitflock",
        [=](benchmark::State& state) { eigenpairs(state, test::view(matrix()), 33); });
}

void add_sparse(int size) {
  const std::string work = "Sparse matrix times vector", name = std::to_string(size) + " nodes";
  const auto graph = lazily<Graph>([=] { return size; });
  add(work, name, "bitflock", [=](benchmark::State& state) { our_product(state, graph().view()); });
  add(work, name, "Eigen", [=](benchmark::State& state) {
    time_product(state, size,
                 [&values = graph().matrix](Eigen::VectorXf& x, Eigen::VectorXf& y) { y.noalias() = values * x; });
  });
  add("Other solver work", "Checking a graph, " + name, "bitflock", [=](benchmark::State& state) {
    const Graph& checked = graph();
    for ([[maybe_unused]] auto _ : state)
      benchmark::DoNotOptimize(
          SparseMatrix().init(checked.offsets(), checked.columns(), nullptr, checked.view().size()));
  });
  add("Other solver work", "2 eigenpairs, " + name, "bitflock",
      [=](benchmark::State& state) { eigenpairs(state, graph().view(), 2); });
}

[[maybe_unused]] const bool registered = [] {
  for (const int size : {64, 100, 256, 1001, 1024}) add_dense(size);
  for (const int size : {10000, 1000000}) add_sparse(size);
  return true;
}();

}  // namespace
}  // namespace bitflock::bench
