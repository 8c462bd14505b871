#pragma once

// Random data from a scenario.

#include <cstddef>
#include <cstdint>
#include <variant>
#include <vector>

#include "bitflock/ising_sampler.hpp"
#include "bitflock/sensor_sampler.hpp"
#include "simulate/scenario.hpp"
#include "support/buffer.hpp"
#include "support/error.hpp"

namespace bitflock::cli {

// The samples of a completed scenario that is not a graph. `labels` must outlive it.
class DrawnStream {
 public:
  DrawnStream(const Scenario& scenario, const std::vector<std::uint8_t>& labels, std::uint32_t seed);

  void draw(std::uint8_t* samples, std::size_t count);
  // For sensors only.
  void draw_levels(float* levels, std::size_t count);

 private:
  template <class Sampler, class... Settings>
  Sampler& start(const std::vector<std::uint8_t>& labels, Settings... settings);

  Buffer memory_;
  std::variant<IsingSampler, GlauberSampler, SensorSampler> sampler_;
};

// Calls take(edge) for each edge of a completed scenario that is a graph.
template <class Take>
void for_each_edge(const Scenario& scenario, const std::vector<std::uint8_t>& labels, std::uint32_t seed, Take take) {
  GraphSampler sampler;
  check(sampler.start(labels.data(), scenario.graph_model(), seed));
  for (Edge edge; sampler.next(edge);) take(edge);
}

// The same graph as a full matrix.
std::vector<float> dense_adjacency(const Scenario& scenario, const std::vector<std::uint8_t>& labels,
                                   std::uint32_t seed);

}  // namespace bitflock::cli
