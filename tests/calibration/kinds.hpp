#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/planted_streams.hpp"

namespace bitflock::test {

// What one input led to, over all the times that the detector was asked.
struct Outcome {
  bool left_none = false;
  bool settled = false;
  bool wrong = false;         // Settled with a channel misplaced.
  std::uint32_t samples = 0;  // When it first settled.
};

struct Kind {
  std::string name;
  bool has_groups;
  std::function<Outcome(std::uint32_t channels, std::uint32_t seed)> run;
};

std::vector<Kind> stream_kinds();
std::vector<Kind> graph_kinds();

}  // namespace bitflock::test
