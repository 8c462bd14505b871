#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <vector>

#include "bitflock/graph_models.hpp"
#include "bitflock/ising_sampler.hpp"
#include "bitflock/result.hpp"
#include "bitflock/sensor_sampler.hpp"
#include "bitflock/truth.hpp"
#include "enumeration.hpp"
#include "support/carved.hpp"

namespace bitflock::test {
namespace {

using Labels = std::vector<std::uint8_t>;

Labels split(std::uint32_t channels, std::uint32_t size, std::uint32_t seed) {
  Labels labels(channels);
  plant_split(labels.data(), channels, size, seed);
  return labels;
}

// Pearson's statistic in standard deviations from its mean. Rare outcomes are pooled.
double misfit(const std::vector<double>& counts, const std::vector<double>& law) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  double statistic = 0;
  double cells = 0;
  double rare_count = 0;
  double rare_expected = 0;
  for (std::size_t i = 0; i < law.size(); ++i) {
    const double expected = total * law[i];
    if (expected < 10) {
      rare_count += counts[i];
      rare_expected += expected;
    } else {
      statistic += std::pow(counts[i] - expected, 2) / expected;
      ++cells;
    }
  }
  statistic += std::pow(rare_count - rare_expected, 2) / std::max(rare_expected, 1.0);
  return (statistic - cells) / std::sqrt(2 * cells);
}

template <class Sampler>
std::vector<double> histogram(Sampler& sampler, std::size_t channels, int samples) {
  std::vector<double> counts(std::size_t{1} << channels);
  for (int i = 0; i < samples; ++i) {
    std::uint8_t sample[2] = {};
    sampler.draw(sample);
    ++counts.at(sample[0] + 256U * sample[1]);
  }
  return counts;
}

TEST_CASE("the Ising sampler has the enumerated law") {
  const std::tuple<std::uint32_t, std::uint32_t, float, float> cases[] = {
      {10, 5, -0.7F, 1.3F}, {10, 3, 1, 2.5F}, {9, 4, 1.5F, 1.5F}, {12, 6, 0, 6},
      {7, 7, 0, -3},        {12, 1, -4, 0},   {1, 1, 0, 1}};
  for (const auto& [channels, size, alpha, beta] : cases) {
    const Labels labels = split(channels, size, 3);
    Carved<IsingSampler> memory(channels);
    IsingSampler sampler;
    REQUIRE(sampler.start(labels.data(), channels, alpha, beta, 1, memory.workspace) == Status::ok);
    CHECK(misfit(histogram(sampler, channels, 200000), ising_law(labels, alpha, beta)) < 4);
  }
}

TEST_CASE("the Ising sampler has the law of the block sums at hundreds of channels") {
  constexpr std::uint32_t kChannels = 300;
  constexpr int kSizes[] = {200, 100};
  const auto log_ways = [](int size, int ups) { return -std::lgamma(ups + 1) - std::lgamma(size - ups + 1); };
  for (const auto& [alpha, beta] : {std::pair{0.0, 4.0}, {-0.5, 1.0}, {1.0, 2.0}}) {
    const Labels labels = split(kChannels, kSizes[1], 5);
    std::vector<double> law;
    for (int i = 0; i <= kSizes[0]; ++i) {
      for (int j = 0; j <= kSizes[1]; ++j) {
        const double x = 2 * i - kSizes[0];
        const double y = 2 * j - kSizes[1];
        law.push_back(std::exp((beta * (x * x + y * y) + 2 * alpha * x * y) / (2 * kChannels) + log_ways(kSizes[0], i) +
                               log_ways(kSizes[1], j) + 1000));
      }
    }
    const double total = std::accumulate(law.begin(), law.end(), 0.0);
    for (double& chance : law) chance /= total;

    Carved<IsingSampler> memory(kChannels);
    IsingSampler sampler;
    REQUIRE(sampler.start(labels.data(), kChannels, float(alpha), float(beta), 2, memory.workspace) == Status::ok);
    std::vector<double> counts(law.size());
    for (int i = 0; i < 100000; ++i) {
      std::uint8_t sample[sample_bytes(kChannels)];
      sampler.draw(sample);
      std::size_t ups[2] = {};
      for (std::uint32_t c = 0; c < kChannels; ++c) ups[labels[c]] += sample[c / 8] >> c % 8 & 1U;
      ++counts[ups[0] * (kSizes[1] + 1) + ups[1]];
    }
    CHECK(misfit(counts, law) < 4);
  }
}

TEST_CASE("Glauber dynamics keep the enumerated law, and move few spins a step") {
  const Labels labels = split(8, 3, 1);
  Carved<GlauberSampler> memory(8U);
  GlauberSampler sampler;
  REQUIRE(sampler.start(labels.data(), 8, -0.5F, 1.2F, 100, 1, memory.workspace) == Status::ok);
  CHECK(misfit(histogram(sampler, 8, 20000), ising_law(labels, -0.5, 1.2)) < 4);

  REQUIRE(sampler.start(labels.data(), 8, -0.5F, 1.2F, 1, 1, memory.workspace) == Status::ok);
  std::uint8_t samples[200];
  sampler.draw(samples, 200);
  for (int i = 1; i < 200; ++i) CHECK(__builtin_popcount(samples[i] ^ samples[i - 1]) <= 1);
  CHECK(sampler.start(labels.data(), 8, 0, 1, 0, 1, memory.workspace) == Status::bad_config);
}

TEST_CASE("normal draws have the normal law, tails included") {
  detail::NormalSource normal;
  normal.start(Random(7));
  std::vector<double> counts(200);
  std::vector<double> law(200);
  const auto below = [](int edge) { return 0.5 * std::erfc((100 - edge) / 16.0 / std::sqrt(2.0)); };
  for (int bin = 0; bin < 200; ++bin) law[static_cast<std::size_t>(bin)] = below(bin + 1) - below(bin);
  for (int i = 0; i < 4000000; ++i) ++counts.at(static_cast<std::size_t>(normal.next() * 16 + 100));
  CHECK(misfit(counts, law) < 4);
}

TEST_CASE("sensors fire at their rates, and their levels have the stated covariance") {
  const Labels labels = {0, 0, 2, 2, kUnassigned, kUnassigned, 1, 1, 1};
  const float rates[] = {0.5F, 0.01F, 0.2F, 0.85F, 0.5F, 0.3F, 0, 1, 0.1F};
  const float gains[] = {0, 1, -0.5F, 0.3F, 0, 0.7F, 0, 0, 1.5F};
  constexpr std::uint32_t kChannels = 9;
  constexpr int kSamples = 100000;
  Carved<SensorSampler> memory(kChannels);
  SensorSampler sampler;
  REQUIRE(sampler.start(labels.data(), kChannels, 0.25F, 1, memory.workspace) == Status::ok);
  for (std::uint32_t i = 0; i < kChannels; ++i) REQUIRE(sampler.set_channel(i, rates[i], gains[i]) == Status::ok);
  CHECK(sampler.set_channel(0, 1.5F) == Status::bad_config);
  CHECK(sampler.set_channel(kChannels, 0.5F) == Status::bad_config);

  const std::vector<double> counts = histogram(sampler, kChannels, kSamples);
  std::vector<float> levels(std::size_t{kChannels} * kSamples);
  sampler.draw_levels(levels.data(), kSamples);
  for (std::uint32_t i = 0; i < kChannels; ++i) {
    double fired = 0;
    for (std::uint32_t state = 0; state < counts.size(); ++state) fired += counts[state] * (state >> i & 1U);
    CHECK(std::abs(fired / kSamples - rates[i]) <= 4 * std::sqrt(rates[i] * (1 - rates[i]) / kSamples));
    for (std::uint32_t j = 0; j < i; ++j) {
      double product = 0;
      for (std::size_t row = 0; row < levels.size(); row += kChannels) product += levels[row + i] * levels[row + j];
      const double shared = labels[i] == labels[j] && labels[i] != kUnassigned ? 0.25 : 0;
      CHECK(std::abs(product / kSamples - shared - gains[i] * gains[j]) < 0.03);
    }
  }
}

TEST_CASE("graph samplers give ordered edges with the stated means") {
  constexpr std::uint32_t kNodes = 600;
  const Labels labels = split(kNodes, 200, 4);
  const double rate = std::log(kNodes) / kNodes;
  for (const GraphKind kind : {GraphKind::binary_sbm, GraphKind::gaussian_sbm, GraphKind::dense_subgraph}) {
    GraphSampler sampler;
    REQUIRE(sampler.start(labels.data(), {kind, kNodes, 12, 2, 0.5}, 1) == Status::ok);
    double sums[3] = {};
    double squares = 0;
    bool ordered = true;
    Edge last;
    for (Edge edge; sampler.next(edge); last = edge) {
      ordered &= std::tie(last.row, last.column) < std::tie(edge.row, edge.column) && edge.column < edge.row;
      sums[labels.at(edge.row) + labels.at(edge.column)] += edge.weight;
      if (labels[edge.row] != labels[edge.column]) squares += std::pow(edge.weight - 2 * std::sqrt(rate), 2);
    }
    CHECK(ordered);
    CHECK_FALSE(sampler.next(last));
    const double pairs[] = {400 * 399 / 2.0, 400 * 200, 200 * 199 / 2.0};
    const double means[] = {kind == GraphKind::dense_subgraph ? 2.0 : 12.0, 2, 12};
    const bool binary = kind == GraphKind::binary_sbm;
    for (int part = 0; part < 3; ++part) {
      const double mean = means[part] * (binary ? rate : std::sqrt(rate));
      CHECK(std::abs(sums[part] / pairs[part] - mean) < 4 * std::sqrt((binary ? mean : 0.25) / pairs[part]));
    }
    if (!binary) CHECK(squares / pairs[1] == doctest::Approx(0.25).epsilon(0.005));
  }
}

TEST_CASE("the binary model reaches both ends of its range") {
  const Labels labels = split(10, 0, 1);
  const auto edges = [&](double within, double across) {
    GraphSampler sampler;
    const double unit = 10 / std::log(10) * (1 - 1e-15);
    if (sampler.start(labels.data(), {GraphKind::binary_sbm, 10, within * unit, across * unit}, 1) != Status::ok) {
      return -1;
    }
    int count = 0;
    for (Edge edge; sampler.next(edge);) ++count;
    return count;
  };
  CHECK(edges(0, 0) == 0);
  CHECK(edges(1e-300, 0) == 0);
  CHECK(edges(1, 0) == 20);
  CHECK(edges(0, 1) == 25);
  CHECK(edges(1.1, 0) == -1);
  CHECK(edges(NAN, 0) == -1);
}

TEST_CASE("signal-to-noise ratios") {
  CHECK(signal_to_noise({GraphKind::binary_sbm, 100, 9, 1}) == doctest::Approx(std::sqrt(2.0)));
  CHECK(signal_to_noise({GraphKind::gaussian_sbm, 100, 9, 1, 2}) == doctest::Approx(2));
  for (const GraphKind kind : {GraphKind::binary_sbm, GraphKind::gaussian_sbm, GraphKind::dense_subgraph}) {
    CHECK(signal_to_noise(with_signal_to_noise({kind, 100, 0, 3, 0.7}, 1.4)) == doctest::Approx(1.4));
  }
}

TEST_CASE("the scorecard finds the best of all renamings") {
  Random random(3);
  for (std::uint32_t trial = 0; trial < 300; ++trial) {
    Labels guesses(25);
    Labels truths(25);
    for (auto& guess : guesses) guess = random.below(9) == 0 ? kUnassigned : std::uint8_t(random.below(1 + trial % 6));
    for (auto& truth : truths) truth = random.below(9) == 0 ? kUnassigned : std::uint8_t(random.below(1 + trial % 5));
    std::uint8_t renaming[] = {0, 1, 2, 3, 4, 5};
    std::uint32_t fewest = 25;
    do {
      std::uint32_t wrong = 0;
      for (std::size_t i = 0; i < 25; ++i) {
        wrong += truths[i] != kUnassigned && (guesses[i] == kUnassigned || renaming[guesses[i]] != truths[i]);
      }
      fewest = std::min(fewest, wrong);
    } while (std::next_permutation(renaming, renaming + 6));

    Scorecard card;
    card.add(guesses.data(), truths.data(), 25);
    CHECK(card.misplaced() == fewest);
    std::uint32_t flagged = 0;
    for (std::size_t i = 0; i < 25; ++i) flagged += card.is_misplaced(guesses[i], truths[i]);
    CHECK(flagged == fewest);
  }
  Scorecard card;
  for (std::uint8_t group = 0; group < kMaxGroups; ++group) card.add(group, std::uint8_t(group * 7 % kMaxGroups));
  CHECK(card.misplaced() == 0);
}

}  // namespace
}  // namespace bitflock::test
