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
constexpr float kStrongPair = 0.5F;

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
  for (channel_ = 0; channel_ < size; ++channel_) {
    BITFLOCK_SPEND(kChannelCost);
    whiten(channel_);
  }
  scene_.start_pattern_search(2, -1);
  BITFLOCK_AWAIT(scene_.solver.run(budget));
  evidence = 0;
  if (group != kEveryone && scene_.solver.value(0) < noise_edge(1, kSuspicion)) BITFLOCK_FINISH;

  for (channel_ = 0; channel_ < size; ++channel_) {
    if (!scene_.in_group(channel_, group)) continue;
    BITFLOCK_SPEND(kChannelCost);
    project(channel_);
    BITFLOCK_SPEND(measure_row(channel_));
  }
  evidence = judge();
  if (scene_.solver.value(0) > scene_.noise_edge && 4 * drift_part() > scene_.solver.value(0)) scene_.result.drift = true;
  BITFLOCK_END;
}

// The share of a channel's variance that the fitted signals explain.
float StreamTest::shared(std::uint32_t channel) const {
  return square(own_gains()[channel]) + square(outside_gains()[channel]);
}

// Turns down channels with so few events that one coincidence would outweigh everything else.
float StreamTest::reliability(const ChannelSummary& summary, const ChannelNoise& noise) const {
  const float events = square(noise.samples / summary.kurtosis);
  return events / (events + 9 + noise.samples / (2 * sums_.members));
}

// Leaves the squared weight in the scale, and marks the outsiders in the diagonal.
void StreamTest::weigh(std::uint32_t channel) {
  const bool member = scene_.in_group(channel, group_);
  float weight = 0;
  if (member) {
    const ChannelSummary summary = stream_.summary(channel);
    const ChannelNoise noise(summary);
    const float trust = reliability(summary, noise), root = square_root(noise.samples);
    weight = trust * root;
    sums_.reliability += trust;
    sums_.reliability_squared += trust * trust;
    sums_.top_reliability = std::max(sums_.top_reliability, trust);
    sums_.most_samples = std::max(sums_.most_samples, summary.samples);
    sums_.shift += trust * (1.5F - 0.5F / noise.memory) / root;
    // A Poisson quantile for the largest of all pairs, whose steps are (kurtosis - 1) / root high.
    const float rarity = scene_.surprise + logarithm(square(sums_.members));
    const float quantile = square_root(2 * rarity) + 0.24F * rarity * (summary.kurtosis - 1) / root;
    sums_.coincidence = std::max(sums_.coincidence, trust * quantile);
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
void StreamTest::whiten(std::uint32_t channel) {
  float& weight = scene_.memory.scale[channel];
  scene_.memory.diagonal[channel] = shared(channel);
  if (weight == 0) return;
  const float noise_fit = 2 * square_root(sums_.reliability_squared) + sums_.shift;
  const float belief = 1 - noise_fit / std::max(sums_.shared, noise_fit);
  const float unique = std::max(1 - belief * shared(channel), 0.01F);
  const ChannelSummary summary = stream_.summary(channel);
  const float kurtosis = summary.kurtosis;
  // A shared signal makes rare events come in bursts, and one such sample is a pattern by itself.
  sums_.bursts += weight / summary.samples * std::min(2 * square(summary.skewness) * shared(channel), 8.0F);
  // No binary channel's variance, given the shared signal, can swing more than this.
  sums_.inflation += weight / kurtosis * (kurtosis + 3) / (4 * unique);
  sums_.inflation_of += weight / kurtosis;
  weight = square_root(weight / unique);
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
    sums_.pair = std::max(sums_.pair, pair_surprise(channel, partner, row.values[partner]));
  }
  return row_cost(row) + 2 * kChannelCost;
}

// The information that two channels share beyond the common signal, as if they were binary with their kurtosis. It
// finds a tight pair among many channels, and among slow ones, long before an eigenvalue can.
float StreamTest::pair_surprise(std::uint32_t first, std::uint32_t second, float correlation) const {
  const float explained = own_gains()[first] * own_gains()[second], unique = std::max(1 - explained, 0.05F);
  const float residual = std::min(std::fabs(correlation - explained) / unique, std::fabs(correlation));
  if (residual < kStrongPair) return 0;
  const ChannelSummary one = stream_.summary(first), other = stream_.summary(second);
  float allowance = kDriftAllowance * std::fabs(kernels::dot(one.segments, other.segments, kSegments));
  if (two_valued(one)) allowance += std::fabs(square_law(one, first) * square_law(other, second));
  const float link = std::clamp(residual - allowance / unique, 0.0F, 1.0F);
  // Given a strong common signal, even fair coins rarely go against it.
  const float kurtosis = square_root(one.kurtosis * other.kurtosis) + 4 * explained / unique;
  const float rate = 0.5F - 0.5F * square_root(1 - 4 / (kurtosis + 3));
  const float information =
      entropy(rate) - rate * entropy(rate + link * (1 - rate)) - (1 - rate) * entropy(rate * (1 - link));
  return information * square_root(ChannelNoise(one).samples * ChannelNoise(other).samples);
}

// A threshold turns one signal into several. This is the gain of its square, the next term of the Hermite series.
float StreamTest::square_law(const ChannelSummary& summary, std::uint32_t channel) const {
  const float gain = square_root(shared(channel));
  return gain * std::clamp(0.72F * summary.skewness * gain, -1.6F, 1.6F);
}

void StreamTest::project(std::uint32_t channel) {
  const ChannelSummary summary = stream_.summary(channel);
  const float entry = scene_.pattern()[channel], weighted = entry * scene_.memory.scale[channel];
  sums_.square_law += weighted * square_law(summary, channel);
  sums_.cube_law += weighted * 0.7F * shared(channel) * square_root(shared(channel));
  // Channels that missed part of the stream saw the shared signal at a slightly different strength.
  sums_.absence += weighted * square_root(shared(channel) * 3 * square_root(1 / summary.samples - 1 / sums_.most_samples));
  kernels::axpy(sums_.segments, weighted, summary.segments, kSegments);
  sums_.concentration += square(entry * entry);
}

float StreamTest::drift_part() const {
  return kDriftAllowance * kernels::dot(sums_.segments, sums_.segments, kSegments);
}

// The larger of the Tracy-Widom quantile and the outlier that one large entry makes.
float StreamTest::noise_edge(float inflation, float surprise) const {
  // The missing diagonal and the fitted signal take about three channels' worth of noise away.
  const float bulk = square_root(sums_.reliability_squared * std::max(1 - 3 / sums_.members, 0.25F));
  const float shift = sums_.shift * inflation + sums_.bursts, stretch = 1 + shift / bulk;
  // The tail falls as exp(-2/3 t^1.5) / (7 t^0.75), and the divisor pays for asking again and again.
  const float spread = sums_.top_reliability * stretch * (1 - 1.5F / sums_.members) *
                       exponential(logarithm(square(1.5F * surprise) * stretch * sums_.top_reliability / bulk) / 3);
  const float entry = std::max(sums_.coincidence * square_root(surprise / scene_.surprise), bulk);
  return square_root(inflation) * std::max(2 * bulk + shift + spread, entry + bulk * (bulk + shift) / entry);
}

float StreamTest::judge() const {
  const float top = scene_.solver.value(0);
  const float pure_noise = std::max(square(sums_.reliability) - sums_.reliability_squared, 1e-30F);
  const float swelling = std::min((sums_.residual_squared - top * top) / pure_noise, sums_.inflation / sums_.inflation_of);
  // Noise that comes in bursts raises the top eigenvalue by more than it raises the entries' variance.
  const float inflation = 1.04F + 2 * std::max(swelling - 1, 0.0F);
  scene_.noise_edge = noise_edge(inflation, scene_.surprise);
  const float pattern = top - drift_part() - square(sums_.square_law) - square(sums_.cube_law) - square(sums_.absence);
  // A named model claims to be exact, so any pattern tells against it.
  const bool material = pattern * sums_.concentration * sums_.members > kMaterialShare * sums_.own;
  if (group_ != kEveryone && !material && !scene_.named_model()) return 0;
  if (group_ != kEveryone && pattern > noise_edge(inflation, kSuspicion)) scene_.suspect = true;
  const float pair = sums_.pair / (inflation * (scene_.surprise + 1 + logarithm(square(sums_.members))));
  return std::max(pattern / scene_.noise_edge, pair);
}

}  // namespace bitflock::detail
