#include "kernels/count_kernel.hpp"

namespace bitflock::kernels {

const CountKernel& fastest_count_kernel() { return kCarrySaveCounts; }

const CountKernel* count_kernel(std::uint32_t index) {
  return index == 0 ? &kPlainCounts : index == 1 ? &kCarrySaveCounts : nullptr;
}

}  // namespace bitflock::kernels
