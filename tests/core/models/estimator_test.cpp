#include "bitflock/estimator.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <vector>

#include "bitflock/matrix.hpp"
#include "bitflock/random.hpp"
#include "bitflock/truth.hpp"
#include "support/carved.hpp"

namespace bitflock::test {
namespace {

using Labels = std::vector<std::uint8_t>;

constexpr Method kMethods[] = {Method::spectral, Method::sdp, Method::exact};
constexpr Model kModels[] = {Model::ising, Model::sbm, Model::dense_subgraph};

struct Solver {
  Solver(std::uint32_t channels, Model model, Method method)
      : config{channels, 2, Input::graph, method, model}, memory(config), labels(channels) {}

  Labels solve(const std::vector<float>& values, std::uint32_t slice = Budget::kUnlimited) {
    const DenseMatrix matrix(values.data(), config.channels);
    estimator.start(matrix, config, memory.workspace, labels.data());
    for (Budget budget(slice); !estimator.run(budget);) budget = Budget(slice);
    return labels;
  }

  Config config;
  Carved<Estimator> memory;
  Labels labels;
  Estimator estimator;
};

TEST_CASE("every estimator finds a clear split, in one piece or in many") {
  for (const std::uint32_t channels : {10U, 11U}) {
    for (const Model model : kModels) {
      Labels truth(channels);
      plant_split(truth.data(), channels, 0, channels);
      std::vector<float> values(channels * channels);
      Random random;
      for (std::uint32_t i = 0; i < channels; ++i) {
        for (std::uint32_t j = 0; j < i; ++j) {
          const bool inside = truth[i] == truth[j] && (model != Model::dense_subgraph || truth[i] == 1);
          values[i * channels + j] = values[j * channels + i] = (inside ? 0.6F : 0) + 0.2F * random.uniform();
        }
      }
      for (const Method method : kMethods) {
        Solver solver(channels, model, method);
        Labels labels = solver.solve(values);
        CHECK(solver.estimator.unique() == (method == Method::sdp));
        CHECK(solver.solve(values, 1) == labels);
        if (channels % 2 == 0 && model != Model::dense_subgraph && labels[0] != truth[0]) {
          for (std::uint8_t& label : labels) label ^= 1U;
        }
        CHECK(labels == truth);
      }
    }
  }
}

TEST_CASE("a matrix with no structure gives groups that differ by at most one, and no claim of uniqueness") {
  for (const std::uint32_t channels : {3U, 6U}) {
    for (const float level : {0.0F, 1.0F}) {
      for (const Model model : kModels) {
        for (const Method method : kMethods) {
          Solver solver(channels, model, method);
          const Labels labels = solver.solve(std::vector<float>(channels * channels, level));
          CHECK(std::count(labels.begin(), labels.end(), 1) == channels / 2);
          CHECK(std::count(labels.begin(), labels.end(), 0) == channels - channels / 2);
          CHECK_FALSE(solver.estimator.unique());
        }
      }
    }
  }
}

}  // namespace
}  // namespace bitflock::test
