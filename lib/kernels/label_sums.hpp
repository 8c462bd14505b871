#pragma once

#include <cstdint>

#include "bitflock/operator.hpp"

namespace bitflock::kernels {

// sums[g] = the sum of the row's entries in the columns labelled g, for each g below `groups`.
void sum_by_label(const Row& row, const std::uint8_t* labels, float* sums, std::uint32_t groups);

}  // namespace bitflock::kernels
