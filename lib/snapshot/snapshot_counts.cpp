#include <algorithm>
#include <optional>

#include "accumulate/merge_plan.hpp"
#include "bitflock/counts.hpp"
#include "snapshot/health_section.hpp"
#include "snapshot/level_section.hpp"
#include "snapshot/restorer.hpp"
#include "snapshot/totals.hpp"
#include "snapshot/tracking.hpp"

namespace bitflock {

using detail::kTallies;
using detail::kTotal;

// Snapshots hold plain differences, so the triangle is uncentred while one is written or read.
class CountSnapshot final : public detail::Restorer {
 public:
  explicit CountSnapshot(CountAccumulator& counts) : Restorer(SnapshotKind::counts, counts), counts_(counts) {}

  static Status save(CountAccumulator& counts, const SnapshotWriter& writer, Attachment attachment,
                     std::uint32_t version) {
    const std::uint32_t channels = counts.settings_.channels;
    if (channels == 0) return Status::not_initialised;
    Budget unlimited;
    counts.update(unlimited);
    counts.set_centred(false, unlimited);
    detail::Encoder encoder(writer);
    encoder.begin(version, SnapshotKind::counts, counts, counts.timeline_, attachment);
    for (std::uint32_t channel = 0; channel < channels; ++channel) {
      for (std::uint32_t row = 0; row < kTallies; ++row) encoder.transfer(counts.tally(row)[channel]);
      encoder.transfer(std::uint32_t{counts.recent()[channel]});
    }
    std::for_each(counts.triangle_, counts.tallies_, [&](std::uint32_t entry) { encoder.transfer(entry); });
    counts.flush(unlimited);
    if (version != 1) {
      write_tracking(encoder, counts);
      write_levels(encoder, counts);
      write_strengths_and_health(encoder, counts);
    }
    return encoder.end();
  }

  Status restore(const SnapshotReader& reader, Mode mode) {
    Status status = check(reader);
    if (status == Status::ok) status = apply(reader, mode);
    if (status == Status::ok) counts_.flush(unlimited_);
    return status;
  }

 private:
  void free_scratch() override { counts_.update(unlimited_); }
  void clear() override { counts_.clear(); }

  bool read_totals(detail::Decoder& decoder, const detail::Timeline& timeline, bool append) override {
    std::optional<detail::MergePlan> plan;
    if (append) {
      counts_.set_centred(false, unlimited_);
      plan.emplace(counts_.timeline_, timeline);
      counts_.samples_ += samples();
      ++counts_.revision_;
      counts_.open_batch();
    }
    const std::uint32_t channels = counts_.settings_.channels;
    std::uint32_t* const ones = counts_.batch_.words;
    for (std::uint32_t channel = 0; channel < channels; ++channel) {
      std::uint32_t record[kTallies + 1];
      for (std::uint32_t& word : record) word = decoder.word();
      if (!detail::plausible(record, timeline.tallies) || record[kTallies] > 0xFF) return false;
      ones[channel] = record[kTotal];
      if (!plan || plan->other_is_empty()) continue;
      plan->add_tallies(counts_.tallies_ + channel, counts_.tally_stride_, record);
      counts_.recent()[channel] = static_cast<std::uint8_t>(record[kTallies]);
    }

    // Two channels cannot differ more, or less, often than their ones allow. Halving leaves the counts a little apart.
    const std::uint32_t total = timeline.tallies[kTotal];
    const bool exact = timeline.half_life == 0 && timeline.halvings == 0;
    const std::uint32_t slack = exact ? 0 : total / 1024 + 16;
    std::uint32_t* entry = counts_.triangle_;
    for (std::uint32_t row = 0; row < channels; ++row) {
      for (std::uint32_t column = 0; column < row; ++column, ++entry) {
        const std::uint32_t differences = decoder.word(), sum = ones[row] + ones[column];
        const std::uint32_t fewest = std::max(ones[row], ones[column]) - std::min(ones[row], ones[column]);
        const std::uint32_t most = std::min(std::min(sum, 2 * total - sum) + slack, total);
        if (differences > most || differences + slack < fewest || (exact && (differences ^ sum) % 2 != 0)) return false;
        if (plan) *entry = plan->add(*entry, differences);
      }
    }
    return true;
  }

  bool read_levels(detail::Decoder& decoder, bool adopt) override {
    return detail::read_levels(decoder, counts_, adopt);
  }

  CountAccumulator& counts_;
  Budget unlimited_;
};

Status detail::save_settled(CountAccumulator& counts, const SnapshotWriter& writer, Attachment attachment,
                            std::uint32_t version) {
  return CountSnapshot::save(counts, writer, attachment, version);
}

Status save_snapshot(CountAccumulator& counts, const SnapshotWriter& writer, Attachment attachment) {
  return detail::save_settled(counts, writer, attachment, kSnapshotVersion);
}

Status load_snapshot(CountAccumulator& counts, const SnapshotReader& reader) {
  return CountSnapshot(counts).restore(reader, CountSnapshot::Mode::load);
}

Status merge_snapshot(CountAccumulator& counts, const SnapshotReader& reader) {
  return CountSnapshot(counts).restore(reader, CountSnapshot::Mode::merge);
}

}  // namespace bitflock
