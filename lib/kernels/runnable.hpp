#pragma once

#include <cstdint>
#include <initializer_list>

namespace bitflock::kernels {

// The kernel at `index` among those that are not null.
template <class Kernel>
const Kernel* runnable(std::initializer_list<const Kernel*> kernels, std::uint32_t index) {
  for (const Kernel* kernel : kernels) {
    if (kernel != nullptr && index-- == 0) return kernel;
  }
  return nullptr;
}

}  // namespace bitflock::kernels
