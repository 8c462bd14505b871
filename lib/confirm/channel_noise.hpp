#pragma once

#include "bitflock/accumulator.hpp"
#include "bitflock/detail/rough.hpp"
#include "support/partition.hpp"

namespace bitflock::detail {

// The channels as the solve's matrix sees them.
struct Summaries {
  static constexpr std::uint32_t kCost = 1024;  // Of one, with its noise, for a Budget.

  const Accumulator* live = nullptr;
  const ChannelSummary* copied = nullptr;  // If not null, they are read from here instead.
  const float* signs = nullptr;            // If not null, the matrix has multiplied each channel by its sign.
  bool spins = false;                      // The Ising model says that they are fair coins.

  ChannelSummary operator[](std::uint32_t channel) const;
  Variation variation(std::uint32_t channel) const;
};

// What a channel's summary says of the noise in its correlations.
struct ChannelNoise {
  explicit ChannelNoise(const ChannelSummary& summary);

  float memory;       // The samples that are worth one independent sample.
  float independent;  // The independent samples that it has.
  float loudness;     // How much the variance of a correlation can grow if channels are loud at the same times.
  float drift_share;  // Of its variance, that lies between the segments of the stream.
  float drift;        // The same as a chi-square, with kSegments - 1 degrees of freedom if nothing drifts.
};

bool two_valued(const ChannelSummary& summary);

// The share of a channel's variance that its few largest events make up. A channel of two values has no large ones.
float glitch_share(const ChannelSummary& summary);

// Whether what such events could make is taken as evidence.
enum class Glitches : std::uint8_t { count, discount };

// The size of a channel's rare events, in deviations. Two that meet by chance add the product of their sizes to a sum
// of products, which lengthens its tail as skewness does. Events of one sign show in the skewness, and those of both
// signs only in the kurtosis.
float spike_size(const ChannelSummary& summary);

// How many times as skewed a variance's estimate is, if channels are loud together. A signal that explains a share of
// a skewed channel makes its events come in bursts, which are loud spells too.
float tail_factor(float loudness, float skewness, float explained);

// The noise of a stream's correlations. For unrelated channels, r_ij has a variance of
// inflation / (root_samples[i] root_samples[j]), and a skewness of skewness[i] skewness[j] times its deviation.
struct StreamNoise {
  Summaries summaries;
  Rough* root_samples = nullptr;
  Rough* skewness = nullptr;
  float inflation = 1;
  float presence = 1;  // Of a typical channel.
};

// Labels each channel kUngrouped, kConstant or kAbsent.
class Census {
 public:
  // The channels in `left_out`, if it is not null, count as absent.
  Census(const Summaries& summaries, const Partition& partition, const ChannelSet* left_out = nullptr)
      : summaries_(summaries), partition_(partition), left_out_(left_out) {}

  bool run(Budget& budget);

  std::uint32_t channels() const { return channels_; }  // That take part.

 private:
  const Summaries& summaries_;
  const Partition& partition_;
  const ChannelSet* left_out_;
  std::uint32_t channel_ = 0, channels_ = 0;
};

// Fills the two arrays of a StreamNoise.
class NoiseSurvey {
 public:
  // Means over the channels that take part.
  struct Result {
    float independent = 0;
    float most_inflation = 1;  // Geometric: what loud spells, and memory that the two lags miss, could do to the noise.
    float presence = 1;        // Geometric too.
    float drift = 0;
    float absence = 0;  // The time for which a channel was missing, over that for which it was there.
  };

  NoiseSurvey(const StreamNoise& noise, const Partition& partition) : noise_(noise), partition_(partition) {}

  bool run(Budget& budget);

  Result result() const;

 private:
  void survey(std::uint32_t channel);

  const StreamNoise& noise_;
  const Partition& partition_;
  std::uint32_t channel_ = 0;
  float channels_ = 0, independent_ = 0, log_inflation_ = 0, log_presence_ = 0, drift_ = 0, absence_ = 0;  // Sums.
};

// Whether the channels' means differ between the segments by more than chance. `drift` is the survey's, and `squares`
// is the sum of the squared entries of their correlation matrix, diagonal included.
bool drifts(float drift, float channels, float squares, float surprise);

}  // namespace bitflock::detail
