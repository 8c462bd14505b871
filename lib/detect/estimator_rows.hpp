#pragma once

#include <cstdint>

#include "bitflock/operator.hpp"

namespace bitflock::detail {

// Calls visit(column, value) for the entries of row `index` that are off the diagonal.
template <class Visit>
void for_each_link(const Row& row, std::uint32_t index, Visit visit) {
  for (std::uint32_t entry = 0; entry < row.count; ++entry) {
    const std::uint32_t column = row.column(entry);
    if (column != index) visit(column, row.values[entry]);
  }
}

// Budget for fetching a row, which may be computed from counts, and visiting it.
constexpr std::uint32_t row_cost(const Row& row) { return 30 * row.count + 40; }

}  // namespace bitflock::detail
