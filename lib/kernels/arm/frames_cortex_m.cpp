// The frame kernels for the DSP extension of the Cortex-M4, M7 and M33, and for Helium.

#include "kernels/frame_kernel.hpp"

#if BITFLOCK_DSP_FRAMES
#include "kernels/arm/dsp_pairs.hpp"

namespace bitflock::kernels {
namespace {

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
