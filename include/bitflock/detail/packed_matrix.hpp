#pragma once

#include <cstddef>
#include <cstdint>

namespace bitflock::detail {

// Only x86 has kernels that multiply 16-bit integers faster than floats.
#if defined(__x86_64__) && defined(__GNUC__)
inline constexpr bool kPacksMatrices = true;
#else
inline constexpr bool kPacksMatrices = false;
#endif

// A copy of a dense matrix for the SDP's sweeps, without its diagonal, in 16-bit integers with a scale for each row. It
// is stored in square tiles, padded with zeros, and comes with a like copy of the factor U.
struct PackedMatrix {
  static constexpr std::size_t kTile = 8;
  // The Euclidean length of a row in integers, so that each entry fits.
  static constexpr float kRowLength = 32000;

  static constexpr std::size_t padded(std::uint32_t size) { return (std::size_t{size} + 15) / 16 * 16; }
  static constexpr std::uint64_t bytes_for(std::uint32_t size, std::uint32_t rank) {
    return std::uint64_t{padded(size)} * (4 * (kTile + 1) + 2 * (padded(size) + rank));
  }

  PackedMatrix(void* memory, std::uint32_t rows)
      : size(rows),
        factor_length(64000 / __builtin_sqrtf(static_cast<float>(padded(size)))),
        scales(static_cast<float*>(memory)),
        couplings(scales + padded(size)),
        tiles(reinterpret_cast<std::int16_t*>(couplings + padded(size) * kTile)),
        factor(tiles + padded(size) * padded(size)) {}

  // The row's part of its first tile.
  std::int16_t* row(std::size_t index) const { return tiles + (index / kTile * padded(size) + index % kTile) * kTile; }

  std::uint32_t size;
  // Of a row of U in integers. By Cauchy and Schwarz, a sum of products then stays below 2^31.
  float factor_length;
  float* scales;     // Turn a row's sums of integer products into its gradient.
  float* couplings;  // Each row's part of its diagonal tile, as floats.
  std::int16_t* tiles;
  std::int16_t* factor;  // In the order that the kernel likes.
};

}  // namespace bitflock::detail
