#pragma once

#include <cstdint>

namespace bitflock {

// Each use of a seed takes its own stream, far from the solvers' small numbers, so that one seed may serve them all.
enum RandomStream : std::uint16_t {
  kShuffleStream = 0x4D00,
  kIsingStream,
  kGlauberStream,
  kSensorStream,
  kGraphStream,
};

}  // namespace bitflock
