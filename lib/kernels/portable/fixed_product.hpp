#pragma once

#include "kernels/count_kernel.hpp"

namespace bitflock::kernels {

// CountKernel::multiply in 32-bit integers, for processors with no floating-point unit. It cuts each row to 16 bits,
// which moves a correlation by up to 3e-5 times the largest deviation over that of its column. It rounds x, over the
// deviations, to 13 bits of its largest element or better.
std::uint32_t multiply_fixed(const ProductJob& job, std::uint32_t row);

}  // namespace bitflock::kernels
