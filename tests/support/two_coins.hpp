#pragma once

#include <cstddef>
#include <cstdint>

#include "bitflock/accumulator.hpp"
#include "bitflock/random.hpp"

namespace bitflock::test {

// Packed samples in which the even channels follow one coin and the odd ones another, with a quarter of the bits
// flipped: a correlation of 0.25 within a group. Integers only, so they are the same on every target.
inline void draw_two_coins(Random& random, std::uint32_t channels, std::uint8_t* samples, std::uint32_t count) {
  for (; count != 0; --count) {
    const std::uint32_t coins = random.below(4) * 0x55;
    for (std::size_t left = sample_bytes(channels); left != 0; --left) {
      const std::uint32_t noise = random.next();
      *samples++ = static_cast<std::uint8_t>(coins ^ (noise & noise >> 8));
    }
  }
}

}  // namespace bitflock::test
