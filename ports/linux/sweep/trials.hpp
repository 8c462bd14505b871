#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "sweep/grid.hpp"

namespace bitflock::cli {

struct TrialOptions {
  std::uint32_t trials = 100;
  std::uint32_t seed = 1;
  std::uint32_t threads = 0;  // 0 for every core.
};

// Runs the trials of one point, and tallies them at each of the rising `samples`; a graph takes {0}. Each trial is one
// stream, solved afresh as it passes each count. Every point sees the same seeds, so methods meet the same data, and
// the number of threads changes nothing. Calls `report` from any thread, with the number of trials done.
std::vector<Tally> run_trials(const GridPoint& point, const std::vector<std::uint64_t>& samples,
                              const TrialOptions& options, const std::function<void(std::uint32_t)>& report);

// The tally at the fewest samples, in steps of 3%, whose rate reaches `target`; absent if that is past `limit`.
std::optional<Tally> find_need(const GridPoint& point, double target, double first_guess, std::uint64_t limit,
                               const TrialOptions& options, const std::function<void(std::uint32_t)>& report);

}  // namespace bitflock::cli
