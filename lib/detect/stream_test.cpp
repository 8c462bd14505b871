// Asks whether some channels of a stream hold more than one group. It fits what one group would show: a signal that
// they share, and one that they share with the other channels, both with gains of one sign. It then holds the top
// eigenvalue of what is left against the most that sampling noise gives. docs/verdict.md has the reasons.

#include <cmath>
#include <cstring>

#include "detect/channel_noise.hpp"
#include "kernels/vector.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

constexpr std::uint8_t kMaxFitSweeps = 16;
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

// Until the search for a pattern, that and the diagonal are free for products.
float* own_gains(const Scene& scene) { return scene.memory.gains[0]; }
float* outside_gains(const Scene& scene) { return scene.memory.gains[1]; }

// The share of a channel's variance that the fitted signals explain.
float shared(const Scene& scene, std::uint32_t channel) {
  return square(own_gains(scene)[channel]) + square(outside_gains(scene)[channel]);
}

// A strong shared signal leaves less noise. Only as much of it is believed as stands above what noise alone would fit.
float unique(const Scene& scene, float explained) { return larger(1 - scene.test.belief * explained, 0.01F); }

struct Member : ChannelNoise {
  Member(Scene& scene, std::uint32_t channel) : ChannelNoise(scene, channel), explained(shared(scene, channel)) {
    const float events = square(independent / kurtosis);
    reliability = events / (events + 9 + independent / (2 * scene.test.members));
    gain = square_root(explained);
    square_law = gain * clamped(0.72F * skewness * gain, -1.6F, 1.6F);
    two_valued = kurtosis < 1.01F * (square(skewness) + 1);
  }

  float explained, gain;
  // From 0 to 1. It turns down channels with so few events that one coincidence would outweigh everything else.
  float reliability;
  // A threshold turns one signal into several. This is the gain of its square, the next term of the Hermite series.
  float square_law;
  bool two_valued;  // Only such channels meet Pearson's bound on the kurtosis.
};

// Leaves the squared weight in the scale, and marks the outsiders in the diagonal.
void weigh(Scene& scene, std::uint32_t channel) {
  TestSums& sums = scene.test;
  if (scene.group != kEveryone && scene.memory.labels[channel] != scene.group) {
    scene.memory.diagonal[channel] = 1;
    return;
  }
  own_gains(scene)[channel] = 0.3F;
  const Member seen(scene, channel);
  scene.memory.scale[channel] = seen.reliability * seen.root_independent;
  sums.reliability += seen.reliability;
  sums.reliability_squared += square(seen.reliability);
  sums.most_samples = larger(sums.most_samples, seen.samples);
  sums.shift += seen.reliability / seen.root_independent * (seen.unevenness + 1 / seen.root_independent);
}

void add_outside(Scene& scene, std::uint32_t channel) {
  scene.test.outside += std::fabs(scene.memory.pattern[channel]);
}

// A member's mean correlation with the outsiders is its gain times theirs, which is taken to be as large on average.
void fit_outside_gain(Scene& scene, std::uint32_t channel) {
  const TestSums& sums = scene.test;
  const float outsiders = static_cast<float>(scene.result.assigned) - sums.members;
  const float unit = square_root(sums.outside * outsiders / sums.members) + 1e-12F;
  outside_gains(scene)[channel] = larger(scene.memory.pattern[channel] / unit, 0);
}

void weigh_own_gain(Scene& scene, std::uint32_t channel) {
  const float gain = own_gains(scene)[channel];
  const float weighted = scene.memory.scale[channel] * gain / larger(1 - shared(scene, channel), 0.05F);
  scene.memory.diagonal[channel] = weighted;
  scene.test.own_total += gain * weighted;
  scene.test.outside_total += outside_gains(scene)[channel] * weighted;
}

// One step of weighted least squares on the off-diagonal entries, halved because full steps overshoot by exactly that
// much.
void update_own_gain(Scene& scene, std::uint32_t channel) {
  TestSums& sums = scene.test;
  const float weight = scene.memory.scale[channel], weighted = scene.memory.diagonal[channel];
  const float outside = outside_gains(scene)[channel];
  float& gain = own_gains(scene)[channel];
  const float best = (scene.memory.pattern[channel] - outside * (sums.outside_total - outside * weighted)) /
                     larger(sums.own_total - gain * weighted, 1e-12F);
  const float step = 0.5F * (clamped(best, 0, 1) - gain);
  gain += step;
  sums.change += weight * step * step;
  sums.shared += weight * (square(gain) + square(outside));
}

void whiten(Scene& scene, std::uint32_t channel) {
  const float explained = shared(scene, channel);
  const float weight = square_root(scene.memory.scale[channel] / unique(scene, explained));
  scene.memory.diagonal[channel] = explained;
  scene.memory.scale[channel] = weight;
  scene.test.own += square(weight * own_gains(scene)[channel]);
}

float entropy(float chance) {
  chance = clamped(chance, 1e-7F, 1 - 1e-7F);
  return -chance * logarithm(chance) - (1 - chance) * logarithm(1 - chance);
}

// The information that two channels share beyond the common signal, as if they were binary with their kurtosis. It
// finds a tight pair among many channels, and among slow ones, long before an eigenvalue can.
float pair_surprise(Scene& scene, const Member& one, std::uint32_t second, float correlation) {
  const float explained = one.gain * own_gains(scene)[second], left = larger(1 - explained, 0.05F);
  const float residual = smaller(std::fabs(correlation - explained) / left, std::fabs(correlation));
  if (residual < kStrongPair) return 0;
  const Member other(scene, second);
  float allowance = kDriftAllowance * std::fabs(kernels::dot(one.segments, other.segments, kSegments));
  if (one.two_valued) allowance += std::fabs(one.square_law * other.square_law);
  const float link = clamped(residual - allowance / left, 0, 1);
  // Given a strong common signal, even fair coins rarely go against it.
  const float kurtosis = square_root(one.kurtosis * other.kurtosis) + 4 * explained / left;
  const float rate = 0.5F - 0.5F * square_root(1 - 4 / (kurtosis + 3));
  const float information =
      entropy(rate) - rate * entropy(rate + link * (1 - rate)) - (1 - rate) * entropy(rate * (1 - link));
  // For two Markov channels, Bartlett's formula gives the mean of their independent samples.
  return information * 0.5F * (one.independent + other.independent);
}

// Adds up the row's squared residuals left of the diagonal, and weighs the largest of them as a pair.
void measure_row(Scene& scene, std::uint32_t channel, const Member& seen) {
  const float* const row = scene.read(channel).values;
  const float *weights = scene.memory.scale, *own = own_gains(scene), *outside = outside_gains(scene);
  float total = 0, largest = 0;
  std::uint32_t partner = channel;
  for (std::uint32_t j = 0; j < channel; ++j) {
    const float entry = square(weights[j] * (row[j] - own[channel] * own[j] - outside[channel] * outside[j]));
    total += entry;
    if (entry > largest) {
      largest = entry;
      partner = j;
    }
  }
  TestSums& sums = scene.test;
  sums.residual_squared += 2 * total * square(weights[channel]);
  if (scene.group == kEveryone && partner != channel) {
    sums.pair += larger(pair_surprise(scene, seen, partner, row[partner]) - (sums.log_members + kBeyondChance), 0);
  }
}

// What could fake a pattern matters only on the channels that the pattern lies on.
void project(Scene& scene, std::uint32_t channel) {
  TestSums& sums = scene.test;
  const Member seen(scene, channel);
  const float entry = scene.memory.pattern[channel], share = entry * entry;
  const float weighted = entry * scene.memory.scale[channel], along = weighted * seen.gain;
  sums.square_law += weighted * seen.square_law;
  sums.cube_law += along * 0.7F * seen.explained;
  // Channels that missed part of the stream saw the shared signal at a slightly different strength.
  sums.absence += along * square_root(3 * square_root(1 / seen.samples - 1 / sums.most_samples));
  kernels::axpy(sums.segments, weighted, seen.segments, kSegments);
  sums.concentration += share * share;
  sums.top_reliability += share * seen.reliability;

  // A shared signal makes rare events come in bursts, and one such sample is a pattern by itself.
  const float burstiness = smaller(2 * square(seen.skewness) * seen.explained, 8);
  sums.bursts += share * burstiness * smaller(0.25F + 3 * seen.kurtosis / seen.independent, 1);
  // Real values may also be loud together, whatever their signs.
  sums.most_swelling +=
      share * (seen.two_valued ? 1 + burstiness : (seen.kurtosis + 3) / 4) / unique(scene, seen.explained);
  // A Poisson quantile for the largest of all pairs' entries, whose steps are (kurtosis - 1) / root_independent high.
  const float rarity = scene.surprise + 2 * sums.log_members;
  sums.coincidence += share * seen.reliability *
                      (square_root(2 * rarity) + 0.24F * rarity * (seen.kurtosis - 1) / seen.root_independent);
  measure_row(scene, channel, seen);
}

// The larger of the Tracy-Widom quantile and the outlier that one large entry makes.
float noise_edge(const Scene& scene, float root_inflation, float surprise) {
  const TestSums& sums = scene.test;
  const float bulk = sums.bulk, shift = sums.shift * (root_inflation + sums.bursts);
  const float stretched = sums.top_reliability * (1 + shift / bulk);
  // The tail falls as exp(-2/3 t^1.5) / (7 t^0.75), and the divisor pays for asking again and again.
  const float spread =
      stretched * (1 - 1.5F / sums.members) * power(square(1.5F * surprise) * stretched / bulk, 1.0F / 3);
  const float entry = larger(sums.coincidence * square_root(surprise / scene.surprise), bulk);
  return root_inflation * larger(2 * bulk + shift + spread, entry + bulk * (bulk + shift) / entry);
}

float weigh_pattern(Scene& scene, float top) {
  const TestSums& sums = scene.test;
  const float drift = kDriftAllowance * kernels::dot(sums.segments, sums.segments, kSegments);
  // The diagonal, the fit and the top eigenvalue take about seven channels' worth of the entries' noise.
  const float pure_noise = square(sums.reliability) * larger(1 - 7 / sums.members, 0.2F) + 1e-30F;
  const float swelling = smaller((sums.residual_squared - top * top) / pure_noise, sums.most_swelling);
  // Noise that comes in bursts raises the top eigenvalue by more than it raises the entries' variance.
  const float root_inflation = square_root(1.04F + 1.6F * larger(swelling - 1, 0));
  scene.noise_edge = noise_edge(scene, root_inflation, scene.surprise);
  if (top > scene.noise_edge && 4 * drift > top) scene.result.drift = true;
  const float pattern = top - drift - square(sums.square_law) - square(sums.cube_law) - square(sums.absence);
  if (scene.group != kEveryone) {
    // A named model claims to be exact, so any pattern tells against it.
    const bool material = pattern * sums.concentration * sums.members > kMaterialShare * sums.own;
    if (!material && !scene.named_model()) return 0;
    if (pattern > noise_edge(scene, root_inflation, kSuspicion)) scene.suspect = true;
  }
  const float pair = sums.pair / (scene.surprise + sums.log_members + (1 - kBeyondChance) + sums.members / 20);
  return larger(pattern / scene.noise_edge, pair);
}

}  // namespace

bool test_stream(float members, Scene& scene) {
  const std::uint32_t group = scene.group;
  TestSums& sums = scene.test;
  BITFLOCK_BEGIN(scene.resume);
  sums = {};
  sums.members = members;
  sums.log_members = logarithm(members);
  std::memset(scene.memory.scale, 0,
              static_cast<std::size_t>(scene.memory.diagonal + scene.size() - scene.memory.scale) * sizeof(float));
  BITFLOCK_VISIT(weigh, kEveryone);
  if (group != kEveryone) {
    BITFLOCK_AWAIT(scene.multiply(scene.memory.diagonal));
    BITFLOCK_VISIT(add_outside, group);
    BITFLOCK_VISIT(fit_outside_gain, group);
  }
  scene.round = kMaxFitSweeps;
  do {
    sums.own_total = sums.outside_total = sums.change = sums.shared = 0;
    BITFLOCK_VISIT(weigh_own_gain, kEveryone);
    BITFLOCK_AWAIT(scene.multiply(scene.memory.diagonal));
    BITFLOCK_VISIT(update_own_gain, group);
    // Stop once the step, as an eigenvalue, is far below the noise.
  } while (--scene.round != 0 && sums.change * sums.own_total >= 2e-5F * sums.reliability_squared);
  // The missing diagonal and the fitted signal take about three channels' worth of the noise away.
  sums.bulk = square_root(sums.reliability_squared * larger(1 - 3 / sums.members, 0.25F));
  sums.edge = 2 * sums.bulk + sums.shift;
  sums.belief = 1 - sums.edge / larger(sums.shared, sums.edge);
  BITFLOCK_VISIT(whiten, group);
  scene.start_pattern_search(2, -1);
  BITFLOCK_AWAIT(scene.solver.run(scene.budget));
  scene.evidence = 0;
  sums.top = scene.solver.value(0);
  if (group == kEveryone || sums.top >= sums.edge) {
    BITFLOCK_VISIT(project, group);
    scene.evidence = weigh_pattern(scene, sums.top);
  }
  BITFLOCK_END;
}

}  // namespace bitflock::detail
