#pragma once

#include <cstdint>

namespace board {

// The memory-mapped register at `address`.
inline volatile std::uint32_t& reg(std::uintptr_t address) {
  return *reinterpret_cast<volatile std::uint32_t*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace board
