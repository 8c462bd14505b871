#pragma once

#include <cstdint>

#include "bitflock/config.hpp"

// When poll() looks at a stream, and when a look is a whole solve. docs/following.md gives the same rules in words.

namespace bitflock::detail {

// What a solve and its checks leave for the next look.
struct Pacing {
  std::uint32_t look_gap = 0;   // The samples from the latest result to the next look,
  std::uint32_t solve_gap = 0;  // and to the first look that is a solve.
  float read = 1;               // The stream's effective samples when it was last read,
  float surveyed = 1;           // when its noise was measured,
  float compared = 1;           // and when the sums were that checks compare with.
  bool changed = false;         // Some check has found channels that have changed,
  bool unexplained = false;     // and the last found more than their moving between groups.
};

// Each step halves the gap between looks.
enum class Haste : std::uint8_t {
  calm,
  uneasy,  // Something may be changing.
  urgent,  // A channel is about to move.
};

// These give samples, after a result at `samples`.
std::uint32_t gap_to_first_look(const Config& config,
                                std::uint64_t samples);  // The result was not poll()'s, or failed.
std::uint32_t gap_to_next_look(const Config& config, std::uint64_t samples, Haste haste);
std::uint32_t gap_to_next_solve(const Config& config, std::uint64_t samples, bool settled);
// About how many of the samples the totals still hold.
std::uint32_t remembered(const Config& config, std::uint64_t samples);

}  // namespace bitflock::detail
