#include "simulate/draw.hpp"

#include <cmath>

#include "support/text.hpp"

namespace bitflock::cli {

template <class Sampler, class... Settings>
Sampler& DrawnStream::start(const std::vector<std::uint8_t>& labels, Settings... settings) {
  const auto channels = static_cast<std::uint32_t>(labels.size());
  const auto workspace = memory_.carve([&](Arena& arena) { return Sampler::carve(arena, channels); });
  Sampler& sampler = sampler_.emplace<Sampler>();
  check(sampler.start(labels.data(), channels, settings..., workspace));
  return sampler;
}

DrawnStream::DrawnStream(const Scenario& scenario, const std::vector<std::uint8_t>& labels, std::uint32_t seed) {
  const auto alpha = static_cast<float>(scenario.alpha.value_or(0));
  const auto beta = static_cast<float>(scenario.beta.value_or(0));
  if (scenario.family == Family::glauber) {
    const auto updates = static_cast<std::uint32_t>(scenario.updates.value_or(scenario.channel_count()));
    start<GlauberSampler>(labels, alpha, beta, updates, seed);
  } else if (scenario.is_ising()) {
    start<IsingSampler>(labels, alpha, beta, seed);
  } else {
    auto& sampler = start<SensorSampler>(labels, static_cast<float>(scenario.rho.value_or(0.25)), seed);
    const double rate = scenario.rate.value_or(0.5);
    const double gain = scenario.common.value_or(0);
    Random random(seed);
    for (std::uint32_t channel = 0; channel < labels.size(); ++channel) {
      const double own_rate = rate * std::pow(scenario.max_rate.value_or(rate) / rate, random.uniform());
      const double own_gain = gain + (scenario.max_common.value_or(gain) - gain) * random.uniform();
      check(sampler.set_channel(channel, static_cast<float>(own_rate), static_cast<float>(own_gain)));
    }
  }
}

void DrawnStream::draw(std::uint8_t* samples, std::size_t count) {
  std::visit([&](auto& sampler) { sampler.draw(samples, count); }, sampler_);
}

void DrawnStream::draw_levels(float* levels, std::size_t count) {
  std::get<SensorSampler>(sampler_).draw_levels(levels, count);
}

std::vector<float> dense_adjacency(const Scenario& scenario, const std::vector<std::uint8_t>& labels,
                                   std::uint32_t seed) {
  const std::size_t nodes = labels.size();
  if (nodes > kMaxDenseNodes) throw UsageError("a full matrix takes at most {} nodes", with_commas(kMaxDenseNodes));
  std::vector<float> matrix(nodes * nodes);
  for_each_edge(scenario, labels, seed, [&](const Edge& edge) {
    matrix[edge.row * nodes + edge.column] = matrix[edge.column * nodes + edge.row] = edge.weight;
  });
  return matrix;
}

}  // namespace bitflock::cli
