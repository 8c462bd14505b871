#pragma once

#include <cstdint>

// The BBC micro:bit's nRF51822.
namespace board {

inline constexpr std::uint32_t kRamBytes = 16 << 10;
inline constexpr std::uint32_t kTicksPerSecond = 16'000'000;
inline constexpr std::uint32_t kUartAddress = 0x40002000;
inline constexpr std::uint32_t kUartReceiveIrq = 2;

}  // namespace board
