#pragma once

#include <cstdint>

#include "bitflock/random.hpp"

namespace bitflock::detail {

// Standard normal draws by Marsaglia and Tsang's ziggurat, in single precision.
class NormalSource {
 public:
  void start(const Random& random);

  float next() {
    for (;;) {
      const std::uint32_t word = random_.next();
      const std::uint32_t layer = word % kLayers;
      float value = static_cast<float>(static_cast<std::int32_t>(word | (kLayers - 1))) * 0x1p-31F * edges_[layer];
      if (__builtin_fabsf(value) < edges_[layer + 1] || accept_overhang(layer, value)) return value;
    }
  }

 private:
  static constexpr std::uint32_t kLayers = 128;

  bool accept_overhang(std::uint32_t layer, float& value);

  Random random_;
  float edges_[kLayers + 1] = {};  // Half widths of the layers, from the bottom up.
};

}  // namespace bitflock::detail
