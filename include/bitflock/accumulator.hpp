#pragma once

#include <cstddef>
#include <cstdint>

#include "bitflock/budget.hpp"
#include "bitflock/status.hpp"

namespace bitflock {

namespace detail {
struct Engine;
}

inline constexpr std::uint32_t kMaxChannels = 32768;
inline constexpr std::uint32_t kMaxHalfLife = 1U << 28;
inline constexpr std::uint32_t kMaxBatch = 8192;
inline constexpr std::uint32_t kSegments = 5;  // Consecutive parts of the stream whose means are kept, to see drift.
inline constexpr std::uint32_t kFarLag = 8;

// A packed sample has channel 0 in the lowest bit of its first byte, and is padded to whole bytes.
constexpr std::size_t sample_bytes(std::uint32_t channels) { return (std::size_t{channels} + 7) / 8; }
// One channel of a packed sample or mask.
constexpr bool sample_bit(const std::uint8_t* sample, std::size_t channel) {
  return (sample[channel / 8] >> channel % 8 & 1) != 0;
}

struct StreamSettings {
  std::uint32_t channels = 0;
  std::uint32_t half_life = 0;  // Samples after which a sample counts half; 0 never forgets.
  std::uint32_t detrend = 0;    // Subtracts a moving mean of about this many samples; 0 for none. Moments only.
  std::uint32_t batch = 0;      // Samples buffered between updates, rounded up to 32s; 0 picks what is fast here.
  bool keep_wild = false;       // Takes every real value as it comes, and sets none aside as wild. Moments only.
  bool frames = false;          // Samples arrive as int16 frames. Counts need a Detector to turn them into bits.
  bool health = false;          // Its snapshots have room for what a Detector knows of the channels' health.
  bool unused = false;          // Newlib's memcpy copies an odd number of bytes with an unaligned access.
};

enum class Variation : std::uint8_t { absent, constant, varying };

// What the verdict needs to know of one channel. All of it is weighted by the forgetting, and is finite.
struct ChannelSummary {
  float samples = 0;   // Effective number present, (sum w)^2 / sum w^2; 0 once less than one fresh sample's weight.
  float mean = 0;      // Binary channels read -1 and +1.
  float variance = 0;  // Exactly 0 for a channel that does not change, and then so is all that follows.
  float skewness = 0;
  float kurtosis = 0;  // Fourth moment over variance squared: 1 for a fair coin, 3 for a Gaussian.
  float near_lag = 0;  // Autocorrelation at lag 1.
  float far_lag = 0;   // Autocorrelation at lag kFarLag.
  // Per segment, (its mean - mean) / deviation * sqrt(its share of the channel's weight); 0 for an empty segment.
  // The squares add up to the share of the variance that lies between segments.
  float segments[kSegments] = {};
  float presence = 1;  // The share of the stream's weight for which it was present, if it has any samples.
  float change = 0;    // The squared differences between neighbouring samples, over that weight and the variance.

  Variation variation() const {
    return samples == 0 ? Variation::absent : variance == 0 ? Variation::constant : Variation::varying;
  }
};

// How much of its stream an accumulator holds.
struct Retention {
  float samples = 0;         // Their effective number, (sum w)^2 / sum w^2.
  std::uint32_t weight = 0;  // sum w
  std::uint32_t ages = 0;    // Counts the times that every weight was halved, from any start.
};

// What the two accumulators have in common.
class Accumulator {
 public:
  // Adds `count` packed samples that lie back to back. `present` is null, or packed alike with 0 for a missing value.
  virtual Status push_bits(const std::uint8_t* samples, std::size_t count, const std::uint8_t* present) = 0;

  // Takes in a part-filled batch, and returns true when it has. A push in between finishes the flush first.
  virtual bool flush(Budget& budget) = 0;

  // As of the last flush.
  virtual ChannelSummary summary(std::uint32_t channel) const = 0;
  virtual Retention retention() const = 0;
  // That of the summary, at less cost.
  virtual Variation variation(std::uint32_t channel) const { return summary(channel).variation(); }

  // Samples that can be pushed, at the cost of a copy, before the totals change. At least 1 after a flush.
  std::uint32_t room() const { return room_; }

  const StreamSettings& settings() const { return settings_; }
  std::uint64_t samples() const { return samples_; }    // Every sample pushed, forgotten or not.
  std::uint32_t revision() const { return revision_; }  // Changes whenever the totals do.

 protected:
  ~Accumulator() = default;

  StreamSettings settings_;
  std::uint32_t revision_ = 0;
  std::uint32_t room_ = 0;
  std::uint64_t samples_ = 0;

 private:
  friend struct detail::Engine;

  detail::Engine* owner_ = nullptr;  // The Detector that it is part of, whose tracking its snapshots carry.
};

}  // namespace bitflock
