#include "kernels/counts_plain.hpp"

namespace bitflock::kernels {

const CountKernel kPlainCounts = kOneKernel ? kSmallestKernel : plain_kernel("plain", multiply_plainly);

}  // namespace bitflock::kernels
