// How a MomentAccumulator takes in a batch. moments_push.cpp fills it.

#include "bitflock/moments.hpp"

#include <algorithm>

#include "accumulate/batch.hpp"
#include "accumulate/history.hpp"
#include "accumulate/moment_channel.hpp"
#include "accumulate/moments_frames.hpp"
#include "bitflock/random.hpp"
#include "support/resumable.hpp"
#include "support/scalar.hpp"

namespace bitflock {

using detail::kLanes;
using detail::kNoOrigin;
using detail::kTileRows;
using detail::kTotal;
using detail::MomentChannel;
using detail::triangle_size;
using detail::words_of;

namespace {

constexpr std::uint32_t kProductColumns = target::kSmallMemory ? 12 : 1536;  // In one slice.
constexpr std::uint32_t kChannelCost = 700;

// Which planes a kind of differences compares: a bit for the row's, and one for the column's. Set means presence.
constexpr std::uint8_t kRowPresence = 2, kColumnPresence = 1, kBothPresence = 3;

template <class Value>
void join(MomentChannel& channel, std::uint32_t count, std::uint32_t weight, Value value_at) {
  detail::BatchEnds ends{};
  const std::uint32_t kept = std::min(count, kFarLag);
  for (std::uint32_t index = 0; index < kept; ++index) {
    ends.first[index] = value_at(index);
    ends.last[index] = value_at(count - kept + index);
  }
  detail::join(channel, ends, count, weight);
}

detail::BatchSums sums_in(const kernels::Survey& survey, std::uint32_t lane) {
  return {survey.present[lane],
          {survey.pairs[0][lane], survey.pairs[1][lane]},
          {survey.powers[0][lane], survey.powers[1][lane], survey.powers[2][lane]},
          {survey.changes[0][lane], survey.changes[1][lane]}};
}

// Uniform on (-1, 1).
float dither_at(std::uint64_t samples) {
  return static_cast<float>(Random::mix(static_cast<std::uint32_t>(samples)) >> 9) * 0x1p-22F - (1 - 0x1p-23F);
}

}  // namespace

Status MomentAccumulator::init(const StreamSettings& settings, const Workspace& workspace,
                               const kernels::MomentKernel* kernel, const kernels::FrameKernel* frame_kernel) {
  if (!valid(settings)) return Status::bad_config;
  if (workspace.products == nullptr) return Status::buffer_too_small;
  settings_ = settings;
  settings_.batch = batch_of(settings);
  kernel_ = kernel != nullptr ? kernel : &kernels::fastest_moment_kernel();
  count_kernel_ = &kernels::fastest_count_kernel();
  frame_kernel_ = frame_kernel;
  frame_steps_ = nullptr;
  workspace_ = workspace;
  clear();
  return Status::ok;
}

void MomentAccumulator::clear() {
  if (kernel_ == nullptr) return;
  const std::uint32_t channels = settings_.channels;
  std::fill_n(workspace_.products, triangle_size(channels) + kLanes, 0.0F);
  std::fill_n(workspace_.overlaps, triangle_size(channels) + kLanes, 0);
  std::fill_n(workspace_.terms, kTerms * padded(), 0.0F);
  std::for_each(workspace_.channels, workspace_.channels + channels, detail::reset);
  if (settings_.detrend != 0) std::fill_n(workspace_.trends, channels, detail::Trend{});
  std::fill_n(workspace_.outliers, channels, detail::Outliers{});
  timeline_.start(settings_.half_life);
  samples_ = 0;
  resume_ = 0;
  ++revision_;
  open_batch();
}

void MomentAccumulator::open_batch() {
  pending_ = 0;
  gaps_ = false;
  wild_ = {};
  // Room that holds for either kind of sample. make_room() widens it for bits.
  room_ = std::min({settings_.batch, timeline_.weight_room(), timeline_.segment_left});
  young_ = 0;
  std::fill_n(workspace_.young, sample_bytes(settings_.channels), 0);
  for (std::uint32_t index = 0; index < settings_.channels; ++index) {
    const MomentChannel& channel = workspace_.channels[index];
    const bool detrends = settings_.detrend != 0;
    const bool has_origin = detrends ? workspace_.trends[index].samples != 0 : channel.tallies[kTotal] != 0;
    workspace_.terms[index] = !has_origin ? kNoOrigin : detrends ? workspace_.trends[index].level : channel.origin;
    if (has_origin && !is_young(index)) continue;
    workspace_.young[index / 8] |= static_cast<std::uint8_t>(1U << index % 8);
    ++young_;
  }
}

kernels::Terms MomentAccumulator::terms() const {
  const auto row = [&](std::uint32_t index) { return workspace_.terms + index * padded(); };
  return {row(0), row(1), row(2), row(3), row(4), row(5), row(6)};
}

std::uint32_t MomentAccumulator::lanes_from(std::uint32_t first) const {
  return std::min(kernel_->width, settings_.channels - first);
}

std::uint32_t* MomentAccumulator::tile_counts(std::uint32_t kind) const {
  return workspace_.tile_counts + kind * (kTileRows * padded() + kLanes);
}

// Moves a channel's mean and scale, and notes how its products must follow.
void MomentAccumulator::make_way_for(std::uint32_t index, const detail::Extent& extent) {
  const detail::Move move = make_way(workspace_.channels[index], extent, timeline_.weight);
  const kernels::Terms term = terms();
  term.factor[index] = move.factor;
  term.shift[index] = move.shift;
  term.present[index] = static_cast<float>(extent.present);
}

// Out of line, so that its frame is not on the stack while channels are conditioned.
[[gnu::noinline]] void MomentAccumulator::take_values(std::uint32_t first) {
  const std::uint32_t lanes = lanes_from(first);
  const std::uint32_t weight = timeline_.weight;
  float* const values = workspace_.values.channel(first);
  kernels::Survey survey;
  float offsets[kLanes] = {}, scales[kLanes] = {};
  for (std::uint32_t lane = 0; lane < lanes; ++lane) {
    MomentChannel& channel = workspace_.channels[first + lane];
    const detail::Extent& extent = workspace_.extents[first + lane];
    survey.present[lane] = extent.present;
    make_way_for(first + lane, extent);
    offsets[lane] = channel.offset;
    scales[lane] = channel.scale;
    join(channel, pending_, weight, [&](std::uint32_t sample) { return values[sample * kLanes + lane]; });
  }
  kernel_->deviate(values, pending_, gaps_, offsets, scales, survey);
  for (std::uint32_t lane = 0; lane < lanes; ++lane) {
    add_batch(workspace_.channels[first + lane], sums_in(survey, lane), weight, dither_);
    settle_origin(workspace_.channels[first + lane]);
  }
}

void MomentAccumulator::take_bits(std::uint32_t first) {
  const std::uint32_t lanes = lanes_from(first), weight = timeline_.weight;
  const kernels::Terms term = terms();
  std::uint32_t* const bits = workspace_.bits.channel(first);
  const std::uint32_t* const present = workspace_.present.channel(first);
  kernels::Survey survey;
  kernel_->survey_bits(bits, present, words_of(pending_), survey);
  for (std::uint32_t lane = 0; lane < lanes; ++lane) {
    const std::uint32_t index = first + lane;
    MomentChannel& channel = workspace_.channels[index];
    if (channel.tallies[kTotal] == 0) channel.origin = 0;
    const float ones = survey.sum[lane], zeros = static_cast<float>(survey.present[lane]) - ones;
    const float zero = -1 - channel.origin, one = 1 - channel.origin;
    make_way_for(index,
                 {zeros != 0 ? zero : one, ones != 0 ? one : zero, zeros * zero + ones * one, survey.present[lane]});

    // A value that does not occur has had no say in the scale.
    const float low = zeros != 0 ? (zero - channel.offset) * channel.scale : 0;
    const float high = ones != 0 ? (one - channel.offset) * channel.scale : 0;
    float low_sum = zeros * low, high_sum = ones * high;
    for (auto& power : survey.powers) power[lane] = (low_sum *= low) + (high_sum *= high);
    for (auto& change : survey.changes) change[lane] *= square(high - low);
    term.ones[index] = ones;
    term.low[index] = low;
    term.high[index] = high;
    join(channel, pending_, weight, [&](std::uint32_t sample) {
      const std::uint32_t word = (sample & ~31U) + lane, bit = 1U << sample % 32;
      return (present[word] & bit) == 0 ? detail::missing_value() : (bits[word] & bit) == 0 ? zero : one;
    });
    add_batch(channel, sums_in(survey, lane), weight, dither_);
    settle_origin(channel);
  }
}

// Rows `first` to `end` of the tile at cursor_, packed as in a triangle.
void MomentAccumulator::count_differences(std::uint32_t kind, std::uint32_t first, std::uint32_t end) {
  std::uint32_t* const out = tile_counts(kind) + (triangle_size(first) - triangle_size(cursor_));
  std::fill_n(out, triangle_size(end) - triangle_size(first) + kLanes, 0);
  count_kernel_->add_differences({(kind & kRowPresence) != 0 ? workspace_.present : workspace_.bits,
                                  (kind & kColumnPresence) != 0 ? workspace_.present : workspace_.bits, out, first, end,
                                  words_of(pending_), 1});
}

// Columns `first` to `end` of the tile at cursor_.
void MomentAccumulator::multiply_tile(std::uint32_t first, std::uint32_t end, Budget& budget) {
  if (frame_steps_ != nullptr) return frame_steps_->multiply(*this, first, end, budget);
  kernel_->products(workspace_.values, pending_, cursor_, first, end, workspace_.tile_products, padded());
  budget.spend(2 * kTileRows * std::min(kProductColumns, end + 1 - first) * (pending_ + 2));
}

void MomentAccumulator::fold_row(std::uint32_t row) {
  const std::uint32_t offset = triangle_size(row) - triangle_size(cursor_);
  const kernels::Terms term = terms();
  float* const batch_products = workspace_.tile_products + (row - cursor_) * padded();
  if (bits_) {
    kernel_->bit_products({tile_counts(0) + offset, tile_counts(kColumnPresence) + offset,
                           tile_counts(kRowPresence) + offset, tile_counts(kBothPresence) + offset},
                          term, row, batch_products);
  }
  if (frame_steps_ != nullptr) frame_steps_->scale_row(*this, row, batch_products);
  kernel_->fold({workspace_.products + triangle_size(row), workspace_.overlaps + triangle_size(row), row,
                 batch_products, gaps_ ? tile_counts(kBothPresence) + offset : nullptr, term, pending_,
                 timeline_.weight, dither_});
}

void MomentAccumulator::halve_row(std::uint32_t row) {
  halve(workspace_.channels[row]);
  for (std::uint32_t entry = triangle_size(row); entry < triangle_size(row + 1); ++entry) {
    workspace_.products[entry] /= 2;
    workspace_.overlaps[entry] /= 2;
  }
}

bool MomentAccumulator::flush(Budget& budget) {
  if (pending_ == 0) return true;
  const std::uint32_t channels = settings_.channels, words = words_of(pending_);
  const auto tile_end = [&] { return std::min(cursor_ + kTileRows, channels); };
  BITFLOCK_BEGIN(resume_);
  room_ = 0;
  dither_ = dither_at(samples_);
  ++revision_;
  if (bits_ && !gaps_) assume_present(0, pending_);
  gaps_ = gaps_ || bits_;
  // The kernels work on whole panels, and must meet no stray NaN or subnormal number past the last channel.
  for (std::uint32_t sample = 0; !bits_ && channels % kLanes != 0 && sample < pending_; ++sample) {
    std::fill_n(workspace_.values.channel(channels) + sample * kLanes, padded() - channels, 0.0F);
  }
  budget.spend(20 * pending_);

  // Values come first, since setting one aside makes a gap. All are screened before any is taken in: see screen_for().
  for (cursor_ = 0; !bits_ && cursor_ < channels; cursor_ += kernel_->width) {
    BITFLOCK_PAUSE();
    if (frame_steps_ != nullptr && frame_steps_->screen(*this, budget)) continue;
    BITFLOCK_PAUSE();
    survey_values(cursor_, budget);
    BITFLOCK_PAUSE();
    // Frames are laid out and surveyed anew for the second pass.
    if (screen_values(cursor_, budget) && frame_steps_ == nullptr) survey_values(cursor_, budget);
  }
  for (cursor_ = 0; !bits_ && cursor_ < channels; cursor_ += kernel_->width) {
    BITFLOCK_PAUSE();
    if (frame_steps_ != nullptr) {
      if (frame_steps_->take(*this, budget)) continue;
      BITFLOCK_PAUSE();
      survey_values(cursor_, budget);
      BITFLOCK_PAUSE();
    }
    if (condition_values(cursor_, budget)) {
      BITFLOCK_PAUSE();
      survey_values(cursor_, budget);
    }
    BITFLOCK_PAUSE();
    take_values(cursor_);
    BITFLOCK_SPEND(kernel_->width * (kChannelCost + 40 * pending_));
    if (frame_steps_ != nullptr) frame_steps_->round(*this, budget);
  }
  for (cursor_ = 0; gaps_ && cursor_ < words_of(channels); ++cursor_) {
    BITFLOCK_PAUSE();
    detail::transpose_group(*count_kernel_, workspace_.present.group(cursor_), pending_);
    BITFLOCK_SPEND(detail::kTransposeCost * words);
    if (bits_) detail::transpose_group(*count_kernel_, workspace_.bits.group(cursor_), pending_);
    budget.spend(detail::kTransposeCost * words);
  }
  for (cursor_ = 0; bits_ && cursor_ < channels; cursor_ += kernel_->width) {
    BITFLOCK_PAUSE();
    take_bits(cursor_);
    budget.spend(kernel_->width * (kChannelCost + 100 * words));
  }
  for (cursor_ = 0; gaps_ && cursor_ < words_of(channels); ++cursor_) {
    BITFLOCK_PAUSE();
    count_kernel_->encode(workspace_.present.group(cursor_), words);
    if (bits_) count_kernel_->encode(workspace_.bits.group(cursor_), words);
    budget.spend(200 * words);
  }

  for (cursor_ = 0; cursor_ < channels; cursor_ += kTileRows) {
    for (kind_ = bits_ ? 0 : kBothPresence; gaps_ && kind_ <= kBothPresence; ++kind_) {
      for (inner_ = cursor_; inner_ < tile_end(); inner_ += count_kernel_->tile_rows) {
        BITFLOCK_PAUSE();
        count_differences(kind_, inner_, std::min(inner_ + count_kernel_->tile_rows, tile_end()));
        budget.spend(100 + count_kernel_->tile_rows * inner_ * (detail::pair_cost(words) + 3));
      }
    }
    for (inner_ = 0; !bits_ && inner_ + 1 < tile_end(); inner_ += kProductColumns) {
      BITFLOCK_PAUSE();
      multiply_tile(inner_, std::min(inner_ + kProductColumns, tile_end() - 1), budget);
    }
    for (inner_ = cursor_; inner_ < tile_end(); ++inner_) {
      BITFLOCK_PAUSE();
      fold_row(inner_);
      budget.spend(150 + inner_ * (bits_ ? 75 : 35));
    }
  }

  inner_ = timeline_.advance(pending_);
  for (cursor_ = 0; inner_ != detail::Timeline::kNoMark && cursor_ < channels; ++cursor_) {
    BITFLOCK_SPEND(50);
    MomentChannel& channel = workspace_.channels[cursor_];
    detail::end_segment(channel.tallies + detail::kFirstMark, 1, inner_, channel.tallies[kTotal]);
    detail::end_segment(channel.marks, 1, inner_, 0.0F);
  }
  if (timeline_.end_batch()) {
    for (cursor_ = 0; cursor_ < channels; ++cursor_) {
      BITFLOCK_SPEND(100 + 10 * cursor_);
      halve_row(cursor_);
    }
  }
  open_batch();
  budget.spend(15 * channels);
  BITFLOCK_END;
}

ChannelSummary MomentAccumulator::summary(std::uint32_t channel) const {
  return summarise(workspace_.channels[channel], timeline_);
}

std::uint32_t MomentAccumulator::overlap(std::uint32_t first, std::uint32_t second) const {
  if (first == second) return workspace_.channels[first].tallies[kTotal];
  return workspace_.overlaps[triangle_size(std::max(first, second)) + std::min(first, second)];
}

}  // namespace bitflock
