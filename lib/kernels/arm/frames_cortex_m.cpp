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
  BITFLOCK_INLINE static Pair squares(Pair pair, Int half, Int shift) {
    const Int both = as_signed<1>(pair);
    return static_cast<Pair>(__smlabb(both, both, half) >> shift | __smlatt(both, both, half) >> shift << 16);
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

// SMLAW drops the lower 16 bits of a product, so one instruction shifts a value either way and subtracts.
BITFLOCK_INLINE void deviate_pair(Dsp /*set*/, std::int16_t* at, std::int32_t shift, std::int32_t base) {
  const std::int32_t pair = as_signed<1>(Dsp::load_pair(at)), factor = 1 << (16 + kFractionBits) >> shift;
  at[0] = static_cast<std::int16_t>(settled(__smlawb(factor, pair, -base)));
  at[1] = static_cast<std::int16_t>(__smlawt(factor, pair, -base));
}

BITFLOCK_INLINE std::uint32_t add_neighbours(Dsp /*set*/, std::uint32_t sum, std::uint32_t pair, std::uint32_t next) {
  const std::int32_t both = as_signed<1>(pair);
  return static_cast<std::uint32_t>(__smlatb(both, as_signed<1>(next), __smlabt(both, both, as_signed<1>(sum))));
}

struct LongSquares {
  BITFLOCK_INLINE void add(Dsp::Pair pair) { sum = __smlald(as_signed<1>(pair), as_signed<1>(pair), sum); }
  std::uint64_t total(std::uint32_t /*lane*/) const { return static_cast<std::uint64_t>(sum); }

  std::int64_t sum = 0;
};

// The six products of a tile's four channels with each other, which blocks would take twelve to cover.
[[gnu::noinline]] void multiply_within(const std::int16_t* tile, std::uint32_t chunks, std::int32_t* out,
                                       std::uint32_t stride) {
  constexpr std::uint32_t kRows = detail::kTileRows;
  std::uint32_t sums[kRows][kRows] = {};
  const auto each_pair = [](auto visit) __attribute__((always_inline)) {
    BITFLOCK_UNROLL
    for (std::uint32_t entry = 0; entry < kRows * kRows; ++entry) {
      if (entry % kRows < entry / kRows) visit(entry / kRows, entry % kRows);
    }
  };
  for (const std::int16_t* end = tile + chunks * kChunkValues; tile != end; tile += kChunkValues) {
    BITFLOCK_UNROLL
    for (std::uint32_t index = 0; index < kChunkPairs; ++index) {
      const auto pair = [=](std::uint32_t lane) {
        return Dsp::load_pair(tile + index * kPairStride + lane * kLaneStride);
      };
      each_pair([&](std::uint32_t row, std::uint32_t column) {
        sums[row][column] = settled(Dsp::dot(sums[row][column], pair(row), pair(column)));
      });
    }
  }
  each_pair(
      [&](std::uint32_t row, std::uint32_t column) { out[row * stride + column] = as_signed<1>(sums[row][column]); });
}

void dsp_products(const detail::FrameWorkspace& frames, std::uint32_t chunks, std::uint32_t row,
                  std::uint32_t first_column, std::uint32_t end_column, std::int32_t* out, std::uint32_t stride) {
  // Larger tiles have too many such products for the registers.
  const bool within = detail::kTileRows == 4 && first_column <= row && row < end_column;
  frame_products<ProductBlock<Dsp, 4, 2>>(frames, chunks, row, first_column, within ? row : end_column, out, stride);
  if (within) multiply_within(channel_in(frames.plane, row), chunks, out + row, stride);
}

#if BITFLOCK_HELIUM_FRAMES
// One instruction multiplies two channels' chunks and adds all eight products to a register. Only the six even
// registers can take them, so a block has four sums.
struct HeliumBlock {
  static constexpr std::uint32_t kRows = 2, kColumns = 2;
  using Narrower = HeliumBlock;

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

const FrameKernel kDspFrames = frame_kernel_of<Dsp, LongSquares>("SMLAD", dsp_products);

#if BITFLOCK_HELIUM_FRAMES
const FrameKernel kHeliumFrames = frame_kernel_of<Dsp, LongSquares>("Helium", frame_products<HeliumBlock>);
#endif

}  // namespace bitflock::kernels
#endif
