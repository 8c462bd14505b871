#pragma once

#include <cstddef>
#include <cstdint>

#include "bitflock/accumulator.hpp"
#include "bitflock/arena.hpp"
#include "bitflock/detail/stream_layout.hpp"
#include "bitflock/detail/timeline.hpp"

namespace bitflock {

// Counts exactly how often each pair of binary channels differs. The counts depend on the samples alone: not on the
// processor, the batch, or how pushes and flushes are cut. Memory is 2 p^2 + (27 + batch / 8) p bytes for p channels.
class CountAccumulator final : public Accumulator {
 public:
  struct Workspace {
    std::uint32_t* counts = nullptr;  // The triangle, a row per detail::Tally, and a byte of recent samples each.
    detail::BitPlane batch;
  };

  static constexpr bool valid(const StreamSettings& settings) {
    return detail::within_limits(settings) && settings.detrend == 0;
  }

  // For valid settings.
  static constexpr Workspace carve(Arena& arena, const StreamSettings& settings) {
    const std::uint32_t padded = detail::round_up(settings.channels, detail::kLanes);
    const std::uint32_t rows = detail::kTallies * padded + padded / 4;
    return {arena.take<std::uint32_t>(detail::triangle_size(settings.channels) + rows),
            detail::BitPlane::carve(arena, settings.channels, batch_of(settings))};
  }

  // Starts an empty stream in a workspace carved for the same settings, which must outlive it. Fails with bad_config or
  // buffer_too_small. `kernel` lets a test force one; null takes the fastest that this processor runs.
  Status init(const StreamSettings& settings, const Workspace& workspace,
              const kernels::CountKernel* kernel = nullptr) {
    if (!valid(settings)) return Status::bad_config;
    if (workspace.counts == nullptr) return Status::buffer_too_small;
    settings_ = settings;
    settings_.batch = batch_of(settings);
    kernel_ = kernel;
    triangle_ = workspace.counts;
    tallies_ = triangle_ + detail::triangle_size(settings.channels);
    tally_stride_ = detail::round_up(settings.channels, detail::kLanes);
    batch_ = workspace.batch;
    clear();
    return Status::ok;
  }
  // Forgets every sample.
  void clear();

  // Reads exactly count * sample_bytes() bytes, at any alignment, and ignores bits past the last channel. A `present`
  // mask is refused with wrong_input. Samples beyond room() make it take in the batch, unsliced.
  Status push_bits(const std::uint8_t* samples, std::size_t count, const std::uint8_t* present = nullptr) override;
  // Takes in the batch, as flush() does, without making the totals ready to be viewed. That saves two passes over the
  // triangle in a loop that only wants room() without a long push.
  bool update(Budget& budget);
  bool flush(Budget& budget) override;
  ChannelSummary summary(std::uint32_t channel) const override;
  Variation variation(std::uint32_t channel) const override;
  Retention retention() const override { return timeline_.retention(); }

  // As of the last flush: the weight of all samples, of those in which a channel is 1, and of those in which two
  // channels differ. Without a half-life, a sample weighs 1.
  std::uint32_t weight() const { return timeline_.tallies[detail::kTotal]; }
  std::uint32_t ones(std::uint32_t channel) const { return tally(detail::kTotal)[channel]; }
  std::uint32_t differences(std::uint32_t first, std::uint32_t second) const;
  // How often every count was halved because the weight had reached 2^31 - 1. Older samples then count for less.
  std::uint32_t halvings() const { return timeline_.halvings; }

 private:
  friend class CountCorrelation;
  friend class CountSnapshot;
  friend class MomentAccumulator;

  static constexpr std::uint32_t batch_of(const StreamSettings& settings) {
    if (settings.batch != 0) return detail::round_up(settings.batch, 32);
    // Longer batches spread the work per channel, which weighs most where there are few pairs.
    const bool few_pairs = target::kSmallMemory && settings.channels > 32 && settings.channels <= 64;
    return few_pairs ? 2 * target::kBitBatch : target::kBitBatch;
  }

  std::uint32_t* tally(std::uint32_t row) const { return tallies_ + row * tally_stride_; }
  // Each channel's latest kFarLag samples, the oldest in the lowest bit.
  std::uint8_t* recent() const { return reinterpret_cast<std::uint8_t*>(tally(detail::kTallies)); }
  std::uint32_t fraction_bits() const;
  float variance(std::uint32_t channel) const;
  bool set_centred(bool centred, Budget& budget);
  void recode(std::uint32_t row, std::uint32_t first, std::uint32_t count, std::uint32_t* entries,
              std::uint32_t per_weight, bool centre) const;
  std::uint32_t reciprocal_weight() const;
  bool update_run(Budget& budget);
  void move_samples(std::uint32_t from, std::uint32_t to) const;
  void begin_piece();
  void tally_piece();
  void end_piece();
  void close_group(std::uint32_t group);
  std::uint32_t padded_words() const;
  void open_batch();

  const kernels::CountKernel* kernel_ = nullptr;
  // Differences while samples are taken in. A flush centres them, reversibly: see recode().
  std::uint32_t* triangle_ = nullptr;
  std::uint32_t* tallies_ = nullptr;
  std::uint32_t tally_stride_ = 0;
  detail::BitPlane batch_;
  std::uint32_t pending_ = 0;
  std::uint32_t tallied_ = 0;  // Of the pending samples.
  std::uint32_t cursor_ = 0;
  std::uint16_t piece_ = 0;         // Samples being tallied.
  std::uint16_t later_ = 0;         // Samples of a later weight, which wait at the end of the batch during an update.
  std::uint16_t centred_rows_ = 0;  // Up to kMaxChannels.
  ResumePoint resume_ = 0;
  detail::Timeline timeline_;
};

}  // namespace bitflock
