#pragma once

#include <algorithm>
#include <cstdint>

#include "accumulate/moment_channel.hpp"
#include "kernels/frame_kernel.hpp"

// The arithmetic on one channel of a batch of frames. Its values become 16-bit deviations from the batch's mean, with
// the binary point placed so that their squares sum to just under 2^30. For a quiet channel that adds fractional bits.
// A loud one loses a few that lie far below its noise: see docs/streams.md.

namespace bitflock::detail {

inline std::int32_t nearest(float value) { return static_cast<std::int32_t>(value + __builtin_copysignf(0.5F, value)); }

// One channel of a FramePlane.
struct FrameColumn {
  std::int16_t* values;
  std::uint32_t count;

  std::int16_t& operator[](std::uint32_t frame) const { return values[kernels::place_of(frame)]; }

  // Another channel of the same panel.
  FrameColumn beside(std::uint32_t lanes) const { return {values + lanes * kernels::kLaneStride, count}; }
  std::uint32_t chunks() const { return (count + kChunkFrames - 1) / kChunkFrames; }
  // Zeros the rest of the last chunk, and the one after it.
  void pad() const {
    for (std::uint32_t frame = count; frame % kChunkFrames != 0; ++frame) (*this)[frame] = 0;
    std::int16_t* const spare = values + chunks() * kChunkValues;
#pragma GCC unroll 8
    for (std::uint32_t frame = 0; frame < kChunkFrames; ++frame) spare[kernels::place_of(frame)] = 0;
  }

  // Calls visit(index, early, late) with the values that many frames from each end, up to kFarLag of them.
  template <class Visit>
  void each_end(Visit visit) const {
    if (count % kChunkFrames != 0) {
      for (std::uint32_t index = 0; index < kFarLag && index < count; ++index) {
        visit(index, (*this)[index], (*this)[count - 1 - index]);
      }
      return;
    }
    // Nearly every batch ends with a whole chunk, in which the places are constants.
    const std::int16_t* const last = values + (chunks() - 1) * kChunkValues;
#pragma GCC unroll 8
    for (std::uint32_t index = 0; index < kFarLag; ++index) {
      visit(index, (*this)[index], last[kernels::place_of(kFarLag - 1 - index)]);
    }
  }
};

// Adds the frames past the last whole chunk, which the kernels leave out.
inline void complete_survey(FrameSurvey& survey, const FrameColumn& column) {
  for (std::uint32_t frame = column.count / kChunkFrames * kChunkFrames; frame < column.count; ++frame) {
    const std::int16_t value = column[frame];
    survey = {survey.squares + static_cast<std::uint32_t>(value * value), survey.sum + value,
              std::min(survey.lowest, value), std::max(survey.highest, value)};
  }
}

// How a channel's values become deviations. The first three are as in kernels::Rounding.
struct FrameScale {
  std::int32_t base;
  std::int32_t shift;
  std::int32_t peak_bits;
  std::int32_t residue;  // About what the deviations sum to, since the base is not quite the mean.

  static FrameScale of(const FrameSurvey& survey, std::uint32_t count);
};

// What is needed to fold a channel's products: see FrameWorkspace.
struct FrameTerms {
  float unit, offset;
};

// As MomentKernel::survey() would find it for the same values less `origin`.
Extent extent_of(const FrameSurvey& survey, std::uint32_t count, std::int32_t origin);

// After make_way(), fills `batch` as MomentKernel::deviate() would. `column` holds the deviations, whose sums are in
// `lane` of `sums`.
FrameTerms describe_deviations(const FrameColumn& column, const FrameScale& scale, const kernels::FrameSums& sums,
                               std::uint32_t lane, const Extent& extent, const MomentChannel& channel,
                               BatchSums& batch);

// Fills `column` from deviations that were made as floats, and lie kLanes apart.
FrameTerms round_deviations(const float* deviations, const FrameColumn& column);

}  // namespace bitflock::detail
