// How a MomentAccumulator takes int16 frames. A channel passes through floats only in a batch in which it needs
// screening, has gaps or is detrended. The products of every pair are summed in integers.

#include "accumulate/moments_frames.hpp"

#include <algorithm>

#include "accumulate/frame_channel.hpp"
#include "accumulate/moment_channel.hpp"
#include "condition/wild.hpp"
#include "support/scalar.hpp"

namespace bitflock {

using detail::FrameColumn;
using detail::kLanes;
using detail::kTileRows;
using detail::MomentChannel;

class MomentFrames {
 public:
  static bool screen(MomentAccumulator& moments, Budget& budget) {
    const MomentFrames frames(moments);
    frames.survey(budget);
    if (!frames.tame()) return frames.lay_out(budget);
    for (std::uint32_t index = frames.first_; index < frames.end_; ++index) {
      detail::fade(moments.workspace_.outliers[index], moments.pending_);
    }
    return true;
  }

  static bool take(MomentAccumulator& moments, Budget& budget) {
    const MomentFrames frames(moments);
    if (moments.settings_.detrend != 0 || frames.lack_values(budget) || frames.hold_wild_value(budget)) {
      return frames.lay_out(budget);
    }
    for (std::uint32_t first = frames.first_; first < frames.end_; first += frames.kernel().width) frames.take(first);
    frames.spend(budget, kChannelCost, kTakeCost);
    return true;
  }

  static void round(MomentAccumulator& moments, Budget& budget) {
    const MomentFrames frames(moments);
    for (std::uint32_t index = frames.first_; index < frames.end_; ++index) {
      frames.keep(index, round_deviations(moments.workspace_.values.channel(index), frames.column(index)));
      frames.column(index).pad();
    }
    frames.spend(budget, 0, kFloatCost);
  }

  static void multiply(MomentAccumulator& moments, std::uint32_t first, std::uint32_t end, Budget& budget) {
    const MomentFrames frames(moments);
    frames.kernel().products(frames.memory(), frames.column(0).chunks(), moments.cursor_, first, end, frames.tile(),
                             moments.padded());
    budget.spend(kTileRows * (end - first) * (moments.pending_ + kChunkCost));
  }

  static void scale_row(MomentAccumulator& moments, std::uint32_t row, float* products) {
    const MomentFrames frames(moments);
    frames.kernel().scale_row(frames.tile() + (row - moments.cursor_) * moments.padded(), frames.memory(),
                              moments.pending_, row, products);
  }

 private:
  // Approximate Cortex-M4F instructions, for budgets: for a channel or a pair, and then for each value.
  static constexpr std::uint32_t kSurveyChannelCost = 200, kChannelCost = 1200, kChunkCost = 16;
  static constexpr std::uint32_t kScanCost = 6, kTakeCost = 12, kFloatCost = 24;

  explicit MomentFrames(MomentAccumulator& moments)
      : moments_(moments),
        first_(moments.cursor_),
        end_(std::min(first_ + moments.kernel_->width, moments.settings_.channels)) {}

  const kernels::FrameKernel& kernel() const { return *moments_.frame_kernel_; }
  const detail::FrameWorkspace& memory() const { return moments_.workspace_.frames; }
  FrameColumn column(std::uint32_t index) const {
    return {kernels::channel_in(memory().plane, index), moments_.pending_};
  }
  float& origin(std::uint32_t index) const { return moments_.workspace_.terms[index]; }
  // Gaps are counted in the last of the four tiles.
  std::int32_t* tile() const { return reinterpret_cast<std::int32_t*>(moments_.tile_counts(0)); }

  bool is_present(std::uint32_t index, std::uint32_t frame) const {
    return !moments_.gaps_ || (moments_.workspace_.present.group(index / 32)[frame] >> index % 32 & 1) != 0;
  }
  void keep(std::uint32_t index, const detail::FrameTerms& terms) const {
    memory().units[index] = terms.unit;
    memory().offsets[index] = terms.offset;
  }
  void spend(Budget& budget, std::uint32_t per_channel, std::uint32_t per_value) const {
    budget.spend((end_ - first_) * (per_channel + per_value * moments_.pending_));
  }

  // Missing values are surveyed too. At worst they make a channel look less tame than it is.
  void survey(Budget& budget) const {
    for (std::uint32_t first = first_; first < end_; first += kernel().width) {
      kernel().survey(column(first).values, moments_.pending_ / detail::kChunkFrames, memory().surveys + first);
    }
    for (std::uint32_t index = first_; index < end_; ++index) {
      complete_survey(memory().surveys[index], column(index));
      // A new channel takes its latest value for an origin, since the first is the likeliest to be wild.
      if (moments_.young_ == 0) continue;
      for (std::uint32_t frame = moments_.pending_; origin(index) == detail::kNoOrigin && frame-- > 0;) {
        if (is_present(index, frame)) origin(index) = column(index)[frame];
      }
    }
    spend(budget, kSurveyChannelCost, kScanCost);
  }

  bool tame() const {
    for (std::uint32_t index = first_; index < end_ && !moments_.settings_.keep_wild; ++index) {
      const detail::FrameSurvey& survey = memory().surveys[index];
      if (!plainly_tame(moments_.past_of(index, 0), survey.lowest, survey.highest)) return false;
    }
    return true;
  }

  bool lack_values(Budget& budget) const {
    if (!moments_.gaps_) return false;
    const std::uint32_t* const present = moments_.workspace_.present.group(first_ / 32);
    std::uint32_t always = ~0U;
    for (std::uint32_t frame = 0; frame < moments_.pending_; ++frame) always &= present[frame];
    budget.spend(kScanCost * moments_.pending_);
    return (~always >> first_ % 32 & ((1U << (end_ - first_)) - 1)) != 0;
  }

  // Whether screen_for() could find anything.
  bool hold_wild_value(Budget& budget) const {
    if (!moments_.wild_.found) return false;
    const std::int32_t wild = detail::nearest(moments_.wild_.reading);
    spend(budget, 0, kScanCost);
    for (std::uint32_t index = first_; index < end_; ++index) {
      const FrameColumn values = column(index);
      for (std::uint32_t frame = 0; frame < values.count; ++frame) {
        if (values[frame] == wild) return true;
      }
    }
    return false;
  }

  // Writes the channels as MomentKernel::stage() would. Returns false, which the steps pass on.
  bool lay_out(Budget& budget) const {
    for (std::uint32_t index = first_; index < end_; ++index) {
      const FrameColumn values = column(index);
      const detail::Readings readings{moments_.workspace_.values.channel(index), values.count, origin(index)};
      for (std::uint32_t frame = 0; frame < values.count; ++frame) {
        readings[frame] =
            is_present(index, frame) ? static_cast<float>(values[frame]) - readings.origin : detail::missing_value();
      }
    }
    spend(budget, 0, kFloatCost);
    return false;
  }

  // The counterpart of take_values(), for the channels from `first` that the frame kernel takes at once.
  [[gnu::always_inline]] void take(std::uint32_t first) const {
    const std::uint32_t lanes = std::min(kernel().width, end_ - first);
    const FrameColumn values = column(first);
    kernels::Rounding rounding;
    std::int32_t residues[kLanes];
    for (std::uint32_t lane = 0; lane == 0 || lane < kernel().width; ++lane) {
      detail::FrameScale scale{};
      if (lane < lanes) {
        make_way_for(first + lane, values.beside(lane));
        scale = detail::FrameScale::of(memory().surveys[first + lane], values.count);
      }
      rounding.bases[lane] = scale.base;
      rounding.shifts[lane] = scale.shift;
      rounding.peak_bits[lane] = scale.peak_bits;
      residues[lane] = scale.residue;
    }
    kernel().deviate(values.values, values.chunks(), rounding);
    for (std::uint32_t lane = 0; lane < lanes; ++lane) values.beside(lane).pad();
    kernels::FrameSums sums;
    kernel().sum_powers(values.values, values.chunks(), rounding, sums);
    for (std::uint32_t lane = 0, index = first; lane < lanes; ++lane, ++index) {
      MomentChannel& channel = moments_.workspace_.channels[index];
      const detail::FrameScale scale = {rounding.bases[lane], rounding.shifts[lane], rounding.peak_bits[lane],
                                        residues[lane]};
      detail::BatchSums batch;
      keep(index, describe_deviations(values.beside(lane), scale, sums, lane, moments_.workspace_.extents[index],
                                      channel, batch));
      add_batch(channel, batch, moments_.timeline_.weight, moments_.dither_);
      // An origin within the reach of the deviations costs no precision.
      if (__builtin_fabsf(channel.offset) * channel.scale > 1) settle_origin(channel);
    }
  }

  // What must be done while the plane still holds the values. Out of line, to keep its frame apart from the others.
  [[gnu::noinline]] void make_way_for(std::uint32_t index, const FrameColumn& values) const {
    MomentChannel& channel = moments_.workspace_.channels[index];
    // A whole number for an origin comes off in integers.
    const std::int32_t level = detail::nearest(clamped(origin(index), INT16_MIN, INT16_MAX));
    detail::move_origin(channel, static_cast<float>(level));
    detail::Extent& extent = moments_.workspace_.extents[index];
    extent = extent_of(memory().surveys[index], values.count, level);
    moments_.make_way_for(index, extent);

    detail::BatchEnds ends;
    float* const latest = ends.last + std::min(values.count, kFarLag) - 1;
    values.each_end([&](std::uint32_t from_end, std::int16_t early, std::int16_t late) {
      ends.first[from_end] = static_cast<float>(early - level);
      *(latest - from_end) = static_cast<float>(late - level);
    });
    join(channel, ends, values.count, moments_.timeline_.weight);
  }

  MomentAccumulator& moments_;
  std::uint32_t first_, end_;  // The channels at the cursor.
};

Status MomentAccumulator::push_frames(const std::int16_t* frames, std::size_t count, const std::uint8_t* present) {
  static constexpr detail::FrameSteps kSteps = {MomentFrames::screen, MomentFrames::take, MomentFrames::round,
                                                MomentFrames::multiply, MomentFrames::scale_row};
  if (const Status status = check_kind(true); status != Status::ok) return status;
  if (frame_steps_ == nullptr) {
    frame_steps_ = &kSteps;
    if (frame_kernel_ == nullptr) frame_kernel_ = &kernels::fastest_frame_kernel(kernel_->width);
    // The kernels work on whole panels, and must meet nothing stray past the last channel.
    std::fill_n(workspace_.frames.plane.values, std::size_t{padded() / kLanes} * workspace_.frames.plane.stride, 0);
    std::fill_n(workspace_.frames.units, padded(), 0.0F);
    std::fill_n(workspace_.frames.offsets, padded(), 0.0F);
  }
  while (count != 0) {
    const std::uint32_t run = make_room(false, count);
    frame_kernel_->stage(frames, run, settings_.channels, workspace_.frames.plane, pending_);
    commit(run, present);
    frames += std::size_t{run} * settings_.channels;
    if (present != nullptr) present += run * sample_bytes(settings_.channels);
    count -= run;
  }
  return Status::ok;
}

}  // namespace bitflock
