#pragma once

#include <cstddef>
#include <cstdint>

#include "bitflock/arena.hpp"
#include "bitflock/budget.hpp"
#include "bitflock/operator.hpp"
#include "bitflock/precise.hpp"

namespace bitflock::detail {

// The factor is stored in panels of this many rows, each column by column.
inline constexpr std::uint32_t kFactorPanel = kMicrocontroller ? 1 : 16;

// Where a panel starts, which is also the size of those before it.
constexpr std::uint64_t factor_offset(std::uint32_t panel) {
  return std::uint64_t{panel} * (panel + 1) / 2 * kFactorPanel * kFactorPanel;
}

constexpr std::uint64_t factor_entries(std::uint32_t size) {
  return factor_offset((size + kFactorPanel - 1) / kFactorPanel);
}

}  // namespace bitflock::detail
