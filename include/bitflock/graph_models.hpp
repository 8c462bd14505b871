#pragma once

// The three random graph models: their thresholds of exact recovery, and a sampler. Uses double precision.

#include <cstdint>

#include "bitflock/detail/normal.hpp"
#include "bitflock/random.hpp"
#include "bitflock/status.hpp"

namespace bitflock {

enum class GraphKind : std::uint8_t {
  binary_sbm,      // An edge has chance `within` x log n / n inside a group, and `across` x log n / n between groups.
  gaussian_sbm,    // Weights are normal, with means `within` and `across` x sqrt(log n / n), and deviation `noise`.
  dense_subgraph,  // The same, but only group 1 has the mean `within`.
};

struct GraphModel {
  GraphKind kind = GraphKind::binary_sbm;
  std::uint32_t nodes = 0;
  double within = 0;
  double across = 0;
  double noise = 1;
};

// |sqrt(within) - sqrt(across)| / sqrt(2) for the binary model, and (within - across)^2 / (8 noise^2) for the others.
double signal_to_noise(const GraphModel& model);

// The signal_to_noise() above which two equal groups can be recovered exactly, as the graph grows: 1, 1 and 2.
double recovery_threshold(GraphKind kind);

// `model` with `within` set above `across` so as to have this signal_to_noise().
GraphModel with_signal_to_noise(GraphModel model, double ratio);

struct Edge {
  std::uint32_t row = 0;
  std::uint32_t column = 0;  // Less than row.
  float weight = 0;
};

// Gives the edges of one random graph, by rising row and then column. It needs no memory but its own. Between groups
// of like sizes, time is proportional to the number of edges.
class GraphSampler {
 public:
  // `labels` gives each node's group (see plant_groups), and must outlive the sampler. Fails with bad_config unless
  // there are 2 to kMaxNodes nodes, chances lie from 0 to 1, noise is not negative and means and noise are below 1e30.
  Status start(const std::uint8_t* labels, const GraphModel& model, std::uint32_t seed);

  // Returns false after the last edge.
  bool next(Edge& edge);

 private:
  bool advance(std::uint64_t pairs);
  double mean() const;
  double uniform();

  const std::uint8_t* labels_ = nullptr;
  GraphModel model_;  // With chances or means in place of the scaled figures.
  double top_chance_ = 0;
  double log_of_miss_ = 0;  // log(1 - top_chance_)
  std::uint32_t row_ = 0;
  std::uint64_t column_ = 0;
  Random random_;
  detail::NormalSource normal_;
};

}  // namespace bitflock
