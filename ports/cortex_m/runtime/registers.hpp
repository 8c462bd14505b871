#pragma once

#include <cstdint>

namespace board {

// The memory-mapped register at `address`.
inline volatile std::uint32_t& reg(std::uintptr_t address) {
  return *reinterpret_cast<volatile std::uint32_t*>(address);  // NOLINT(performance-no-int-to-ptr)
}

inline void enable_interrupt(std::uint32_t irq) {
  constexpr std::uintptr_t kSetEnable = 0xE000E100;
  reg(kSetEnable + irq / 32 * 4) = 1U << irq % 32;
}

}  // namespace board
