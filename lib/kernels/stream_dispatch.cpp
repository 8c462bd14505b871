// Chooses among the count and moment kernels. A microcontroller links only the one that it runs.

#include "kernels/count_kernel.hpp"
#include "kernels/moment_kernel.hpp"
#include "kernels/runnable.hpp"
#include "kernels/x86/cpu.hpp"

namespace bitflock::kernels {
namespace {

template <class Kernel>
const Kernel& last(const Kernel* (*kernel_at)(std::uint32_t)) {
  std::uint32_t index = 0;
  while (kernel_at(index + 1) != nullptr) ++index;
  return *kernel_at(index);
}

}  // namespace

const CountKernel* count_kernel(std::uint32_t index) {
  return runnable<CountKernel>(
      {
        &kPlainCounts, &kIntegerCounts,
#if BITFLOCK_FPU
            &kCarrySaveCounts,
#endif
#if BITFLOCK_X86
            cpu::has_popcnt() ? &kPopcntCounts : nullptr, cpu::has_avx2() ? &kAvx2Counts : nullptr,
            cpu::has_avx512_popcount() ? &kAvx512Counts : nullptr,
            cpu::has_avx512_popcount() && __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("gfni")
                ? &kAvx512GfniCounts
                : nullptr,
#elif defined(__ARM_NEON)
            &kNeonCounts,
#elif defined(__ARM_FEATURE_MVE)
            &kHeliumCounts,
#endif
      },
      index);
}

const MomentKernel* moment_kernel(std::uint32_t index) {
  return runnable<MomentKernel>(
      {
        &kPlainMoments,
#if BITFLOCK_VECTOR_MOMENTS
            &kVectorMoments,
#endif
#if BITFLOCK_X86
            cpu::has_avx2() ? &kAvx2Moments : nullptr, cpu::has_avx512() ? &kAvx512Moments : nullptr,
#endif
      },
      index);
}

const CountKernel& fastest_count_kernel() {
#if defined(__ARM_FEATURE_MVE)
  return kHeliumCounts;
#elif !BITFLOCK_FPU
  return kIntegerCounts;
#else
  return target::kSmallMemory ? kCarrySaveCounts : last(count_kernel);
#endif
}

const MomentKernel& fastest_moment_kernel() {
#if BITFLOCK_VECTOR_MOMENTS
  return target::kSmallMemory ? kVectorMoments : last(moment_kernel);
#else
  return kPlainMoments;
#endif
}

}  // namespace bitflock::kernels
