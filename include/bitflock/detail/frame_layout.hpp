#pragma once

#include <cstddef>
#include <cstdint>

#include "bitflock/detail/stream_layout.hpp"

// What a MomentAccumulator needs for a batch of int16 frames.

namespace bitflock::kernels {
struct FrameKernel;
}

namespace bitflock::detail {

struct FrameSteps;

// The kernels take this many frames at a time, so that a chunk's partner at the far lag is the next chunk.
inline constexpr std::uint32_t kChunkFrames = kFarLag;
inline constexpr std::uint32_t kChunkValues = kChunkFrames * kLanes;

// Each panel of kLanes channels is a row of chunks, with one to spare. kernels/frame_kernel.hpp orders a chunk.
struct FramePlane {
  std::int16_t* values = nullptr;
  std::uint32_t stride = 0;  // From one panel to the next.
};

// What a batch holds of one channel, exactly.
struct FrameSurvey {
  std::uint64_t squares;
  std::int32_t sum;
  std::int16_t lowest, highest;
};

struct FrameWorkspace {
  FramePlane plane;  // In the course of a flush, each value gives way to its deviation.
  FrameSurvey* surveys = nullptr;
  // In a MomentChannel's terms, a channel's deviation is what the plane holds times its unit, plus its offset.
  float* units = nullptr;
  float* offsets = nullptr;
  std::int32_t* tile = nullptr;  // Room for kTileRows channels as words, while their products are summed.

  static constexpr FrameWorkspace carve(Arena& arena, std::uint32_t padded, std::uint32_t batch) {
    const std::uint32_t frames = batch + kChunkFrames;
    return {{arena.take<std::int16_t>(std::uint64_t{frames} * padded), frames * kLanes},
            arena.take<FrameSurvey>(padded),
            arena.take<float>(padded),
            arena.take<float>(padded),
            nullptr};
  }
};

}  // namespace bitflock::detail
