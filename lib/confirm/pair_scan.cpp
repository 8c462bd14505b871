#include "confirm/pair_scan.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "confirm/allowances.hpp"
#include "kernels/vector.hpp"
#include "operators/rows.hpp"
#include "support/resumable.hpp"

namespace bitflock::detail {
namespace {

constexpr float kMedianOfSquare = 0.455F;  // Of a standard normal.
constexpr float kMedianError = 2.33F;      // The relative standard error of that median, times the root of the count.
// A float's exponent and its first bit of mantissa number the bins. The first ends at 3 / 8, and the last at 64.
constexpr int kBinShift = 22;
constexpr std::int32_t kFirstBin = __builtin_bit_cast(std::int32_t, 0.25F) >> kBinShift;
// Groups within a group would pass for noise, so its own pairs count only if it leaves fewer other channels than this.
constexpr float kFewestOthers = 3;
// The likelihood of a perfect link is infinite, and that of a nearly perfect one rests on rounding.
constexpr float kTightest = 0.999F;

// The bound on a sum of pairs is looser than that on one: by a factor of twenty.
constexpr float kSumSlack = 3;

constexpr std::uint32_t kColumnsAtOnce = 64;  // Keeps a slice short.

float bin_start(std::uint32_t bin) {
  return bin == 0 ? 0 : __builtin_bit_cast(float, (kFirstBin + static_cast<std::int32_t>(bin)) << kBinShift);
}

}  // namespace

bool PairScan::run(Budget& budget) {
  const Partition& partition = fitted_.model.partition;
  BITFLOCK_BEGIN(resume_);
  BITFLOCK_EACH_CHANNEL(channel_, partition, weigh(channel_), 96);
  pairs_.level = larger(logarithm(0.5F * square(larger(channels_, 2))) - kBoundSlack, 1);
  for (channel_ = 0; channel_ < partition.size; ++channel_) {
    if (!partition.takes_part(channel_)) continue;
    read_row();
    BITFLOCK_SPEND(row_cost({row_, nullptr, partition.size}) + 64 * partition.sets());
    for (column_ = 0; column_ < channel_; column_ += kColumnsAtOnce) {
      scan_columns();
      BITFLOCK_SPEND(96 * std::min(kColumnsAtOnce, channel_ - column_));
    }
    if (partner_.squared_errors < 2 * pairs_.level) continue;
    offer_pair();
    BITFLOCK_SPEND(2 * Summaries::kCost);
  }
  BITFLOCK_END;
}

// The residual of a pair has a variance of one over the product of their weights.
void PairScan::weigh(std::uint32_t channel) {
  const float root_samples = fitted_.noise.root_samples[channel];
  const float unique = fitted_.model.unique(channel, root_samples);
  workspace_.weights[channel] = Rough(root_samples / unique);
  workspace_.signal_ratios[channel] = Rough(square(fitted_.model.loading(channel)) / unique);
  ++channels_;
  ++squares_;
  if (2 * workspace_.weights[channel] * square(fitted_.model.gain(channel)) > 1)
    ++fitted_gains_;  // A smaller gain removes no noise.
}

void PairScan::read_row() {
  const Partition& partition = fitted_.model.partition;
  for (std::uint32_t other = 0; other < partition.sets(); ++other)
    workspace_.links[other] = fitted_.model.signal_link(partition.set_of(channel_), other);
  row_ = fitted_.matrix->row_to_diagonal(channel_, scratch_).values;
  if (add_squares_) squares_ += 2 * kernels::dot(row_, row_, channel_);
  partner_ = {};
}

void PairScan::scan_columns() {
  const Partition& partition = fitted_.model.partition;
  const std::uint32_t channel = channel_, set = partition.set_of(channel),
                      end = std::min(column_ + kColumnsAtOnce, channel);
  const float gain = fitted_.model.gain(channel), loading = fitted_.model.loading(channel),
              weight = workspace_.weights[channel];
  // A gain takes up the noise that the channel shares with the other sets' signals, in one direction.
  const float unfitted = 1 - fitted_.model.set(set).trust / larger(static_cast<float>(partition.groups) - 1, 1);
  const bool counts_within = set == partition.groups || channels_ - fitted_.model.set(set).size < kFewestOthers;
  const float own_meeting = 1 + unfitted * workspace_.signal_ratios[channel];
  for (std::uint32_t other = column_; other < end; ++other) {
    if (!partition.takes_part(other)) continue;
    const std::uint32_t other_set = partition.set_of(other);
    const bool across = other_set != set, counts = across || counts_within;
    const float shared = loading * fitted_.model.loading(other);
    const float residual =
        row_[other] - gain * fitted_.model.gain(other) - (across ? shared * workspace_.links[other_set] : shared);
    // Two channels are a pair if they share more with each other than with their groups.
    const float usual = partition.groups != 0 ? shared : 0;
    if (!counts && residual <= usual) continue;
    float precision = weight * workspace_.weights[other];
    // Across groups, each channel's noise also meets the other's signal.
    if (across) precision /= own_meeting + unfitted * workspace_.signal_ratios[other];
    if (counts) {
      const std::int32_t bin =
          (__builtin_bit_cast(std::int32_t, square(residual) * precision) >> kBinShift) - kFirstBin;
      ++bins_[std::clamp<std::int32_t>(bin, 0, kBins - 1)];
      ++residuals_;
    }
    if (residual <= usual) continue;
    const float extra = residual - usual;
    if (square(extra) * precision > partner_.squared_errors) partner_ = {other, extra, square(extra) * precision};
  }
}

void PairScan::offer_pair() {
  const ChannelSummary one = fitted_.noise.summaries[channel_], other = fitted_.noise.summaries[partner_.channel];
  float surprise = weigh_pair(one, other);
  if (surprise > pairs_.surprises[0]) {
    pairs_.first = static_cast<std::uint16_t>(channel_);
    pairs_.second = static_cast<std::uint16_t>(partner_.channel);
    pairs_.glitch = square(partner_.residual) < glitch_share(one) * glitch_share(other);
  }
  for (float& kept : pairs_.surprises) {
    if (surprise > kept) std::swap(surprise, kept);
  }
}

// By the likelihood of the correlation that is left between the two, once the signals and the allowances are taken out.
float PairScan::weigh_pair(const ChannelSummary& one, const ChannelSummary& other) const {
  const std::uint32_t first = channel_, second = partner_.channel;
  const float drift = kDriftAllowance * std::fabs(kernels::dot(one.segments, other.segments, kSegments));
  const float skewness = one.skewness * other.skewness;
  const float explained = fitted_.model.explained(first) * fitted_.model.explained(second);
  const float bending = kSquareLaw * std::fabs(skewness) * explained + kSmallShare * square_root(explained);
  const float left = partner_.residual - drift - (two_valued(one) || two_valued(other) ? 1 : kSmoothBending) * bending;

  const float first_root = fitted_.noise.root_samples[first], second_root = fitted_.noise.root_samples[second];
  const float unique = square_root(fitted_.model.unique(first, first_root) * fitted_.model.unique(second, second_root));
  const float link = clamped(smaller(left / unique, row_[second]), 0, kTightest);
  // For two channels whose memories decay geometrically, Bartlett's formula gives the mean of their samples.
  const float samples = 0.5F * (square(first_root) + square(second_root));
  const float value =
      fitted_.credit(one.presence, other.presence) * square_root(-samples * logarithm(1 - square(link)));
  return surprise_of(value, spike_size(one) * spike_size(other) / square_root(samples));
}

// The pairs that pass the level do so by amounts that are about exponential, and one is expected. Chernoff's bound on
// the sum of those amounts gives the limit.
float TightPairs::evidence(float inflation, float surprise) const {
  float excess = 0;
  for (const float found : surprises) excess += larger(found / inflation - level, 0);
  const float limit = square(1 + square_root(surprise - kSumSlack));
  return square_root((smaller(surprises[0] / inflation, level) + excess) / (level + limit));
}

bool TightPairs::best_holds(float inflation, float surprise) const {
  return surprises[0] / inflation > level + surprise;
}

float PairScan::inflation(float most, float errors) const {
  if (residuals_ == 0) return 1;
  const auto count = static_cast<float>(residuals_);
  float below = 0;
  std::uint32_t bin = 0;
  for (; below + static_cast<float>(bins_[bin]) < 0.5F * count; ++bin) below += static_cast<float>(bins_[bin]);
  const float share = (0.5F * count - below) / static_cast<float>(bins_[bin]);
  const float median = bin_start(bin) + share * (bin_start(bin + 1) - bin_start(bin));
  // The gains have taken up some of the noise. They are shrunk, and so never take all of it.
  const float freedom = larger(count - fitted_gains_, count / 3);
  const float estimate = median / kMedianOfSquare * count / freedom;
  return clamped(estimate * exponential(errors * kMedianError / square_root(freedom)), 1, most);
}

}  // namespace bitflock::detail
