#include "confirm/pattern_test.hpp"

#include <algorithm>
#include <cmath>

#include "confirm/allowances.hpp"
#include "kernels/vector.hpp"
#include "operators/rows.hpp"
#include "support/resumable.hpp"

namespace bitflock::detail {
namespace {

// Reading a row costs about as much as this many rows of a whole product.
constexpr float kRowCost = 6;
// The top eigenvalue of m channels' noise is near 2 sqrt(m), and its tail is as if the best of exp(m - 1) directions
// had been chosen. By Tracy and Widom's law, each unit of surprise then counts this many times the cube root of m.
constexpr float kTracyWidom = 0.75F;
// Channels with gaps met a signal at a strength of their own. A proof allows for this many standard errors of that,
// and a new group for one.
constexpr float kAbsenceErrors = 3;

void apply_weights(float* weighted, const Rough* weights, const float* values, std::uint32_t size) {
  for (std::uint32_t i = 0; i < size; ++i) weighted[i] = weights[i].is_zero() ? 0 : weights[i] * values[i];
}

}  // namespace

EigenSettings pattern_search_settings(std::uint32_t seed) {
  EigenSettings settings;
  settings.tolerance = 0.05F;
  settings.patience = 3;
  settings.seed = seed;
  return settings;
}

void ResidualMatrix::prepare(const float* signal, float members) {
  signal_ = signal;
  by_rows_ = workspace_.row != nullptr && kRowCost * members < static_cast<float>(size_);
  apply_weights(scratch_, workspace_.weights, signal, size_);
  const float length = kernels::dot(scratch_, scratch_, size_);
  // A weaker signal's direction is mostly noise.
  per_length_ = length > square_root(members) ? 1 / length : 0;
}

// `direction` is the weighted signal.
void ResidualMatrix::leave_out_signal(float* vector, const float* direction) const {
  if (per_length_ == 0) return;
  kernels::axpy(vector, -per_length_ * kernels::dot(direction, vector, size_), direction, size_);
}

// The model takes u u' from the matrix for each of four patterns u: the gains, the loadings, and the square and cube
// laws of the explained share h, which are skewness times h and h^1.5. The diagonal stays 0 for the first two.
// Flattened, because calls would make its slice too long in a build for size.
[[gnu::flatten]] void ResidualMatrix::subtract_model(float* y) const {
  const GroupModel& model = fitted_.model;
  float gain = 0, loading = 0, square_law = 0, cube_law = 0;  // Each pattern times x.
  for (std::uint32_t i = 0; i < size_; ++i) {
    if (workspace_.weights[i].is_zero()) continue;
    const float explained = model.explained(i), diagonal = explained * scratch_[i];
    gain += model.gain(i) * scratch_[i];
    loading += model.loading(i) * scratch_[i];
    square_law += fitted_.noise.skewness[i] * diagonal;
    cube_law += square_root(explained) * diagonal;
  }
  gain *= 1 + kSmallShare;  // The common signal's strength within one set is known only roughly.
  square_law *= kSquareLaw;
  cube_law *= kCubeLaw;
  for (std::uint32_t i = 0; i < size_; ++i) {
    if (workspace_.weights[i].is_zero()) continue;
    const float explained = model.explained(i);
    y[i] += explained * (scratch_[i] - square_law * fitted_.noise.skewness[i] - cube_law * square_root(explained)) -
            gain * model.gain(i) - loading * model.loading(i);
  }
}

std::uint32_t ResidualMatrix::multiply(const float* x, float* y, std::uint32_t cursor, Budget& budget) const {
  // Cursors past those of the matrix, for the steps after its product.
  constexpr std::uint32_t kSubtracting = ~1U, kWeighing = ~0U;
  const std::uint32_t pass = kernels::pass_cost(size_);
  if (cursor == 0) {
    kernels::scale(scratch_, 1, x, size_);
    apply_weights(y, workspace_.weights, signal_, size_);
    leave_out_signal(scratch_, y);
    apply_weights(scratch_, workspace_.weights, scratch_, size_);
    budget.spend(6 * pass);
  }
  if (cursor < kSubtracting) {
    const auto member = [this](std::uint32_t channel) { return !workspace_.weights[channel].is_zero(); };
    cursor = by_rows_ ? multiply_some_rows(*fitted_.matrix, member, workspace_.row, scratch_, y, cursor, budget)
                      : fitted_.matrix->multiply(scratch_, y, cursor, budget);
    if (cursor != 0) return cursor;
    if (budget.exhaust(6 * pass)) return kSubtracting;  // The subtraction is long, so it needs a fresh budget.
  }
  if (cursor != kWeighing) {
    subtract_model(y);
    if (budget.exhaust(14 * pass)) return kWeighing;
  }
  apply_weights(y, workspace_.weights, y, size_);
  apply_weights(scratch_, workspace_.weights, signal_, size_);
  leave_out_signal(y, scratch_);
  return 0;
}

float PatternTest::Strength::evidence(float inflation, Glitches treat) const {
  return (treat == Glitches::discount ? value - glitches : value) / proof.at(inflation);
}

bool PatternTest::run(Budget& budget) {
  const Partition& partition = fitted_.model.partition;
  BITFLOCK_BEGIN(resume_);
  std::fill_n(workspace_.weights, partition.size, Rough(0));
  BITFLOCK_EACH_CHANNEL(channel_, partition, weigh(channel_), 64);
  if (members_ < kFewest) BITFLOCK_FINISH;
  if (subject_ == Subject::signal) {
    take_signal();
  } else {
    start_solver();
    BITFLOCK_AWAIT(solver_.run(budget));
    status_ = solver_.status();
    if (status_ == Status::not_finite) BITFLOCK_FINISH;
    result_.strength.value = solver_.value(0);
    // Whatever its shape turns out to be only raises the limit.
    if (subject_ == Subject::suspect && solver_.value(0) <= suspicion()) BITFLOCK_FINISH;
  }
  for (channel_ = 0; channel_ < partition.size; ++channel_) {
    if (workspace_.weights[channel_].is_zero()) continue;
    BITFLOCK_SPEND(Summaries::kCost + 128);
    describe(channel_);
  }
  judge();
  BITFLOCK_END;
}

void PatternTest::weigh(std::uint32_t channel) {
  if (fitted_.model.partition.set_of(channel) != set_ || aside_.has(channel)) return;
  const float root_samples = fitted_.noise.root_samples[channel];
  workspace_.weights[channel] = Rough(square_root(root_samples / fitted_.model.unique(channel, root_samples)));
  ++members_;
}

// The eigenvalue of u u' without its diagonal, where u is the weighted loadings.
void PatternTest::take_signal() {
  float* const pattern = workspace_.pattern;
  const std::uint32_t size = fitted_.model.partition.size;
  apply_weights(pattern, workspace_.weights, fitted_.model.arrays.loadings, size);
  const float length = kernels::dot(pattern, pattern, size);
  kernels::scale(pattern, 1 / square_root(length + kNearZero), pattern, size);
  float diagonal = 0;
  for (std::uint32_t i = 0; i < size; ++i) diagonal += square(square(pattern[i]));
  result_.strength.value = length * (1 - diagonal);
}

void PatternTest::start_solver() {
  residual_.prepare(
      fitted_.model.set(set_).mean_loading != 0 ? fitted_.model.arrays.loadings : fitted_.model.arrays.gains, members_);
  const Block pattern{workspace_.pattern, 1, fitted_.model.partition.size};
  static_cast<void>(
      solver_.start(residual_, pattern, workspace_.solver, pattern_search_settings(seed_)));  // Valid sizes.
}

// What could fake a pattern matters only on the channels that it lies on.
void PatternTest::describe(std::uint32_t channel) {
  const ChannelSummary summary = fitted_.noise.summaries[channel];
  const ChannelNoise noise(summary);
  const float entry = workspace_.pattern[channel], size = std::fabs(entry), share = square(entry);
  const float weight = workspace_.weights[channel], root_samples = fitted_.noise.root_samples[channel];
  // Gaps leave a channel's noise as it is, but confine it to as many directions as the channel has samples.
  shape_.slowness += share / smaller(root_samples, square_root(noise.independent));
  shape_.loudness += share * tail_factor(noise.loudness, summary.skewness, fitted_.model.explained(channel));
  // The third moment of a slow channel's spectrum is half as large again as a white one's.
  shape_.bunching += share * (1.5F - 0.5F / noise.memory);
  shape_.spikes += share * spike_size(summary);
  shape_.cubed_skewness += size * share * std::fabs(summary.skewness);
  shape_.glitches += size * weight * square_root(glitch_share(summary));
  shape_.signal += size * weight * fitted_.model.loading(channel);
  kernels::axpy(shape_.segments, entry * weight, summary.segments, kSegments);
  shape_.presence += share * summary.presence;
  if (summary.presence == 1) return;
  // A correlation r that is measured on part of the stream is off by about r (1 - r) sqrt(2 / part - 2 / whole).
  const float missed = 1 / summary.presence - 1;
  const float error = smaller(2 * fitted_.model.unique(channel, root_samples), 1) * square_root(missed) / root_samples;
  shape_.absence += size * weight * square_root(fitted_.model.explained(channel) * error);
  shape_.exposure += size * weight * square_root(fitted_.model.explained(channel) * missed / root_samples);
}

// The larger of the edge of the noise's eigenvalues, and the outlier that its one largest entry can make.
PatternTest::Limit PatternTest::noise_limit(float surprise, float loudness) const {
  // The eigenvalue is the variance of a weighted sum of channels, less 1. Over the root of 2, it has unit variance.
  constexpr float kRootOfTwo = 1.4142136F;
  const float skewness =
      shape_.slowness * (kVarianceSkewness * loudness * shape_.bunching + kRootOfTwo * square(shape_.cubed_skewness));
  // The missing diagonal takes one channel's worth of the noise away, and so does a fitted signal.
  const float channels = members_ - (residual_.leaves_out_signal() ? 2.0F : 1.0F), rarity = surprise - kBoundSlack;
  const float directions = channels - 1 + kTracyWidom * rarity * power(channels, 1.0F / 3);
  const float bulk = kRootOfTwo * chance_limit(directions, 0), edge = kRootOfTwo * chance_limit(directions, skewness);
  const float entry =
      chance_limit(logarithm(0.5F * square(members_)) + rarity, shape_.slowness * square(shape_.spikes));
  const float others = larger(channels - 2, 0);
  return {bulk, larger(edge, square(entry) > others ? entry + others / entry : 0) - bulk};
}

float PatternTest::suspicion() const {
  const float tests = larger(static_cast<float>(fitted_.model.partition.groups), 1);
  return noise_limit(Strictness::kSuspicion + logarithm(tests), 1).at(fitted_.noise.inflation);
}

void PatternTest::judge() {
  const float top = result_.strength.value,
              drift = kDriftAllowance * kernels::dot(shape_.segments, shape_.segments, kSegments);
  const float absence = square(shape_.absence);
  result_.strength.value = fitted_.credit(shape_.presence, shape_.presence) * (top - drift - kAbsenceErrors * absence);
  result_.strength.glitches = square(shape_.glitches);
  result_.strength.proof = noise_limit(fitted_.strictness.proof, shape_.loudness);
  // Channels with gaps saw the signals for part of the stream, and each other channel's noise met them differently
  // there.
  float& bulk = result_.strength.proof.bulk;
  bulk = square_root(square(bulk) + members_ * square(shape_.exposure));
  // Loud spells and gaps may have made the pattern, but need not have, so they do not allay a suspicion.
  const float limit = suspicion();
  result_.beyond_gaps = top - drift - absence > limit;
  // Where the common signal's share is in doubt, so is the set's own.
  const float own = fitted_.model.own(set_), sure = own > 0 ? clamped(fitted_.model.least_own(set_) / own, 0, 1) : 0;
  // Noise among m channels lifts a pattern of strength s to s + m / s.
  const float seen = top - drift,
              pattern = 0.5F * (seen + square_root(square(seen) - 4 * fitted_.noise.inflation * (members_ - 2)));
  result_.share = seen > limit ? pattern / (sure * square(shape_.signal) + kNearZero) : 0;
  result_.drifting = top > result_.strength.proof.at(fitted_.noise.inflation) && drift > kSmallShare * top;
}

}  // namespace bitflock::detail
