#include "confirm/channel_noise.hpp"

#include <cmath>

#include "confirm/allowances.hpp"
#include "kernels/vector.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

constexpr float kMostCorrelated = 0.998F;  // A squared autocorrelation. It bounds memory at a thousand samples.
// A channel that flips at every sample is driven by a clock, and what is in step with it belongs with it.
constexpr float kMostAlternating = 0.8F;
// Memory that lasts longer than this share of the stream cannot be told from drift, and counts as drift.
constexpr float kLongestMemory = 1.0F / 40;
// More than this comes from spikes, and not from loud spells.
constexpr float kMostLoudness = 4;
// Ringing whose cycle hides it from lag 8 can be worth about this many samples of memory. If it hides from lag 1 too,
// its cycle is near four samples, and only a broad band of such cycles escapes lag 8. That is worth the second number.
constexpr float kUnseenRinging = 8, kUnseenBand = 3;
constexpr float kFirstHiddenLag = 0.2F;  // The least autocorrelation at lag 1 of a cycle that is 0 at lag 8.
// A steady channel's chi-square passes this once in 10^9 tries. Rare events pass it more often, and must not count
// more.
constexpr float kClearDrift = 48;
// A normal channel's squared skewness is under this, over its samples, 19 times in 20.
constexpr float kSkewnessNoise = 24;

float unseen_memory(const ChannelSummary& summary) {
  const float rings = smaller(std::fabs(summary.near_lag) / kFirstHiddenLag, 1);
  return (kUnseenBand + rings * (kUnseenRinging - kUnseenBand)) * (1 - smaller(std::fabs(summary.far_lag), 1));
}

}  // namespace

ChannelSummary Summaries::operator[](std::uint32_t channel) const {
  ChannelSummary summary = copied != nullptr ? copied[channel] : live->summary(channel);
  if (spins) {
    if (summary.variance == 0) summary.near_lag = summary.far_lag = 1;  // A spin that has not changed is slow.
    summary.variance = summary.kurtosis = 1;
    summary.skewness = 0;
  }
  if (signs != nullptr) {
    summary.skewness *= signs[channel];
    kernels::scale(summary.segments, signs[channel], summary.segments, kSegments);
  }
  return summary;
}

Variation Summaries::variation(std::uint32_t channel) const {
  const Variation found = copied != nullptr ? copied[channel].variation() : live->variation(channel);
  return spins && found == Variation::constant ? Variation::varying : found;
}

// By Bartlett's formula, memory = 1 + 2 sum_k rho_k^2. The sum is taken as its first term times a span, which is the
// longer of two: that of a geometric decay through both measured lags, which suits a slow state seen through fast
// noise; and that of a decay at the rate of lag 1, unless lag 8 shows it to be faster, as in a smooth signal.
ChannelNoise::ChannelNoise(const ChannelSummary& summary) {
  const float count = larger(summary.samples, 2);
  // Each square is less its own sampling noise.
  const float per_sample = 1 / count;
  const float most = summary.near_lag < 0 ? kMostAlternating : kMostCorrelated;
  const float near = clamped(square(summary.near_lag) - per_sample, kNearZero, most), near_span = 1 / (1 - near);
  const float far = clamped(square(summary.far_lag) - (4 * near_span - 2) * per_sample, kNearZero, most);
  const float first = larger(near, far);  // Ringing can hide at lag 1.
  const float decay = far > kNearZero ? smaller(power(far / first, 1.0F / (kFarLag - 1)), kMostCorrelated) : 0;
  const float span = larger(smaller(1 / (1 - decay), kLongestMemory * count),
                            smaller(near_span, kFarLag / (1 - smaller(square(summary.far_lag), kMostCorrelated))));
  memory = 1 + 2 * first * span;
  independent = larger((count - 1) / memory, 1);
  // Skewness alone raises the kurtosis too: along this line in the gamma laws, and by less in a channel of two values.
  loudness = clamped(summary.kurtosis / (3 + 1.5F * square(summary.skewness)), 1, kMostLoudness);

  // A mean remembers sum_k rho_k, whose span is twice as long.
  const float mean_memory = 1 + 2 * larger(summary.near_lag, 0) * smaller(2 * span, kLongestMemory * count);
  drift_share = kernels::dot(summary.segments, summary.segments, kSegments);
  drift = drift_share * count / mean_memory;
}

// Only such a channel meets Pearson's bound on the kurtosis.
bool two_valued(const ChannelSummary& summary) {
  constexpr float kRounding = 1.01F;
  return summary.kurtosis < kRounding * (1 + square(summary.skewness));
}

// Events of size z in a share q of the samples give a skewness of q z^3 and an excess kurtosis of q z^4. Their share of
// the variance, q z^2, and their number follow from those two.
float glitch_share(const ChannelSummary& summary) {
  const float squared_skewness = square(summary.skewness) - kSkewnessNoise / larger(summary.samples, 1);
  if (squared_skewness <= 0 || two_valued(summary)) return 0;
  const float excess = larger(summary.kurtosis - 3, squared_skewness);
  const float share = squared_skewness / excess;
  const float events = ChannelNoise(summary).independent * square(share) / excess;
  return kGlitchAllowance * share * smaller(kFewEvents / events, 1);
}

float spike_size(const ChannelSummary& summary) {
  return square_root(larger(square(summary.skewness), summary.kurtosis - 3 * kMostLoudness));
}

float tail_factor(float loudness, float skewness, float explained) {
  const float factor = clamped(1 + square(skewness) * explained, loudness, kMostLoudness);
  return factor * square_root(factor);
}

bool Census::run(Budget& budget) {
  while (channel_ < partition_.size) {
    const Variation variation =
        left_out_ != nullptr && left_out_->has(channel_) ? Variation::absent : summaries_.variation(channel_);
    partition_.labels[channel_] = variation == Variation::varying    ? kUngrouped
                                  : variation == Variation::constant ? kConstant
                                                                     : kAbsent;
    channels_ += partition_.takes_part(channel_++) ? 1U : 0U;
    if (budget.exhaust(Summaries::kCost / 2)) return false;
  }
  return true;
}

bool NoiseSurvey::run(Budget& budget) {
  while (channel_ < partition_.size) {
    survey(channel_++);
    if (budget.exhaust(Summaries::kCost)) return false;
  }
  return true;
}

void NoiseSurvey::survey(std::uint32_t channel) {
  const ChannelSummary summary = noise_.summaries[channel];
  const ChannelNoise noise(summary);
  // Gaps shrink a channel's correlations so that their noise is that of the whole stream.
  noise_.root_samples[channel] = Rough(square_root(noise.independent / summary.presence));
  noise_.skewness[channel] = Rough(summary.skewness);
  if (!partition_.takes_part(channel)) return;
  ++channels_;
  independent_ += noise.independent;
  log_inflation_ += logarithm(noise.loudness * (1 + unseen_memory(summary) / noise.memory));
  drift_ += smaller(noise.drift, kClearDrift);
  if (summary.presence == 1) return;
  log_presence_ += logarithm(summary.presence);
  absence_ += 1 / summary.presence - 1;
}

NoiseSurvey::Result NoiseSurvey::result() const {
  const float share = 1 / larger(channels_, 1);
  return {share * independent_, exponential(share * log_inflation_), exponential(share * log_presence_), share * drift_,
          share * absence_};
}

// Laurent and Massart's bound on a sum of chi-squares, whose weights are the correlation matrix's eigenvalues.
bool drifts(float drift, float channels, float squares, float surprise) {
  constexpr float kFreedom = kSegments - 1;
  return (drift - kFreedom) * channels > 2 * (square_root(kFreedom * surprise) + surprise) * square_root(squares);
}

}  // namespace bitflock::detail
