#pragma once

#include <cstddef>
#include <cstdint>

#include "bitflock/detail/frame_layout.hpp"
#include "kernels/exponent.hpp"
#include "support/strict_float.hpp"

// The ARM kernels read a pair of values as a little-endian word.
#if defined(__ARM_FEATURE_SIMD32) && !defined(__ARM_BIG_ENDIAN)
#define BITFLOCK_DSP_FRAMES 1
#else
#define BITFLOCK_DSP_FRAMES 0
#endif
#if BITFLOCK_DSP_FRAMES && defined(__ARM_FEATURE_MVE)
#define BITFLOCK_HELIUM_FRAMES 1
#else
#define BITFLOCK_HELIUM_FRAMES 0
#endif
#if defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN)
#define BITFLOCK_NEON_FRAMES 1
#else
#define BITFLOCK_NEON_FRAMES 0
#endif

namespace bitflock::kernels {

using detail::FramePlane;
using detail::FrameSurvey;
using detail::kChunkFrames;
using detail::kChunkValues;
using detail::kLanes;

// A channel's values in frames 2 t and 2 t + 1 lie side by side as a pair, since one instruction multiplies both.
// Helium adds across a vector, so it wants a channel's pairs together. The others want a pair from each channel.
inline constexpr std::uint32_t kChunkPairs = kChunkFrames / 2;
#if BITFLOCK_HELIUM_FRAMES
inline constexpr std::uint32_t kPairStride = 2, kLaneStride = kChunkFrames;
#else
inline constexpr std::uint32_t kPairStride = 2 * kLanes, kLaneStride = 2;
#endif

inline std::int16_t* channel_in(FramePlane plane, std::uint32_t channel) {
  return plane.values + std::size_t{channel / kLanes} * plane.stride + channel % kLanes * kLaneStride;
}

// From a channel's first value to the one in `frame`.
constexpr std::uint32_t place_of(std::uint32_t frame) {
  if (kChunkPairs * kPairStride == kChunkValues) return frame / 2 * kPairStride + frame % 2;
  return frame / kChunkFrames * kChunkValues + frame % kChunkFrames;
}

// The most fractional bits that leave a difference of two values within 31 bits.
inline constexpr std::uint32_t kFractionBits = 14;

// For each of a kernel's channels, a deviation is (value << kFractionBits >> shift) - base.
struct Rounding {
  std::int32_t bases[kLanes];
  std::int32_t shifts[kLanes];
  std::int32_t peak_bits[kLanes];  // No deviation's magnitude needs more.
};

// Sums over each of a kernel's channels.
struct FrameSums {
  // Of the deviations to the powers 2, 3 and 4. In the last two, each square is first shifted right by `peak_bits`.
  std::int32_t powers[3][kLanes];
  std::int32_t lagged[2][kLanes];  // Of the products of deviations 1 and kFarLag frames apart.
};

// The inner loops for a batch of frames, for one instruction set. All give the same integers.
//
// They add in 32 bits. That cannot wrap, because each channel's squared deviations are made to sum to less than 2^30,
// and by Cauchy and Schwarz no sum of products is then larger.
struct FrameKernel {
  const char* name;
  std::uint32_t width;  // Channels that survey(), deviate() and sum_powers() take at once.

  // Copies one or more interleaved frames into the plane, as frames `first` onwards.
  void (*stage)(const std::int16_t* frames, std::uint32_t count, std::uint32_t channels, FramePlane plane,
                std::uint32_t first);
  void (*survey)(const std::int16_t* values, std::uint32_t chunks, FrameSurvey* surveys);
  void (*deviate)(std::int16_t* values, std::uint32_t chunks, const Rounding& rounding);
  // The chunk after the last must hold zeros.
  void (*sum_powers)(const std::int16_t* values, std::uint32_t chunks, const Rounding& rounding, FrameSums& sums);
  // As MomentKernel::products. A tile's columns must be asked for in order, from 0.
  void (*products)(const detail::FrameWorkspace& frames, std::uint32_t chunks, std::uint32_t row,
                   std::uint32_t first_column, std::uint32_t end_column, std::int32_t* out, std::uint32_t stride);
  // Turns one row of those, over `count` frames, into what MomentKernel::fold takes.
  void (*scale_row)(const std::int32_t* products, const detail::FrameWorkspace& frames, std::uint32_t count,
                    std::uint32_t row, float* out);
};

// The fastest that takes at most `width` channels at once.
const FrameKernel& fastest_frame_kernel(std::uint32_t width);
// Every kernel that this processor runs, from the plain reference at index 0 to the fastest; null past the end.
const FrameKernel* frame_kernel(std::uint32_t index);

// Each exists only on the targets that can run it.
// NOLINTBEGIN(bugprone-dynamic-static-initializers): they are constants.
extern const FrameKernel kPlainFrames, kDspFrames, kHeliumFrames, kNeonFrames, kAvx2Frames, kVnniFrames;
// NOLINTEND(bugprone-dynamic-static-initializers)

}  // namespace bitflock::kernels
