#include "bitflock/estimator.hpp"

#include <doctest/doctest.h>

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <bitset>
#include <cmath>
#include <vector>

#include "bitflock/graph_models.hpp"
#include "bitflock/ising_sampler.hpp"
#include "bitflock/ising_theory.hpp"
#include "bitflock/matrix.hpp"
#include "bitflock/truth.hpp"
#include "support/carved.hpp"

namespace bitflock::test {
namespace {

using Labels = std::vector<std::uint8_t>;
using Eigen::MatrixXd;
using Eigen::MatrixXf;
using Eigen::VectorXd;

constexpr std::size_t kMostSamples = 20000;
constexpr Model kModels[] = {Model::ising, Model::sbm, Model::dense_subgraph};

struct Instance {
  Config config;
  Labels truth;
  MatrixXf matrix;

  Instance(Model model, std::uint32_t channels, std::uint32_t size, std::uint32_t seed)
      : truth(channels), matrix(MatrixXf::Zero(channels, channels)) {
    config.channels = channels;
    config.model = model;
    config.size = size;
    config.rank = 16;
    plant_split(truth.data(), channels, size, seed);
  }

  void draw_spins(float alpha, float beta, int samples, std::uint32_t seed) {
    Carved<IsingSampler> memory(config.channels);
    IsingSampler sampler;
    REQUIRE(sampler.start(truth.data(), config.channels, alpha, beta, seed, memory.workspace) == Status::ok);
    Labels sample(sample_bytes(config.channels));
    std::vector<std::bitset<kMostSamples>> histories(config.channels);
    for (int i = 0; i < samples; ++i) {
      sampler.draw(sample.data());
      for (std::uint32_t c = 0; c < config.channels; ++c)
        histories[c].set(static_cast<std::size_t>(i), (sample[c / 8] >> c % 8 & 1) != 0);
    }
    for (std::uint32_t i = 0; i < config.channels; ++i) {
      for (std::uint32_t j = 0; j < config.channels; ++j) {
        matrix(i, j) = static_cast<float>(samples) - 2 * static_cast<float>((histories[i] ^ histories[j]).count());
      }
    }
    matrix /= static_cast<float>(samples);
    matrix.diagonal().setZero();
  }

  void draw_graph(GraphKind kind, double snr, std::uint32_t seed) {
    GraphSampler sampler;
    REQUIRE(sampler.start(truth.data(), with_signal_to_noise({kind, config.channels, 0, 0.5}, snr), seed) ==
            Status::ok);
    for (Edge edge; sampler.next(edge);) matrix(edge.row, edge.column) = matrix(edge.column, edge.row) = edge.weight;
  }

  // At a strength of 1, recovery is about as likely as not.
  void draw(double strength, std::uint32_t seed) {
    if (config.model == Model::ising)
      return draw_spins(-0.5F, 1, static_cast<int>(2.5 * strength * config.channels), seed);
    const bool dense = config.model == Model::dense_subgraph;
    draw_graph(dense ? GraphKind::dense_subgraph : GraphKind::gaussian_sbm, strength * (dense ? 1.4 : 0.7), seed);
  }

  VectorXd split(const Labels& labels) const {
    VectorXd z(config.channels);
    for (std::uint32_t i = 0; i < config.channels; ++i) {
      z[i] = labels[i] != 0 ? 1 : config.model == Model::dense_subgraph ? 0 : -1;
    }
    return z;
  }

  double objective(const Labels& labels) const { return split(labels).dot(matrix.cast<double>() * split(labels)); }

  double best_objective() const {
    Labels labels = truth;
    std::sort(labels.begin(), labels.end());
    double best = -HUGE_VAL;
    do {
      best = std::max(best, objective(labels));
    } while (std::next_permutation(labels.begin(), labels.end()));
    return best;
  }

  // P (A + I) P
  MatrixXd centred() const {
    const MatrixXd identity = MatrixXd::Identity(config.channels, config.channels);
    const MatrixXd projector = identity.array() - 1.0 / config.channels;
    return projector * (matrix.cast<double>() + identity) * projector;
  }
};

struct Answer {
  Labels labels;
  bool certified = false;
  bool unique = false;
};

Answer estimate(const Operator& matrix, const Config& config, std::uint32_t slice = Budget::kUnlimited) {
  Carved<Estimator> memory(config);
  Labels labels(config.channels, 9);
  Estimator estimator;
  estimator.start(matrix, config, memory.workspace, labels.data());
  for (Budget budget(slice); !estimator.run(budget);) budget = Budget(slice);
  return {labels, estimator.certified(), estimator.unique()};
}

Answer estimate(const Instance& instance, Method method, bool refine = true) {
  Config config = instance.config;
  config.method = method;
  config.refine = refine;
  return estimate(DenseMatrix(instance.matrix.data(), config.channels), config);
}

bool same_split(const Labels& a, const Labels& b) {
  return a == b || std::equal(a.begin(), a.end(), b.begin(), std::not_equal_to<>());
}

auto members(const Labels& labels) { return std::count(labels.begin(), labels.end(), 1); }

TEST_CASE("the exact method finds the likeliest split, and no certified split is less likely") {
  for (const Model model : kModels) {
    int unique = 0;
    for (std::uint32_t seed = 1; seed <= 60; ++seed) {
      const std::uint32_t channels = 2 + seed % 11;
      Instance instance(model, channels, seed % 3 == 0 ? 1 + seed / 3 % (channels - 1) : 0, seed);
      instance.draw(0.5 + seed % 4, seed);
      const double best = instance.best_objective();
      const Labels exact = estimate(instance, Method::exact).labels;
      CHECK(members(exact) == members(instance.truth));
      CHECK(instance.objective(exact) >= best - 1e-4);
      const Answer relaxed = estimate(instance, Method::sdp);
      CHECK(members(relaxed.labels) == members(instance.truth));
      if (relaxed.unique) CHECK(same_split(relaxed.labels, exact));
      unique += relaxed.unique;
    }
    CHECK(unique >= 15);
  }
}

TEST_CASE("the exact method reaches its limit of size") {
  Instance instance(Model::sbm, kMaxExactChannels, 0, 1);
  instance.draw(5, 1);
  CHECK(same_split(estimate(instance, Method::exact).labels, instance.truth));
}

TEST_CASE("unrefined, the spectral method is the sign of the leading eigenvector") {
  for (std::uint32_t seed = 1; seed <= 30; ++seed) {
    Instance instance(seed % 3 == 0 ? Model::sbm : Model::ising, 32, 0, seed);
    // In the ordered phase the all-ones vector would lead, were the diagonal simply dropped.
    seed % 3 == 1 ? instance.draw_spins(1, 2, 3000, seed) : instance.draw(0.7, seed);
    const VectorXd leading = Eigen::SelfAdjointEigenSolver<MatrixXd>(instance.centred()).eigenvectors().col(31);
    const VectorXd signs = instance.split(estimate(instance, Method::spectral, false).labels);
    const VectorXd agreement = signs.cwiseProduct(leading) * std::copysign(1, signs.dot(leading));
    CHECK(agreement.minCoeff() > -1e-3);
  }
}

TEST_CASE("the Ising SDP is tight at the truth just when Proposition 3.2 says so") {
  int tight = 0;
  for (std::uint32_t seed = 1; seed <= 60; ++seed) {
    Instance instance(Model::ising, 32, 0, seed);
    seed % 4 == 0 ? instance.draw_spins(1, 2, 5000, seed) : instance.draw(1.5, seed);
    const MatrixXd gamma = instance.centred();
    const VectorXd v = instance.split(instance.truth);
    const MatrixXd laplacian = MatrixXd(v.cwiseProduct(gamma * v).asDiagonal()) - gamma;
    // The least eigenvalue but that of v, which is 0.
    const double least = Eigen::SelfAdjointEigenSolver<MatrixXd>(laplacian + v * v.transpose()).eigenvalues()[0];
    if (std::abs(least) < 1e-3) continue;
    const Answer answer = estimate(instance, Method::sdp, false);
    CHECK(answer.certified);
    CHECK((answer.unique && same_split(answer.labels, instance.truth)) == (least > 0));
    tight += least > 0;
  }
  CHECK(tight > 10);
  CHECK(tight < 50);
}

TEST_CASE("after refinement no swap gains") {
  for (std::uint32_t seed = 1; seed <= 24; ++seed) {
    Instance instance(kModels[seed % 3], 30 + seed % 2, seed % 4 == 0 ? 9 : 0, seed);
    instance.draw(0.2, seed);
    Labels labels = estimate(instance, Method::spectral).labels;
    CHECK(members(labels) == members(instance.truth));
    const double reached = instance.objective(labels);
    double best = reached;
    for (auto& first : labels) {
      for (auto& second : labels) {
        if (first <= second) continue;
        std::swap(first, second);
        best = std::max(best, instance.objective(labels));
        std::swap(first, second);
      }
    }
    CHECK(best <= reached + 1e-3);
  }
}

TEST_CASE("clear groups of any sizes are found and certified, at any scale and with any diagonal") {
  std::uint32_t seed = 0;
  for (const Model model : kModels) {
    for (const auto& [channels, size] : {std::pair{40U, 0U}, {41U, 0U}, {40U, 12U}, {40U, 30U}}) {
      Instance instance(model, channels, size, ++seed);
      instance.draw(10, seed);
      instance.matrix *= seed % 3 == 0 ? 1e20F : seed % 3 == 1 ? 1e-20F : 1;
      if (seed % 2 == 0) instance.matrix.diagonal().head(5).setConstant(1e8F * instance.matrix.maxCoeff());
      for (const bool refine : {false, true}) {
        CAPTURE(seed);
        CHECK(same_split(estimate(instance, Method::spectral, refine).labels, instance.truth));
        const Answer answer = estimate(instance, Method::sdp, refine);
        CHECK(same_split(answer.labels, instance.truth));
        CHECK(answer.unique);
        if (model == Model::dense_subgraph) CHECK(answer.labels == instance.truth);
      }
    }
  }
}

TEST_CASE("sparse rows give what dense rows give, in slices of any size") {
  constexpr std::uint32_t kNodes = 120;
  for (std::uint32_t seed = 1; seed <= 8; ++seed) {
    Instance instance(seed % 2 == 0 ? Model::sbm : Model::dense_subgraph, kNodes, seed > 4 ? 45 : 0, seed);
    instance.draw_graph(GraphKind::binary_sbm, 0.8, seed);
    if (seed % 2 != 0) {
      const Eigen::VectorXf inside = instance.split(instance.truth).cast<float>().array() + 0.5F;
      instance.matrix = inside.asDiagonal() * instance.matrix * inside.asDiagonal();
    }
    std::vector<std::uint32_t> offsets = {0};
    std::vector<std::uint32_t> columns;
    std::vector<float> values;
    for (std::uint32_t i = 0; i < kNodes; ++i) {
      for (std::uint32_t j = 0; j < kNodes; ++j) {
        if (instance.matrix(i, j) == 0) continue;
        columns.push_back(j);
        values.push_back(instance.matrix(i, j));
      }
      offsets.push_back(static_cast<std::uint32_t>(columns.size()));
    }
    const SparseMatrix sparse(offsets.data(), columns.data(), values.data(), kNodes);
    instance.config.method = seed % 4 < 2 ? Method::spectral : Method::sdp;
    const Labels labels = estimate(sparse, instance.config).labels;
    CHECK(labels == estimate(sparse, instance.config, 500).labels);
    CHECK(instance.objective(labels) >= instance.objective(instance.truth));
    CHECK(instance.objective(labels) ==
          doctest::Approx(instance.objective(estimate(instance, instance.config.method).labels)).epsilon(0.01));
  }
}

TEST_CASE("couplings fitted to samples are near the true ones") {
  Instance instance(Model::ising, 24, 9, 1);
  instance.draw_spins(-0.5F, 1.2F, 20000, 1);
  instance.matrix.diagonal().setOnes();
  float scratch[24];
  IsingModel model{24, 0, 0, 9};
  REQUIRE(fit(model, observed_moments(DenseMatrix(instance.matrix.data(), 24), instance.truth.data(), scratch)) ==
          Status::ok);
  CHECK(std::abs(model.alpha + 0.5) < 0.04);
  CHECK(std::abs(model.beta - 1.2) < 0.04);
}

}  // namespace
}  // namespace bitflock::test
