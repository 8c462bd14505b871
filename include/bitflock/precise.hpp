#pragma once

namespace bitflock {

// The type of long sums and of proofs: double, but float on Cortex-M, where double would be emulated.
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
using Precise = float;
#else
using Precise = double;
#endif

constexpr Precise precise(float value) { return static_cast<Precise>(value); }

}  // namespace bitflock
