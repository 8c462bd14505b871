#include "confirm/channel_scores.hpp"

#include "cluster/group_table.hpp"
#include "confirm/allowances.hpp"
#include "confirm/tails.hpp"

namespace bitflock::detail {
namespace {

// Before its correlations are seen, a channel's gain is taken to differ from its set's by about half of that.
constexpr float kGainScatter = 0.5F;
// Chance passes this many standard errors about once in 700 tries, which delays few verdicts.
constexpr float kClearErrors = 3;

}  // namespace

ChannelScores::ChannelScores(const Fitted& fitted, std::uint32_t channel)
    : fitted_(fitted), channel_(channel), own_(fitted_.model.partition.set_of(channel)) {
  const SetFit& own = fitted_.model.set(own_);
  mates_.count = own.size - 1;
  const float share = 1 / larger(mates_.count, 1);
  mates_.mean = mates_.count > 0 ? fitted_.sums[own_][channel] * share : 0;
  mates_.within =
      own.size <= GroupTable::kSmallGroup ? own.within : (own.within * own.size - 2 * mates_.mean) / (own.size - 2);
  mates_.variance = larger(mates_.within + (1 - mates_.within) * share, GroupModel::kLeastUnique * share);

  float explained = 0;
  for (std::uint32_t set = 0; set < fitted_.model.partition.sets(); ++set) {
    if (others(set) < 1) continue;
    const float link = mean(set);
    weighted_ += fitted_.model.set(set).weight * link;
    explained = larger(explained, square(link) / variance(set));
    have_signals_ &=
        set == fitted_.model.partition.groups || fitted_.model.set(set).size < 2 || within(set) > kNearZero;
  }
  // Only what the best set leaves unexplained makes noise, and a perfect fit to little data is luck.
  const float per_root = 1 / fitted_.noise.root_samples[channel];
  noise_unit_ = (larger(1 - explained, 0) + 2 * square(per_root)) * fitted_.noise.inflation * per_root;
}

float ChannelScores::mean(std::uint32_t set) const {
  if (set == own_) return mates_.mean;
  return others(set) > 0 ? fitted_.sums[set][channel_] / others(set) : 0;
}

float ChannelScores::variance(std::uint32_t set) const {
  if (set == own_) return mates_.variance;
  const SetFit& fit = fitted_.model.set(set);
  return larger(fit.within + fit.mean_noise, GroupModel::kLeastUnique * fit.mean_noise);
}

float ChannelScores::weight(std::uint32_t group) const { return have_signals_ ? 1 / square_root(within(group)) : 1; }

// The other sets measure the channel's gain, with some noise. It is drawn towards its set's as far as that noise
// exceeds the gain itself, so that where there is no common signal, none is subtracted and no noise is added.
ChannelScores::Excess ChannelScores::excess(std::uint32_t set) const {
  const SetFit& fit = fitted_.model.set(set);
  const float link = mean(set), noise = unit(set);
  if (fit.gain == 0) return {link, noise * larger(variance(set), fit.mean_noise), 0, 0};
  const float signal = square(fit.gain * fit.outside_gain);
  const float trust = signal / (signal + noise * fit.outside_variance + square(kNearZero));
  const float slope = trust / (fit.outside_gain + kNearZero);
  const float outside = weighted_ - fit.weight * link;
  const float gain = clamped((1 - trust) * fit.gain + slope * outside, 0, 1);
  const float others_gain = set == own_ ? (fit.size * fit.gain - gain) / larger(others(set), 1) : fit.gain;

  // The excess is the channel's correlation with y - share * (the sum outside).
  const float share = slope * others_gain;
  const float contrast = variance(set) + share * (share * fit.outside_variance - 2 * fit.outside_covariance);
  const float unmeasured = others_gain * (1 - trust) * kGainScatter * fit.gain;
  return {link - gain * others_gain, noise * larger(contrast, fit.mean_noise) + square(unmeasured), gain, trust};
}

Margin ChannelScores::following(std::uint32_t group) const {
  const SetFit& fit = fitted_.model.set(group);
  const Excess found = excess(group);
  const float error = square_root(found.variance);
  float skewness = fitted_.noise.skewness[channel_] * fit.skewness;
  if (skewness <= 0) return {found.value / error, fit.typical / error};
  // Averaging a group's channels shrinks their skewness as it does their deviation.
  skewness *= square_root(variance(group) / (fitted_.noise.root_samples[channel_] * fit.root_samples));
  return {as_normal(found.value / error, skewness), as_normal(fit.typical / error, skewness)};
}

Margin ChannelScores::lead(std::uint32_t rival, float sign) const {
  const float mine = weight(own_), theirs = sign * weight(rival), link = fitted_.model.link(own_, rival);
  const float contrast = square(mine) * variance(own_) + square(theirs) * variance(rival) - 2 * mine * theirs * link;
  const float error = square_root(unit(rival) * larger(contrast, square(mine) * fitted_.model.mean_noise(own_)));
  return {(mine * mean(own_) - theirs * mean(rival)) / error,
          larger(mine * fitted_.model.set(own_).within - theirs * link, 0) / error};
}

bool ChannelScores::also_follows(std::uint32_t rival, float share) const {
  const SetFit& fit = fitted_.model.set(rival);
  const float loading = fitted_.model.loading(channel_);
  const float left = mean(rival) - fitted_.model.gain(channel_) * fit.mean_gain -
                     loading * fit.mean_loading * fitted_.model.signal_link(own_, rival);
  if (left <= 0) return false;
  // Any group among the channels that have none is unknown, and makes up only part of their mean.
  const float signal =
      rival < fitted_.model.partition.groups ? fit.mean_loading : kSmallShare * square_root(variance(rival));
  return left > kClearErrors * square_root(unit(rival) * variance(rival)) && left > share * loading * signal;
}

}  // namespace bitflock::detail
