#pragma once

#include <cstdint>

namespace bitflock::test {

inline void set_bit(std::uint8_t* sample, std::uint32_t channel, bool on) {
  const auto mask = static_cast<std::uint8_t>(1U << (channel % 8));
  sample[channel / 8] = on ? sample[channel / 8] | mask : sample[channel / 8] & static_cast<std::uint8_t>(~mask);
}

inline bool get_bit(const std::uint8_t* sample, std::uint32_t channel) {
  return (sample[channel / 8] >> (channel % 8) & 1) != 0;
}

}  // namespace bitflock::test
