#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bitflock/config.hpp"
#include "simulate/scenario.hpp"

namespace bitflock::cli {

// One point of a sweep: a completed scenario, and the detector to try on it.
struct GridPoint {
  Scenario scenario;
  Config config;
};

// How a point did with some number of samples, which is 0 for a graph.
struct Tally {
  std::uint64_t samples = 0;
  std::uint32_t trials = 0;
  std::uint32_t exact = 0;
  std::uint32_t tight = 0;      // Exact, and proved to be the SDP's only solution.
  std::uint64_t misplaced = 0;  // Over all trials.

  double rate() const { return static_cast<double>(exact) / trials; }
  void operator+=(const Tally& other) {
    trials += other.trials;
    exact += other.exact;
    tight += other.tight;
    misplaced += other.misplaced;
  }
};

// A row of the results. Under --target, `tally` is at the fewest samples that reach it, and absent if there are none.
struct Outcome {
  GridPoint point;
  std::optional<Tally> tally;
  std::optional<double> planned;   // The planner's samples.
  std::optional<double> constant;  // samples x (beta - alpha) (Delta - Omega) / log p
};

// A setting that may differ between outcomes. `value` is absent for one that is a word.
struct Setting {
  std::string name;
  std::string text;
  std::optional<double> value;
};

// The same names in the same order for every point of a sweep.
std::vector<Setting> settings_of(const GridPoint& point);

// Appends a number, or for LOW:HIGH:COUNT that many evenly spaced, or for LOW:HIGH:COUNT:log by a constant ratio.
void parse_axis(const std::string& text, bool whole, std::vector<double>& values);

struct GridOptions {
  Scenario scenario;
  std::vector<std::vector<double>> axes{parameters().size()};  // By parameter.
  std::vector<Method> methods;
  std::vector<bool> refine;
  bool paired = false;
  bool general = false;
};

// Every combination. Ising models with no groups (alpha >= beta) are left out.
std::vector<GridPoint> expand(const GridOptions& options);

const char* name_of(Method method);

}  // namespace bitflock::cli
