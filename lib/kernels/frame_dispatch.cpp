// Chooses among the frame kernels. A microcontroller links only the one that it runs.

#include "kernels/frame_kernel.hpp"
#include "kernels/runnable.hpp"
#include "kernels/x86/cpu.hpp"

namespace bitflock::kernels {

const FrameKernel* frame_kernel(std::uint32_t index) {
  return runnable<FrameKernel>(
      {
        &kPlainFrames,
#if BITFLOCK_X86
            cpu::has_avx2() ? &kAvx2Frames : nullptr, cpu::has_avx512_vnni() ? &kVnniFrames : nullptr,
#endif
#if BITFLOCK_DSP_FRAMES
            &kDspFrames,
#endif
#if BITFLOCK_HELIUM_FRAMES
            &kHeliumFrames,
#endif
#if BITFLOCK_NEON_FRAMES
            &kNeonFrames,
#endif
      },
      index);
}

const FrameKernel& fastest_frame_kernel([[maybe_unused]] std::uint32_t width) {
#if BITFLOCK_HELIUM_FRAMES
  return kHeliumFrames;
#elif BITFLOCK_DSP_FRAMES && !BITFLOCK_NEON_FRAMES
  return kDspFrames;
#else
  const FrameKernel* fastest = &kPlainFrames;
  for (std::uint32_t index = 1; const FrameKernel* kernel = frame_kernel(index); ++index) {
    if (kernel->width <= width) fastest = kernel;
  }
  return *fastest;
#endif
}

}  // namespace bitflock::kernels
