#include "detect/stream_test.hpp"

#include <algorithm>
#include <cmath>

#include "detect/stream_source.hpp"
#include "kernels/vector.hpp"
#include "support/resumable.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

constexpr std::uint32_t kChannelCost = 900;
constexpr std::uint8_t kMaxSweeps = 16;
// Segment means show only part of a drift: 80% of a step at worst.
constexpr float kDriftAllowance = 1.3F;
// A subgroup counts once its own correlation is this share of its group's.
constexpr float kMaterialShare = 0.3F;
// A subgroup that noise would mimic one time in twenty is not reported, but bars `settled`.
constexpr float kSuspicion = 0.2F;
// Weaker pairs could be two like responses to the shared signal.
constexpr float kStrongPair = 0.4F;
// Chance takes a channel's best pair this far past log(channels) at most one time in twenty.
constexpr float kBeyondChance = 3;

// Pearson's bound on the kurtosis is met by two-valued channels alone.
bool two_valued(const ChannelSummary& summary) { return summary.kurtosis < 1.01F * (square(summary.skewness) + 1); }

float entropy(float chance) {
  chance = std::clamp(chance, 1e-7F, 1 - 1e-7F);
  return -chance * logarithm(chance) - (1 - chance) * logarithm(1 - chance);
}

}  // namespace

bool StreamTest::run(std::uint32_t group, Budget& budget, float& evidence) {
  const std::uint32_t size = scene_.size(), pass = kernels::pass_cost(size);
  BITFLOCK_BEGIN(resume_);
  group_ = static_cast<std::uint8_t>(group);
  sums_ = {};
  sums_.members = static_cast<float>(scene_.count_members(group));
  sums_.chance_pair = logarithm(sums_.members) + kBeyondChance;
  for (channel_ = 0; channel_ < size; ++channel_) {
    BITFLOCK_SPEND(kChannelCost);
    weigh(channel_);
  }
  if (group != kEveryone) {
    BITFLOCK_AWAIT(scene_.multiply(scene_.memory.diagonal, scene_.pattern(), budget));
    BITFLOCK_SPEND(6 * pass);
    fit_outside_gains();
  }
  for (sweeps_ = 0; sweeps_ < kMaxSweeps; ++sweeps_) {
    BITFLOCK_SPEND(5 * pass);
    weigh_own_gains();
    BITFLOCK_AWAIT(scene_.multiply(scene_.memory.diagonal, scene_.pattern(), budget));
    BITFLOCK_SPEND(9 * pass);
    // Stop once the fit's error is far below the noise.
    if (update_own_gains() < 0.02F * square_root(sums_.reliability_squared)) break;
  }
  // The missing diagonal and the fitted signal take about three channels' worth of noise away.
  sums_.bulk = square_root(sums_.reliability_squared * std::max(1 - 3 / sums_.members, 0.25F));
  sums_.belief = 1 - (2 * sums_.bulk + sums_.shift) / std::max(sums_.shared, 2 * sums_.bulk + sums_.shift);
  BITFLOCK_SPEND(9 * pass);
  for (std::uint32_t i = 0; i < size; ++i) whiten(i);
  scene_.start_pattern_search(2, -1);
  BITFLOCK_AWAIT(scene_.solver.run(budget));
  evidence = 0;
  if (group != kEveryone && scene_.solver.value(0) < 2 * sums_.bulk + sums_.shift) BITFLOCK_FINISH;

  for (channel_ = 0; channel_ < size; ++channel_) {
    if (!scene_.in_group(channel_, group)) continue;
    BITFLOCK_SPEND(kChannelCost);
    project(channel_);
    BITFLOCK_SPEND(measure_row(channel_));
  }
  evidence = judge();
  if (scene_.solver.value(0) > scene_.noise_edge && 4 * drift_part() > scene_.solver.value(0))
    scene_.result.drift = true;
  BITFLOCK_END;
}

// The share of a channel's variance that the fitted signals explain.
float StreamTest::shared(std::uint32_t channel) const {
  return square(own_gains()[channel]) + square(outside_gains()[channel]);
}

// Reliability turns down channels with so few events that one coincidence would outweigh everything else.
StreamTest::Channel StreamTest::look_at(std::uint32_t channel) const {
  Channel seen{stream_.summary(channel), 0, 0, 0};
  const ChannelNoise noise(seen.summary);
  seen.unevenness = noise.unevenness;
  const float samples = noise.samples, events = square(samples / seen.summary.kurtosis);
  seen.root_samples = square_root(samples);
  seen.reliability = events / (events + 9 + samples / (2 * sums_.members));
  return seen;
}

// Leaves the squared weight in the scale, and marks the outsiders in the diagonal.
void StreamTest::weigh(std::uint32_t channel) {
  const bool member = scene_.in_group(channel, group_);
  float weight = 0;
  if (member) {
    const Channel seen = look_at(channel);
    weight = seen.reliability * seen.root_samples;
    sums_.reliability += seen.reliability;
    sums_.reliability_squared += square(seen.reliability);
    sums_.most_samples = std::max(sums_.most_samples, seen.summary.samples);
    sums_.shift += seen.reliability / seen.root_samples * (seen.unevenness + 1 / seen.root_samples);
  }
  scene_.memory.scale[channel] = weight;
  scene_.memory.diagonal[channel] = !member && scene_.assigned(channel) ? 1 : 0;
  own_gains()[channel] = member ? 0.3F : 0;
  outside_gains()[channel] = 0;
}

// A member's mean correlation with the outsiders is its gain times theirs, which is taken to be as large on average.
void StreamTest::fit_outside_gains() {
  float* totals = scene_.pattern();
  for (std::uint32_t i = 0; i < scene_.size(); ++i) totals[i] = scene_.labels[i] == group_ ? totals[i] : 0;
  const float outsiders = static_cast<float>(scene_.result.assigned) - sums_.members;
  const float unit = square_root(kernels::sum_abs(totals, scene_.size()) * outsiders / sums_.members) + 1e-12F;
  for (std::uint32_t i = 0; i < scene_.size(); ++i) outside_gains()[i] = std::max(totals[i] / unit, 0.0F);
}

void StreamTest::weigh_own_gains() {
  for (std::uint32_t i = 0; i < scene_.size(); ++i) {
    scene_.memory.diagonal[i] = scene_.memory.scale[i] * own_gains()[i] / std::max(1 - shared(i), 0.05F);
  }
}

// One step of weighted least squares on the off-diagonal entries, halved because full steps overshoot by exactly
// that much. Returns the size of the step, as an eigenvalue.
float StreamTest::update_own_gains() {
  const std::uint32_t size = scene_.size();
  const float *weighted = scene_.memory.diagonal, *products = scene_.pattern(), *outside = outside_gains();
  float* gains = own_gains();
  const float own_total = kernels::dot(gains, weighted, size), outside_total = kernels::dot(outside, weighted, size);
  float change = 0;
  sums_.shared = 0;
  for (std::uint32_t i = 0; i < size; ++i) {
    const float weight = scene_.memory.scale[i];
    if (weight == 0) continue;
    const float best = (products[i] - outside[i] * (outside_total - outside[i] * weighted[i])) /
                       std::max(own_total - gains[i] * weighted[i], 1e-12F);
    const float step = 0.5F * (std::clamp(best, 0.0F, 1.0F) - gains[i]);
    gains[i] += step;
    change += weight * step * step;
    sums_.shared += weight * shared(i);
  }
  return square_root(20 * change * own_total);
}

// A strong shared signal leaves less noise. Only as much of it is believed as stands above what noise alone would fit.
float StreamTest::unique(std::uint32_t channel) const { return std::max(1 - sums_.belief * shared(channel), 0.01F); }

void StreamTest::whiten(std::uint32_t channel) {
  float& weight = scene_.memory.scale[channel];
  scene_.memory.diagonal[channel] = shared(channel);
  weight = square_root(weight / unique(channel));
  sums_.own += square(weight * own_gains()[channel]);
}

// Adds up the row's squared residuals left of the diagonal, and weighs the largest of them as a pair.
std::uint32_t StreamTest::measure_row(std::uint32_t channel) {
  const Row row = scene_.row(channel);
  const float *weights = scene_.memory.scale, *own = own_gains(), *outside = outside_gains();
  float total = 0, largest = 0;
  std::uint32_t partner = channel;
  for (std::uint32_t j = 0; j < channel; ++j) {
    const float entry = square(weights[j] * (row.values[j] - own[channel] * own[j] - outside[channel] * outside[j]));
    total += entry;
    if (entry > largest) {
      largest = entry;
      partner = j;
    }
  }
  sums_.residual_squared += 2 * total * square(weights[channel]);
  if (group_ == kEveryone && partner != channel) {
    sums_.pair += std::max(pair_surprise(channel, partner, row.values[partner]) - sums_.chance_pair, 0.0F);
  }
  return row_cost(row) + 2 * kChannelCost;
}

// The information that two channels share beyond the common signal, as if they were binary with their kurtosis. It
// finds a tight pair among many channels, and among slow ones, long before an eigenvalue can.
float StreamTest::pair_surprise(std::uint32_t first, std::uint32_t second, float correlation) const {
  const float explained = own_gains()[first] * own_gains()[second], left = std::max(1 - explained, 0.05F);
  const float residual = std::min(std::fabs(correlation - explained) / left, std::fabs(correlation));
  if (residual < kStrongPair) return 0;
  const Channel one_seen = look_at(first), other_seen = look_at(second);
  const ChannelSummary &one = one_seen.summary, &other = other_seen.summary;
  float allowance = kDriftAllowance * std::fabs(kernels::dot(one.segments, other.segments, kSegments));
  if (two_valued(one)) allowance += std::fabs(square_law(one, first) * square_law(other, second));
  const float link = std::clamp(residual - allowance / left, 0.0F, 1.0F);
  // Given a strong common signal, even fair coins rarely go against it.
  const float kurtosis = square_root(one.kurtosis * other.kurtosis) + 4 * explained / left;
  const float rate = 0.5F - 0.5F * square_root(1 - 4 / (kurtosis + 3));
  const float information =
      entropy(rate) - rate * entropy(rate + link * (1 - rate)) - (1 - rate) * entropy(rate * (1 - link));
  // For two Markov channels, Bartlett's formula gives the mean of their independent samples.
  return information * 0.5F * (square(one_seen.root_samples) + square(other_seen.root_samples));
}

// A threshold turns one signal into several. This is the gain of its square, the next term of the Hermite series.
float StreamTest::square_law(const ChannelSummary& summary, std::uint32_t channel) const {
  const float gain = square_root(shared(channel));
  return gain * std::clamp(0.72F * summary.skewness * gain, -1.6F, 1.6F);
}

// What could fake a pattern matters only on the channels that the pattern lies on.
void StreamTest::project(std::uint32_t channel) {
  const Channel seen = look_at(channel);
  const ChannelSummary& summary = seen.summary;
  const float entry = scene_.pattern()[channel], share = entry * entry, explained = shared(channel);
  const float weighted = entry * scene_.memory.scale[channel], along = weighted * square_root(explained);
  sums_.square_law += weighted * square_law(summary, channel);
  sums_.cube_law += along * 0.7F * explained;
  // Channels that missed part of the stream saw the shared signal at a slightly different strength.
  sums_.absence += along * square_root(3 * square_root(1 / summary.samples - 1 / sums_.most_samples));
  kernels::axpy(sums_.segments, weighted, summary.segments, kSegments);
  sums_.concentration += share * share;
  sums_.top_reliability += share * seen.reliability;

  // A shared signal makes rare events come in bursts, and one such sample is a pattern by itself.
  const float burstiness = std::min(2 * square(summary.skewness) * explained, 8.0F);
  sums_.bursts += share * burstiness * std::min(0.25F + 3 * summary.kurtosis / square(seen.root_samples), 1.0F);
  // Real values may also be loud together, whatever their signs.
  sums_.most_swelling += share * (two_valued(summary) ? 1 + burstiness : (summary.kurtosis + 3) / 4) / unique(channel);
  // A Poisson quantile for the largest of all pairs' entries, whose steps are (kurtosis - 1) / root_samples high.
  const float rarity = scene_.surprise + 2 * (sums_.chance_pair - kBeyondChance);
  sums_.coincidence += share * seen.reliability *
                       (square_root(2 * rarity) + 0.24F * rarity * (summary.kurtosis - 1) / seen.root_samples);
}

float StreamTest::drift_part() const {
  return kDriftAllowance * kernels::dot(sums_.segments, sums_.segments, kSegments);
}

// The larger of the Tracy-Widom quantile and the outlier that one large entry makes.
float StreamTest::noise_edge(float inflation, float surprise) const {
  const float bulk = sums_.bulk, shift = sums_.shift * (square_root(inflation) + sums_.bursts),
              stretch = 1 + shift / bulk;
  // The tail falls as exp(-2/3 t^1.5) / (7 t^0.75), and the divisor pays for asking again and again.
  const float spread = sums_.top_reliability * stretch * (1 - 1.5F / sums_.members) *
                       exponential(logarithm(square(1.5F * surprise) * stretch * sums_.top_reliability / bulk) / 3);
  const float entry = std::max(sums_.coincidence * square_root(surprise / scene_.surprise), bulk);
  return square_root(inflation) * std::max(2 * bulk + shift + spread, entry + bulk * (bulk + shift) / entry);
}

float StreamTest::judge() const {
  const float top = scene_.solver.value(0);
  // The diagonal, the fit and the top eigenvalue take about seven channels' worth of the entries' noise.
  const float pure_noise = square(sums_.reliability) * std::max(1 - 7 / sums_.members, 0.2F) + 1e-30F;
  const float swelling = std::min((sums_.residual_squared - top * top) / pure_noise, sums_.most_swelling);
  // Noise that comes in bursts raises the top eigenvalue by more than it raises the entries' variance.
  const float inflation = 1.04F + 1.6F * std::max(swelling - 1, 0.0F);
  scene_.noise_edge = noise_edge(inflation, scene_.surprise);
  const float pattern = top - drift_part() - square(sums_.square_law) - square(sums_.cube_law) - square(sums_.absence);
  // A named model claims to be exact, so any pattern tells against it.
  const bool material = pattern * sums_.concentration * sums_.members > kMaterialShare * sums_.own;
  if (group_ != kEveryone && !material && !scene_.named_model()) return 0;
  if (group_ != kEveryone && pattern > noise_edge(inflation, kSuspicion)) scene_.suspect = true;
  const float pair = sums_.pair / (scene_.surprise + sums_.chance_pair - 2 * kBeyondChance + 1 + sums_.members / 20);
  return std::max(pattern / scene_.noise_edge, pair);
}

}  // namespace bitflock::detail
