#include <algorithm>
#include <new>
#include <optional>

#include "accumulate/merge_moments.hpp"
#include "accumulate/moment_channel.hpp"
#include "snapshot/health_section.hpp"
#include "snapshot/restorer.hpp"
#include "snapshot/totals.hpp"
#include "snapshot/tracking.hpp"

namespace bitflock {
namespace {

using detail::at_most;
using detail::kTotal;
using detail::MomentChannel;

// Scaled sums stay far below this, and arithmetic on numbers up to it cannot overflow.
constexpr float kMaxSum = 0x1p48F;
// A detrended value less its mean can be a few times the largest value.
constexpr float kMaxLevel = 8 * kMaxValue;
// A float that counts by ones gets no further.
constexpr float kMaxRecurrence = 0x1p24F;

template <class Codec>
void transfer_channel(Codec& codec, MomentChannel& channel, detail::Trend* trend) {
  const auto each = [&](auto& array) {
    for (auto& number : array) codec.transfer(number);
  };
  codec.transfer(channel.squares);
  each(channel.tallies);
  for (float* number : {&channel.origin, &channel.offset, &channel.scale}) codec.transfer(*number);
  each(channel.powers);
  each(channel.changes);
  each(channel.marks);
  each(channel.recent);
  if (trend == nullptr) return;
  codec.transfer(trend->level);
  codec.transfer(trend->rest);
  codec.transfer(trend->samples);
}

template <class Codec>
void transfer_outliers(Codec& codec, detail::Outliers& outliers) {
  static_assert(sizeof outliers == 4 * detail::outlier_words(1), "a new member needs a place in the format");
  codec.transfer(outliers.last);
  codec.transfer(outliers.recurrence);
  codec.transfer(outliers.wild);
}

bool plausible(const MomentChannel& channel) {
  const auto is_sum = [](float sum) { return at_most(sum, kMaxSum); };
  const auto is_squares = [](float sum) { return at_most(sum, kMaxSum) && sum >= 0; };
  const bool power_of_two = (__builtin_bit_cast(std::uint32_t, channel.scale) & ~kernels::kExponentBits) == 0;
  return at_most(channel.origin, kMaxLevel) && at_most(channel.offset, kMaxLevel) && power_of_two &&
         at_most(channel.scale, 0x1p120F) && channel.scale >= 0x1p-120F && is_squares(channel.powers[0]) &&
         is_sum(channel.powers[1]) && is_squares(channel.powers[2]) &&
         // The variance squared is at most the fourth moment, but for rounding.
         channel.powers[0] * channel.powers[0] <=
             (4 * channel.powers[2] + 1) * (static_cast<float>(channel.tallies[kTotal]) + 1024) &&
         std::all_of(channel.changes, channel.changes + 2, is_squares) &&
         std::all_of(channel.marks, channel.marks + (kSegments - 1), is_sum) &&
         std::all_of(channel.recent, channel.recent + kFarLag,
                     [](float value) { return detail::is_missing(value) || at_most(value, kMaxLevel); });
}

}  // namespace

class MomentSnapshot final : public detail::Restorer {
 public:
  explicit MomentSnapshot(MomentAccumulator& moments) : Restorer(SnapshotKind::moments, moments), moments_(moments) {}

  // Samples that merely wait in the batch stay there, so a refused load changes nothing.
  static void finish_flush(MomentAccumulator& moments) {
    if (moments.resume_ != 0) detail::flush_whole(moments);
  }

  static Status save(const MomentAccumulator& moments, const SnapshotWriter& writer, Attachment attachment,
                     std::uint32_t version) {
    const StreamSettings& settings = moments.settings_;
    if (settings.channels == 0) return Status::not_initialised;
    const MomentAccumulator::Workspace& state = moments.workspace_;
    detail::Encoder encoder(writer);
    encoder.begin(version, SnapshotKind::moments, moments, moments.timeline_, attachment);
    for (std::uint32_t index = 0; index < settings.channels; ++index) {
      transfer_channel(encoder, state.channels[index], settings.detrend != 0 ? state.trends + index : nullptr);
    }
    for (std::uint32_t entry = 0; entry < detail::triangle_size(settings.channels); ++entry) {
      encoder.transfer(state.products[entry]);
      encoder.transfer(state.overlaps[entry]);
    }
    if (version != 1) {
      encoder.begin_section(detail::Section::outliers, detail::outlier_words(settings.channels));
      for (std::uint32_t index = 0; index < settings.channels; ++index)
        transfer_outliers(encoder, state.outliers[index]);
      write_tracking(encoder, moments);
      write_strengths_and_health(encoder, moments);
    }
    return encoder.end();
  }

 private:
  void clear() override { moments_.clear(); }

  // Its scratch is the memory of the tiles, which is free unless a flush is under way.
  bool read_totals(detail::Decoder& decoder, const detail::Timeline& timeline, bool append) override {
    std::optional<MomentMerge> merge;
    if (append) merge.emplace(moments_, timeline, samples());
    const StreamSettings& settings = moments_.settings_;
    std::uint32_t* const weights = moments_.workspace_.tile_counts;
    float* const squares = moments_.workspace_.tile_products;
    // A channel's record lies behind the weights, because a load from flash has no room for it on the stack.
    static_assert(sizeof(MomentChannel) <= sizeof *weights * 3 * detail::kTileRows * detail::kLanes);
    MomentChannel& channel = *new (weights + moments_.padded()) MomentChannel;
    for (std::uint32_t index = 0; index < settings.channels; ++index) {
      detail::Trend trend;
      transfer_channel(decoder, channel, settings.detrend != 0 ? &trend : nullptr);
      if (!plausible(channel) || !detail::plausible(channel.tallies, timeline.tallies) ||
          !detail::plausible(channel.tallies[kTotal], channel.squares, samples()) || trend.samples > settings.detrend ||
          !at_most(trend.level, kMaxLevel) || !at_most(trend.rest, kMaxLevel)) {
        return false;
      }
      weights[index] = channel.tallies[kTotal];
      squares[index] = channel.powers[0];
      if (merge) merge->add_channel(index, channel, trend);
    }
    for (std::uint32_t row = 0; row < settings.channels; ++row) {
      for (std::uint32_t column = 0; column < row; ++column) {
        float product = 0;
        decoder.transfer(product);
        const std::uint32_t overlap = decoder.word();
        // Cauchy and Schwarz, with room for rounding.
        if (!at_most(product, kMaxSum) || product * product > 4 * squares[row] * squares[column] + 1 ||
            overlap > std::min(weights[row], weights[column])) {
          return false;
        }
        if (merge) merge->add_pair(row, column, product, overlap);
      }
    }
    if (merge) merge->finish();
    return true;
  }

  bool read_outliers(detail::Decoder& decoder, bool append) override {
    for (std::uint32_t index = 0; index < moments_.settings_.channels; ++index) {
      detail::Outliers outliers;
      transfer_outliers(decoder, outliers);
      if (!at_most(outliers.last, kMaxLevel) || !at_most(outliers.recurrence, kMaxRecurrence) ||
          outliers.recurrence < 0 || outliers.wild > samples()) {
        return false;
      }
      if (append && samples() != 0) append_outliers(moments_.workspace_.outliers[index], outliers);
    }
    return true;
  }

  MomentAccumulator& moments_;
};

void detail::finish_flush(MomentAccumulator& moments) { MomentSnapshot::finish_flush(moments); }

// Out of line, so that its chunk is not on the stack during the flush.
[[gnu::noinline]] Status detail::save_settled(MomentAccumulator& moments, const SnapshotWriter& writer,
                                              Attachment attachment, std::uint32_t version) {
  return MomentSnapshot::save(moments, writer, attachment, version);
}

// Likewise.
[[gnu::noinline]] Status detail::load_settled(MomentAccumulator& moments, const SnapshotReader& reader) {
  MomentSnapshot target(moments);
  const Status status = target.check(reader);
  return status == Status::ok ? target.apply(reader, Restorer::Mode::load) : status;
}

Status save_snapshot(MomentAccumulator& moments, const SnapshotWriter& writer, Attachment attachment) {
  detail::flush_whole(moments);
  return detail::save_settled(moments, writer, attachment, kSnapshotVersion);
}

Status load_snapshot(MomentAccumulator& moments, const SnapshotReader& reader) {
  detail::finish_flush(moments);
  return detail::load_settled(moments, reader);
}

Status merge_snapshot(MomentAccumulator& moments, const SnapshotReader& reader) {
  detail::finish_flush(moments);
  MomentSnapshot target(moments);
  if (const Status status = target.check(reader); status != Status::ok) return status;
  detail::flush_whole(moments);
  return target.apply(reader, MomentSnapshot::Mode::merge);
}

}  // namespace bitflock
