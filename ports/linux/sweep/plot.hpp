#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sweep/grid.hpp"

namespace bitflock::cli {

struct PlotOptions {
  std::optional<double> target;  // With one, the samples needed are drawn in place of the rate.
  bool constant = false;         // And with this, the constant in place of the samples.
};

// An SVG picture of the outcomes: a map of the phases if only alpha and beta vary, and as a grid; otherwise curves.
std::string plot_sweep(const std::vector<Outcome>& outcomes, const PlotOptions& options);

}  // namespace bitflock::cli
