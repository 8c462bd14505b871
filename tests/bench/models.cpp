// The samplers, which have no peer.

#include <string>
#include <vector>

#include "bench.hpp"
#include "bitflock/graph_models.hpp"
#include "bitflock/ising_sampler.hpp"
#include "bitflock/ising_theory.hpp"
#include "bitflock/truth.hpp"
#include "support/carved.hpp"

namespace bitflock::bench {
namespace {

void draw_ising(benchmark::State& state, const IsingModel& model) {
  constexpr std::size_t kBatch = 256;
  std::vector<std::uint8_t> labels(model.channels);
  plant_split(labels.data(), model.channels, 0, 1);
  const test::Carved<IsingSampler> memory(model.channels);
  IsingSampler sampler;
  if (sampler.start(labels.data(), model.channels, static_cast<float>(model.alpha), static_cast<float>(model.beta), 1,
                    memory.workspace) != Status::ok) {
    return state.SkipWithError("the model was refused");
  }
  std::vector<std::uint8_t> samples(kBatch * sample_bytes(model.channels));
  while (state.KeepRunning()) {
    sampler.draw(samples.data(), kBatch);
    benchmark::DoNotOptimize(samples.data());
  }
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(kBatch));
}

void draw_graph(benchmark::State& state, const GraphModel& model) {
  std::vector<std::uint8_t> labels(model.nodes);
  plant_split(labels.data(), model.nodes, 0, 1);
  std::int64_t edges = 0;
  while (state.KeepRunning()) {
    GraphSampler sampler;
    if (sampler.start(labels.data(), model, 1) != Status::ok) return state.SkipWithError("the model was refused");
    for (Edge edge; sampler.next(edge);) ++edges;
  }
  state.SetItemsProcessed(edges);
}

[[maybe_unused]] const bool registered = [] {
  for (const IsingModel& model : {IsingModel{256, 0, 1}, {256, -1, 2}, {256, 1, 2}, {4096, 0, 1}}) {
    add("Drawing an Ising sample",
        "p = " + std::to_string(model.channels) + ", " + describe(phase(model.alpha, model.beta)), "bitflock",
        [model](benchmark::State& state) { draw_ising(state, model); });
  }
  add("Drawing an edge", "binary SBM, a million nodes", "bitflock", [](benchmark::State& state) {
    draw_graph(state, {GraphKind::binary_sbm, 1000000, 2.4, 0.5});
  });
  add("Drawing an edge", "Gaussian SBM, 1,000 nodes", "bitflock", [](benchmark::State& state) {
    draw_graph(state, {GraphKind::gaussian_sbm, 1000, 3, 0});
  });
  return true;
}();

}  // namespace
}  // namespace bitflock::bench
