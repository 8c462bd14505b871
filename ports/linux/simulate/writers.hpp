#pragma once

#include <cstdint>
#include <vector>

#include "simulate/scenario.hpp"
#include "support/output.hpp"

namespace bitflock::cli {

enum class Written : std::uint8_t { csv, tsv, bits, npy, edges, mtx };

// One run of a completed scenario, and the form to write it in.
struct Simulation {
  Scenario scenario;
  std::vector<std::uint8_t> labels;
  Written format = Written::csv;
  std::uint32_t seed = 1;
  std::uint64_t samples = 0;  // 0 never ends.
  bool levels = false;
};

// CSV of `name,label`, with the names that `detect` gives the channels of this format.
void write_truth(const Simulation& simulation, Output& output);
void write_stream(const Simulation& simulation, Output& output);
void write_graph(const Simulation& simulation, Output& output);

}  // namespace bitflock::cli
