#pragma once

#include "kernels/count_kernel.hpp"

namespace bitflock::kernels {

// CountKernel::multiply in 32-bit integers, for processors with no floating-point unit. Each row's entries are rounded
// to 16 bits, which moves a correlation by 3e-5 times the ratio of the largest deviation to that of its column.
std::uint32_t multiply_fixed(const ProductJob& job, std::uint32_t row);

}  // namespace bitflock::kernels
