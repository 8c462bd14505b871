#pragma once

#include <algorithm>
#include <cstdint>

#include "bitflock/config.hpp"
#include "bitflock/random.hpp"

namespace bitflock::test {

constexpr Config frame_config(std::uint32_t channels, Input input, std::uint32_t half_life = 0,
                              std::uint32_t groups = 2) {
  Config config{channels, groups, input};
  config.half_life = half_life;
  config.frames = true;
  return config;
}

// Nearly normal, with a standard deviation of kBellDeviation. In integers, so that every target draws the same.
inline constexpr std::int32_t kBellDeviation = 148;
inline std::int32_t bell(Random& random) {
  const std::uint32_t word = random.next();
  return static_cast<std::int32_t>((word & 0xFF) + (word >> 8 & 0xFF) + (word >> 16 & 0xFF) + (word >> 24)) - 510;
}

inline std::int16_t saturated(std::int32_t value) {
  return static_cast<std::int16_t>(std::clamp<std::int32_t>(value, INT16_MIN, INT16_MAX));
}

// Even channels share one signal and odd ones another, with as much noise again. A gain of 32 fills all 16 bits.
inline void draw_two_signals(Random& random, std::uint32_t channels, std::int16_t* frames, std::uint32_t count,
                             std::int32_t gain = 1) {
  for (; count != 0; --count) {
    const std::int32_t signals[2] = {bell(random), bell(random)};
    for (std::uint32_t channel = 0; channel < channels; ++channel) {
      const auto level = static_cast<std::int32_t>(2000 + channel);
      *frames++ = saturated(level + gain * (signals[channel % 2] + bell(random)));
    }
  }
}

}  // namespace bitflock::test
