#pragma once

#include <vector>

#include "kernels/float_set.hpp"

namespace bitflock::test {

// All that this machine can run.
inline std::vector<const kernels::FloatSet*> float_sets() {
  std::vector<const kernels::FloatSet*> sets{&kernels::kPlainFloats};
#if BITFLOCK_X86
  if (cpu::has_avx2()) sets.push_back(&kernels::kAvx2Floats);
  if (cpu::has_avx512()) sets.push_back(&kernels::kAvx512Floats);
#endif
  return sets;
}

}  // namespace bitflock::test
