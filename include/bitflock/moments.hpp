#pragma once

#include <cstddef>
#include <cstdint>

#include "bitflock/accumulator.hpp"
#include "bitflock/arena.hpp"
#include "bitflock/detail/conditioning.hpp"
#include "bitflock/detail/frame_layout.hpp"
#include "bitflock/detail/moment_channel.hpp"
#include "bitflock/detail/stream_layout.hpp"
#include "bitflock/detail/timeline.hpp"

namespace bitflock {

class CountAccumulator;
namespace detail {
struct Past;
}

// The largest magnitude that a value may have.
inline constexpr float kMaxValue = 1e30F;

// Means and co-moments of real channels, or of binary channels with missing values, in single precision. A missing
// value counts as its channel's mean, and so does a wild one: see docs/streams.md. Memory is about 4 p^2 + (276 + 4
// batch) p bytes for p channels. With StreamSettings::frames it takes int16 frames and nothing else, in 2 batch p.
class MomentAccumulator final : public Accumulator {
 public:
  struct Workspace {
    float* products = nullptr;          // A triangle of sums of products of deviations.
    std::uint32_t* overlaps = nullptr;  // A triangle of the weight with which both channels were present.
    detail::MomentChannel* channels = nullptr;
    detail::Trend* trends = nullptr;
    detail::Outliers* outliers = nullptr;
    detail::Extent* extents = nullptr;
    detail::FrameWorkspace frames;  // Its tile shares the memory of `values`.
    detail::ValuePlane values;      // With frames, one panel that serves each in turn.
    detail::BitPlane bits;          // Shares the memory of `values`.
    detail::BitPlane present;
    std::uint8_t* young = nullptr;  // A bit for each channel whose origin may still change.
    float* terms = nullptr;         // Rows of one number per channel, for the kernels.
    float* tile_products = nullptr;
    std::uint32_t* tile_counts = nullptr;
  };

  static constexpr bool valid(const StreamSettings& settings) {
    return detail::within_limits(settings) && settings.detrend != 1;
  }

  // For valid settings.
  static constexpr Workspace carve(Arena& arena, const StreamSettings& settings) {
    const std::uint32_t padded = detail::round_up(settings.channels, detail::kLanes);
    const std::uint32_t pairs = detail::triangle_size(settings.channels) + detail::kLanes;
    const std::uint32_t batch = batch_of(settings);
    Workspace workspace;
    workspace.products = arena.take<float>(pairs);
    workspace.overlaps = arena.take<std::uint32_t>(pairs);
    workspace.channels = arena.take<detail::MomentChannel>(settings.channels);
    workspace.trends = arena.take<detail::Trend>(settings.detrend != 0 ? settings.channels : 0);
    workspace.outliers = arena.take<detail::Outliers>(settings.channels);
    workspace.extents = arena.take<detail::Extent>(settings.channels);
    if (settings.frames) {
      workspace.frames = detail::FrameWorkspace::carve(arena, padded, batch);
      static_assert(detail::kTileRows <= detail::kLanes);
      workspace.frames.tile = Arena(arena).take<std::int32_t>(batch * detail::kTileRows);
      workspace.values = {arena.take<float>(batch * detail::kLanes), 0};
    } else {
      Arena shared = arena;
      workspace.bits = detail::BitPlane::carve(shared, settings.channels, kBitsPerValue * batch);
      workspace.values = {arena.take<float>(std::uint64_t{batch + 1} * padded), (batch + 1) * detail::kLanes};
      arena.cover(shared);
    }
    workspace.present =
        detail::BitPlane::carve(arena, settings.channels, settings.frames ? batch : kBitsPerValue * batch);
    workspace.young = arena.take<std::uint8_t>(sample_bytes(settings.channels));
    workspace.terms = arena.take<float>(kTerms * padded);
    workspace.tile_products = arena.take<float>(detail::kTileRows * padded);
    workspace.tile_counts = arena.take<std::uint32_t>(4 * (detail::kTileRows * padded + detail::kLanes));
    return workspace;
  }

  // Starts an empty stream in a workspace carved for the same settings, which must outlive it. Fails with bad_config or
  // buffer_too_small. The last two let a test force kernels; null takes the fastest that this processor runs. A frame
  // kernel must be no wider than the other.
  Status init(const StreamSettings& settings, const Workspace& workspace, const kernels::MomentKernel* kernel = nullptr,
              const kernels::FrameKernel* frame_kernel = nullptr);
  // Forgets every sample.
  void clear();

  // Bits read as -1 and +1. A batch holds bits or values, so a change from one to the other takes in the batch.
  Status push_bits(const std::uint8_t* samples, std::size_t count, const std::uint8_t* present = nullptr) override;
  // Adds `count` rows of one value per channel. `present` is null, or packed like samples of bits with 0 for a missing
  // value, which may then hold anything. NaN, or a magnitude above kMaxValue, refuses the whole call with not_finite.
  Status push_values(const float* samples, std::size_t count, const std::uint8_t* present = nullptr,
                     Fault* fault = nullptr);
  // The same, for readings whose changes are too small for a float to hold beside their level.
  Status push_values(const double* samples, std::size_t count, const std::uint8_t* present = nullptr,
                     Fault* fault = nullptr);
  // Adds `count` frames of one value per channel, and sums them in integers. `present` is as above. This call needs
  // StreamSettings::frames, and the three above need it off; otherwise they are refused with wrong_input.
  Status push_frames(const std::int16_t* frames, std::size_t count, const std::uint8_t* present = nullptr);

  // Appends the stream that `counts` has seen, reading its bits as `low` and `high`; both accumulators are flushed.
  // Refuses another number of channels (snapshot_other_size), another half-life or any detrending
  // (snapshot_other_settings), and levels that push_values() would refuse (not_finite).
  Status absorb(CountAccumulator& counts, float low = -1, float high = 1);

  bool flush(Budget& budget) override;
  // With detrending, it describes what is left after the moving mean. A variance beyond a float's range saturates.
  ChannelSummary summary(std::uint32_t channel) const override;

  Retention retention() const override { return timeline_.retention(); }

  // As in CountAccumulator.
  std::uint32_t weight() const { return timeline_.tallies[detail::kTotal]; }
  std::uint32_t halvings() const { return timeline_.halvings; }
  // The weight of the samples in which both channels were present, as of the last flush. They may be one channel.
  std::uint32_t overlap(std::uint32_t first, std::uint32_t second) const;
  // The moving mean that detrending takes off a channel, as of the last flush; 0 without detrending.
  float trend(std::uint32_t channel) const { return settings_.detrend != 0 ? workspace_.trends[channel].level : 0; }
  // The values of one channel, or of all, that were set aside as wild, as of the last flush.
  std::uint32_t wild_values(std::uint32_t channel) const { return workspace_.outliers[channel].wild; }
  std::uint64_t wild_values() const;

 private:
  friend class MomentCorrelation;
  friend class MomentFrames;
  friend class MomentMerge;
  friend class MomentSnapshot;

  static constexpr std::uint32_t kBitsPerValue = target::kSmallMemory ? 4 : 8;  // A batch of bits is this much longer.
  static constexpr std::uint32_t kTerms = 7;

  static constexpr std::uint32_t batch_of(const StreamSettings& settings) {
    if (settings.batch != 0) return detail::round_up(settings.batch, 32);
    return settings.frames ? target::kFrameBatch : target::kValueBatch;
  }

  Status check_kind(bool frames) const {
    return kernel_ == nullptr ? Status::not_initialised : frames == settings_.frames ? Status::ok : Status::wrong_input;
  }

  template <class Real>
  Status push_real(const Real* samples, std::size_t count, const std::uint8_t* present, Fault* fault);
  template <class Value>
  void find_origins(std::uint32_t count, const std::uint8_t* present, Value value_at);
  template <class Value>
  void stage(std::uint32_t count, const std::uint8_t* present, Value value_at);
  std::uint32_t make_room(bool bits, std::size_t count);
  void commit(std::uint32_t count, const std::uint8_t* present);
  void assume_present(std::uint32_t first, std::uint32_t end);
  void open_batch();
  void append(const CountAccumulator& counts, float low, float high);

  kernels::Terms terms() const;
  std::uint32_t padded() const { return detail::round_up(settings_.channels, detail::kLanes); }
  std::uint32_t lanes_from(std::uint32_t first) const;
  std::uint32_t* tile_counts(std::uint32_t kind) const;
  bool is_young(std::uint32_t index) const;
  detail::Past past_of(std::uint32_t index, float origin) const;
  void make_way_for(std::uint32_t index, const detail::Extent& extent);
  void forget(std::uint32_t index);
  void note_gaps(std::uint32_t index);
  // These two return whether they have changed any of the channel's values.
  bool screen_channel(std::uint32_t index, Budget& budget);
  bool condition(std::uint32_t index, Budget& budget);
  // These four are for the channels from `first` that a kernel takes at once. The middle two return likewise.
  void survey_values(std::uint32_t first, Budget& budget);
  bool screen_values(std::uint32_t first, Budget& budget);
  bool condition_values(std::uint32_t first, Budget& budget);
  void take_values(std::uint32_t first);
  void take_bits(std::uint32_t first);
  void count_differences(std::uint32_t kind, std::uint32_t first, std::uint32_t end);
  void multiply_tile(std::uint32_t first, std::uint32_t end, Budget& budget);
  void fold_row(std::uint32_t row);
  void halve_row(std::uint32_t row);

  const kernels::MomentKernel* kernel_ = nullptr;
  const kernels::CountKernel* count_kernel_ = nullptr;
  const kernels::FrameKernel* frame_kernel_ = nullptr;
  const detail::FrameSteps* frame_steps_ = nullptr;  // Null until frames are pushed.
  Workspace workspace_;
  std::uint32_t pending_ = 0;
  std::uint32_t cursor_ = 0;
  std::uint32_t inner_ = 0;
  std::uint32_t young_ = 0;  // Bits set in Workspace::young.
  float dither_ = 0;         // Of the batch being taken in: see kernels::dithered().
  std::uint8_t kind_ = 0;    // Of the differences being counted.
  bool bits_ = false;        // The batch holds bits, not values.
  bool gaps_ = false;        // The batch has a plane of presence.
  ResumePoint resume_ = 0;
  detail::WildValue wild_;  // The latest in the batch.
  detail::Timeline timeline_;
};

}  // namespace bitflock
