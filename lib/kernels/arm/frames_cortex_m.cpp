// The frame kernels for the DSP extension of the Cortex-M4, M7 and M33, and for Helium.

#include "kernels/frame_kernel.hpp"

#if BITFLOCK_DSP_FRAMES
#include <arm_acle.h>

#include "kernels/portable/frame_loops.hpp"

namespace bitflock::kernels {
namespace {

struct Dsp : PackedPairs<1> {
  BITFLOCK_INLINE static Pair dot(Pair sum, Pair a, Pair b) {
    return static_cast<Pair>(__smlad(as_signed<1>(a), as_signed<1>(b), as_signed<1>(sum)));
  }
  // The subtraction sets a flag for each half, and the selection reads them.
  BITFLOCK_INLINE static Pair lower(Pair known, Pair pair) {
    __ssub16(as_signed<1>(known), as_signed<1>(pair));
    return __sel(pair, known);
  }
  BITFLOCK_INLINE static Pair higher(Pair known, Pair pair) {
    __ssub16(as_signed<1>(known), as_signed<1>(pair));
    return __sel(known, pair);
  }
};

struct PinnedProducts : DotProducts<Dsp> {
  BITFLOCK_INLINE static Sum add(Sum sum, Dsp::Pair a, Dsp::Pair b) { return pinned(Dsp::dot(sum, a, b)); }
};

#if BITFLOCK_HELIUM_FRAMES
// One instruction multiplies two channels' chunks and adds all eight products to a register. Only the six even
// registers can take them, so a block has four sums.
struct HeliumBlock {
  static constexpr std::uint32_t kRows = 2, kColumns = 2;

  static void run(const std::int16_t* own, const std::int16_t* other, std::size_t /*panel_stride*/,
                  std::uint32_t chunks, std::int32_t* out, std::uint32_t stride) {
    std::int32_t sums[kRows][kColumns] = {};
    for (; chunks != 0; --chunks, own += kChunkValues, other += kChunkValues) {
      BITFLOCK_UNROLL
      for (std::uint32_t row = 0; row < kRows; ++row) {
        BITFLOCK_UNROLL
        for (std::uint32_t column = 0; column < kColumns; ++column) {
          sums[row][column] = vmladavaq_s16(sums[row][column], vldrhq_s16(own + row * kLaneStride),
                                            vldrhq_s16(other + column * kLaneStride));
        }
      }
    }
    for (std::uint32_t row = 0; row < kRows; ++row) {
      for (std::uint32_t column = 0; column < kColumns; ++column) out[row * stride + column] = sums[row][column];
    }
  }
};
#endif

}  // namespace

const FrameKernel kDspFrames = frame_kernel_of<Dsp, ProductBlock<Dsp, 4, 2, PinnedProducts>>("SMLAD");

#if BITFLOCK_HELIUM_FRAMES
const FrameKernel kHeliumFrames = frame_kernel_of<Dsp, HeliumBlock>("Helium");
#endif

}  // namespace bitflock::kernels
#endif
