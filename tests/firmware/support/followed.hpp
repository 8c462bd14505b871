#pragma once

#include "bitflock/detector.hpp"
#include "bitflock/queue.hpp"

// The build that the README's figures are for: 64 pins in two groups, a half-life of 1,000 and a queue of 256.

namespace bitflock::test {

inline constexpr std::uint32_t kPins = 64, kQueued = 256, kSlice = 5000;

constexpr Config followed_config(bool health) {
  Config config{kPins};
  config.half_life = 1000;
  config.health = health;
  return config;
}

}  // namespace bitflock::test
