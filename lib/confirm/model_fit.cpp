#include "confirm/model_fit.hpp"

#include <algorithm>

#include "kernels/vector.hpp"
#include "support/resumable.hpp"

namespace bitflock::detail {
namespace {

// Each step shrinks a loading's error by its share of the group's, so only very small groups need more than two.
std::uint32_t loading_steps(const GroupModel& model) {
  constexpr float kLargeGroup = 24;  // Two steps leave it under 0.2% of the first error.
  for (std::uint32_t set = 0; set < model.partition.sets(); ++set) {
    if (model.set(set).mean_loading != 0 && model.set(set).size < kLargeGroup) return 5;
  }
  return 2;
}

void clear_totals(const FitWorkspace& workspace, const Partition& partition) {
  std::fill_n(workspace.totals, partition.sets(), SetTotals{});
}

}  // namespace

bool LinkFit::run(Budget& budget) {
  const Partition& partition = fitted_.model.partition;
  BITFLOCK_BEGIN(resume_);
  std::fill_n(fitted_.model.arrays.sets, partition.sets(), SetFit{});
  BITFLOCK_EACH_CHANNEL(channel_, partition, count(channel_), 80);
  for (set_ = 0; set_ < partition.sets(); ++set_) {
    link_set(set_);
    BITFLOCK_SPEND(4 * kernels::pass_cost(partition.size));
  }
  clear_totals(workspace_, partition);
  if (partition.groups == 0) BITFLOCK_FINISH;
  BITFLOCK_EACH_CHANNEL(channel_, partition, add_outside(channel_), 64 + 16 * partition.sets());
  BITFLOCK_END;
}

void LinkFit::count(std::uint32_t channel) {
  SetFit& fit = fitted_.model.set(fitted_.model.partition.set_of(channel));
  ++channels_;
  const float share = 1 / ++fit.size;
  // Variances add up, so this mean is harmonic.
  const float root_samples = fitted_.noise.root_samples[channel];
  fit.root_samples = fit.size == 1 ? root_samples : 1 / ((1 - share) / fit.root_samples + share / root_samples);
  fit.skewness += share * (fitted_.noise.skewness[channel] - fit.skewness);
}

void LinkFit::link_set(std::uint32_t set) const {
  const GroupModel& model = fitted_.model;
  const Partition& partition = model.partition;
  clear_totals(workspace_, partition);
  for (std::uint32_t channel = 0; channel < partition.size; ++channel) {
    if (partition.takes_part(channel))
      workspace_.totals[partition.set_of(channel)].first += precise(fitted_.sums[set][channel]);
  }
  for (std::uint32_t other = 0; other <= set; ++other) {
    const float pairs = model.set(set).size * (model.set(other).size - (other == set ? 1.0F : 0.0F));
    model.link(set, other) = model.link(other, set) =
        pairs > 0 ? static_cast<float>(workspace_.totals[other].first) / pairs : 0;
  }
  SetFit& fit = model.set(set);
  fit.within = model.link(set, set);
  fit.mean_noise = larger(1 - fit.within, GroupModel::kLeastUnique) / larger(fit.size, 1);
}

void LinkFit::add_outside(std::uint32_t channel) const {
  const Partition& partition = fitted_.model.partition;
  const std::uint32_t own = partition.set_of(channel);
  float deviation = 0;
  for (std::uint32_t set = 0; set < partition.sets(); ++set) {
    if (set != own)
      deviation += fitted_.sums[set][channel] - fitted_.model.link(own, set) * fitted_.model.set(set).size;
  }
  workspace_.totals[own].second += precise(square(deviation / larger(channels_ - fitted_.model.set(own).size, 1)));
}

float LinkFit::scatter() const {
  float squares = 0, freedom = 0;
  for (std::uint32_t set = 0; set < fitted_.model.partition.sets(); ++set) {
    squares += static_cast<float>(workspace_.totals[set].second);
    freedom += larger(fitted_.model.set(set).size - 1, 0);
  }
  return squares / larger(freedom, 1);
}

bool ChannelFit::run(Budget& budget) {
  const Partition& partition = fitted_.model.partition;
  BITFLOCK_BEGIN(resume_);
  kernels::fill(fitted_.model.arrays.gains, 0, partition.size);
  kernels::fill(fitted_.model.arrays.loadings, 0, partition.size);
  clear_totals(workspace_, partition);
  BITFLOCK_EACH_CHANNEL(channel_, partition, fit_gain(channel_), ChannelScores::kCostPerSet + 96 * partition.sets());
  expect_members();
  for (step_ = 0; step_ < loading_steps(fitted_.model); ++step_) {
    total_loadings();
    BITFLOCK_EACH_CHANNEL(channel_, partition, fit_loading(channel_), 64);
  }
  BITFLOCK_END;
}

// A signal whose eigenvalue is under the root of the set's size is lost in the noise, and fitting it would add more.
bool ChannelFit::has_signal(std::uint32_t set) const {
  const GroupModel& model = fitted_.model;
  const SetFit& fit = model.set(set);
  const bool is_group = set < model.partition.groups || model.partition.groups == 0;
  return is_group && model.own(set) * fit.root_samples > model.mean_noise(set) * square_root(fit.size);
}

// Starts the loading at its group's mean, and adds up the excesses and their squares less noise.
void ChannelFit::fit_gain(std::uint32_t channel) const {
  const GroupModel& model = fitted_.model;
  const std::uint32_t set = model.partition.set_of(channel);
  SetFit& fit = model.set(set);
  const ChannelScores scores(fitted_, channel);
  const ChannelScores::Excess excess = scores.excess(set);
  model.gain(channel) = excess.gain;
  fit.mean_gain += excess.gain;
  fit.trust += excess.trust;
  workspace_.excess[channel] = excess.value * scores.others(set);
  if (!has_signal(set)) return;
  model.loading(channel) = square_root(model.own(set));
  workspace_.totals[set].first += precise(excess.value);
  workspace_.totals[set].second += precise(square(excess.value) - excess.variance);
}

// Channels that do not belong would drag a plain mean down, so each excess is weighted by itself.
void ChannelFit::expect_members() const {
  const GroupModel& model = fitted_.model;
  for (std::uint32_t set = 0; set < model.partition.sets(); ++set) {
    SetFit& fit = model.set(set);
    SetTotals& totals = workspace_.totals[set];
    const float weighted = totals.first > 0 ? static_cast<float>(totals.second / totals.first) : 0;
    fit.mean_gain /= larger(fit.size, 1);
    fit.trust /= larger(fit.size, 1);
    fit.typical = larger(model.own(set), weighted);
    fit.mean_loading = totals.first > 0 ? square_root(model.own(set)) : 0;
    totals.first *= precise(fit.size - 1);
    totals.second = precise(fit.size * square(fit.mean_loading));
  }
}

// A channel's excesses add up to b_i (B - b_i), where B is the sum of its group's loadings. So B^2 is the sum of all
// the excesses, in `first`, and of the squared loadings, in `second`.
void ChannelFit::total_loadings() const {
  for (std::uint32_t set = 0; set < fitted_.model.partition.sets(); ++set) {
    SetFit& fit = fitted_.model.set(set);
    SetTotals& totals = workspace_.totals[set];
    if (fit.mean_loading != 0)
      fit.mean_loading = square_root(static_cast<float>(totals.first + totals.second)) / fit.size;
    totals.second = 0;
  }
}

void ChannelFit::fit_loading(std::uint32_t channel) const {
  const std::uint32_t set = fitted_.model.partition.set_of(channel);
  const SetFit& fit = fitted_.model.set(set);
  float& loading = fitted_.model.loading(channel);
  const float others = fit.size * fit.mean_loading - loading;
  loading = others > kNearZero ? clamped(workspace_.excess[channel] / others, 0, 1) : 0;
  workspace_.totals[set].second += precise(square(loading));
}

}  // namespace bitflock::detail
