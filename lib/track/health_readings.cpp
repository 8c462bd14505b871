// From the totals to what each channel did since the last reading.

#include <cmath>

#include "kernels/vector.hpp"
#include "support/resumable.hpp"
#include "track/health.hpp"

namespace bitflock::detail {
namespace {

// The totals are good to about a millionth, and a reading must tell a thousandth of its own share of them.
constexpr float kLeastShare = 1.0F / 32;
constexpr std::uint32_t kFewestSamples = 8;
// A channel that was missing for more than this share of the samples is not judged by the rest,
constexpr float kMostMissing = 0.5F;
// unless this share of them were wild values.
constexpr float kAllWild = 0.9F;
// The products of larger variances could overflow.
constexpr float kLargestVariance = 1e30F;
// Channels that were off together share a correlation of about their taint, which this keeps well below a group's.
constexpr float kClean = 1.0F / 32;
// If they were off far from their usual level, that also shows as variance, and counts until it is all but forgotten.
constexpr float kMostSwelling = 1.25F;
constexpr float kForgotten = 1e-6F;
// A channel that is more skewed than this reports events.
constexpr float kEventful = 1;
// No channel is taken to follow its group more exactly than this share of noise.
constexpr float kLeastUnexplained = 0.01F;

}  // namespace

bool begin_reading(HealthMemory& health, std::uint64_t samples) {
  const Retention& memory = health.read;
  const std::uint32_t old = weight_by_now(health.memory, memory);
  health.fresh_share = health.fresh_samples = 0;
  if (!health.torn && samples >= health.samples && old <= memory.weight) {
    const std::uint64_t count = samples - health.samples;
    health.fresh_samples = smaller(at_most_a_word(count), memory.samples);
    health.fresh_share = static_cast<float>(memory.weight - old) / static_cast<float>(memory.weight);
    if (health.fresh_share < kLeastShare || count < kFewestSamples) return false;
  }
  health.memory = memory;
  health.samples = samples;
  health.torn = true;
  return true;
}

bool HomeLinks::run(Budget& budget) {
  const std::uint32_t size = matrix_.size();
  BITFLOCK_BEGIN(resume_);
  for (cursor_ = 0; cursor_ < size; ++cursor_) {
    enrol(cursor_);
    BITFLOCK_SPEND(48);
  }
  for (home_ = 0, cursor_ = 0; home_ < homes_; ++home_) {
    BITFLOCK_SPEND(4 * kernels::pass_cost(size));
    if (!indicate_home()) continue;
    BITFLOCK_AWAIT((cursor_ = matrix_.multiply(scratch_, sums_, cursor_, budget)) == 0);
    BITFLOCK_SPEND(8 * kernels::pass_cost(size));
    link_home();
  }
  BITFLOCK_END;
}

void HomeLinks::enrol(std::uint32_t channel) const {
  Vitals& vitals = health_.vitals[channel];
  const std::uint8_t home = records_[channel].anchor;
  const bool member = home != 0 && vitals.found == Health::ok && !health_.left_out.has(channel) && !vitals.resting;
  if (vitals.member != member || vitals.home != home) {
    if (vitals.member) health_.changed_homes |= 1U << (vitals.home - 1);
    if (member) health_.changed_homes |= 1U << (home - 1);
  }
  if (vitals.home != home && vitals.home != 0 && vitals.found == Health::ok) start_afresh(vitals);
  if (!vitals.member && signs_) vitals.against = records_[channel].inverted;
  vitals.home = home;
  vitals.member = member;
  health_.readings[channel] = Reading{};
}

// False if the home has no signal to compare with.
bool HomeLinks::indicate_home() const {
  std::uint32_t members = 0;
  for (std::uint32_t channel = 0; channel < matrix_.size(); ++channel) {
    const Vitals& vitals = health_.vitals[channel];
    const bool member = vitals.member && vitals.home == home_ + 1;
    scratch_[channel] = !member ? 0 : vitals.against ? -1 : 1;
    members += member ? 1 : 0;
  }
  health_.homes[home_] = {static_cast<float>(members), 1, 0, 0, 0};
  return members >= 2;
}

void HomeLinks::link_home() const {
  HomeReading& home = health_.homes[home_];
  const float mates = home.members - 1;
  const float within = larger(kernels::dot(scratch_, sums_, matrix_.size()) / (home.members * mates), 0);
  home.variance = within + (1 - within) / mates;
  const float per_mate = 1 / mates, to_correlation = 1 / (home.members * square_root(home.variance));
  for (std::uint32_t channel = 0; channel < matrix_.size(); ++channel) {
    Reading& reading = health_.readings[channel];
    if (scratch_[channel] != 0) {
      reading.link = scratch_[channel] * sums_[channel] * per_mate;
    } else {
      reading.rival =
          Rough(larger(reading.rival, (signs_ ? std::fabs(sums_[channel]) : sums_[channel]) * to_correlation));
    }
  }
}

bool Readout::run(Budget& budget) {
  while (channel_ < size_) {
    read(channel_++);
    if (budget.exhaust(Summaries::kCost + 256)) return false;
  }
  return true;
}

void Readout::read(std::uint32_t channel) const {
  Vitals& vitals = health_.vitals[channel];
  Reading& reading = health_.readings[channel];
  ChannelSummary summary = summaries_[channel];
  if (summary.samples == 0) summary.presence = 0;
  const bool in_range = summary.variance < kLargestVariance;
  // Each gives the value in the interval alone, and keeps the total for the next reading.
  const auto lately = [&](float& before, float now) {
    const float value = health_.fresh_share == 0 ? 0 : before + (now - before) / health_.fresh_share;
    before = now;
    return value;
  };
  const float presence = lately(vitals.presence, summary.presence);
  const float coupling =
      lately(vitals.coupling, in_range ? reading.link * square_root(summary.variance * summary.presence) : 0);
  const float change = lately(vitals.change, in_range ? summary.change * summary.variance : 0);
  const std::uint32_t wild = moments_ != nullptr ? moments_->wild_values(channel) : 0;
  const bool all_wild =
      wild > vitals.wild && static_cast<float>(wild - vitals.wild) >= kAllWild * health_.fresh_samples;
  vitals.wild = wild;

  const bool judged = vitals.home != 0 && vitals.found == Health::ok && !vitals.resting && in_range;
  recover(vitals, summary, clamped(presence, 0, 1));
  if (!judged) return;
  if (all_wild) {
    reading.samples = Rough(health_.fresh_share == 0 ? 0 : health_.fresh_samples);
  } else if (presence >= 1 - kMostMissing) {
    reading.samples = Rough(health_.fresh_samples * presence);
    reading.coupling = Rough(coupling / presence);
    reading.change = Rough(larger(change, 0) / square(presence));
  }
  if (summary.variance != 0) estimate_noise(vitals, summary, reading);
}

// Follows what is left in the totals of the time that a channel was off.
void Readout::recover(Vitals& vitals, const ChannelSummary& summary, float presence) const {
  if (!vitals.resting) {
    vitals.variance = Rough(smaller(summary.variance, kLargestVariance));
    return;
  }
  vitals.taint = Rough(vitals.taint + health_.fresh_share * ((vitals.was_off ? presence : 0) - vitals.taint));
  const bool clean =
      vitals.taint <
      (summary.variance <= kMostSwelling * vitals.variance || vitals.variance.is_zero() ? kClean : kForgotten);
  if (!vitals.was_off && clean && summary.presence >= 1 - kMostMissing) {
    vitals.resting = false;
    health_.switched = true;
  }
  if (health_.fresh_share != 0) vitals.was_off = vitals.off;
}

void Readout::estimate_noise(Vitals& vitals, const ChannelSummary& summary, Reading& reading) const {
  const ChannelNoise noise(summary);
  const float variance = health_.homes[vitals.home - 1].variance;
  const float strength = clamped(reading.link / square_root(variance), 0, 1);
  // Where the signal comes in rare events, so does the chance that the channel misses one.
  const float bursts = larger(square(summary.skewness), summary.kurtosis - 3) * strength * (1 - strength);
  reading.noise =
      Rough(summary.variance * variance * noise.memory * (1 - square(strength) + bursts + kLeastUnexplained));
  reading.events = Rough(1 / (noise.memory * larger(summary.kurtosis, 1)));
  if (reading.change > 0.5F * vitals.usual_change) vitals.eventful = std::fabs(summary.skewness) > kEventful;
  if (vitals.noise.is_zero()) vitals.noise = reading.noise, vitals.events = reading.events;
  if (vitals.known != 0 || vitals.relearns) return;
  vitals.known = summary.samples;
  vitals.usual_coupling = vitals.coupling / summary.presence;
  vitals.usual_change = vitals.change / square(summary.presence);
  vitals.usual_rival = reading.rival;
}

}  // namespace bitflock::detail
