#include "detect/margins.hpp"

#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

// Splitting one group along its noise gives margins of about 1.6 on average, and more if few channels are picked.
constexpr float kNoiseMargin = 1.8F;

float standard_errors(float value, float variance) {
  return clamped(value / square_root(larger(variance, 1e-30F)), -1e6F, 1e6F);
}

void measure(Scene& scene, std::uint32_t channel) {
  Standing& standing = standing_of(scene, channel);
  standing = {0, 0, kVeryClear, kVeryClear};
  Group& own = group_of(scene, channel);
  if (!own.usable) return;
  const float noise = scene.pipeline.noise(scene, focus(scene, channel), channel);
  if (scene.pipeline.rescore != nullptr) scene.pipeline.rescore(scene, own);
  // Only then does a score tell how well the channel follows a signal.
  const bool signals = scene.accumulator != nullptr && !scene.named_model();
  const float own_variance = noise * square(own.weight) * own.variance;

  float lead = 0, lead_noise = 0;
  for (const Group& other : groups_of(scene)) {
    if (&other == &own || !other.usable) continue;
    const float gap = own.score - other.score;
    const float apart = own_variance + noise * square(other.weight) * other.variance;
    const float together = 2 * noise * own.weight * other.weight * other.covariance;
    float margin = standard_errors(gap, apart - together);
    if (signals) {
      // The margin against being an inverted member of the other group. Between opposed groups it says nothing.
      const float upright = standard_errors(own.score + other.score, apart + together);
      if (scene.signs != nullptr && upright < margin) margin = upright;
      standing.upright = smaller(standing.upright, upright - 8 * smaller(together / apart, 0));
    }
    own.with[other.index].separation += margin;
    if (lead_noise == 0 || margin < standing.margin) {
      standing.margin = margin;
      lead = gap;
      lead_noise = larger(apart - together, 1e-30F);
    }
  }
  MarginSums& sums = scene.margins;
  sums.margins += precise(standing.margin);
  sums.squares += precise(square(standing.margin));
  if (!signals) return;
  standing.strength = standard_errors(own.score, own_variance);
  if (own.score > 0) standing.lead = lead / own.score;
  own.lead_by_score += lead * own.score;
  own.score_squared += square(own.score);
  // Among few channels, spread that looks like noise may be real.
  sums.lead_spread += lead * lead - lead_noise * larger(1 - 8 / sums.channels, 0);
}

// A group is supported if it stands apart from every group before it.
bool supported(const Scene& scene, const Group& group) {
  if (!group.usable) return false;
  for (const Group* other = groups_of(scene).begin(); other != &group; ++other) {
    const float separation = group.with[other->index].separation + other->with[group.index].separation;
    const float enough = kNoiseMargin + 1 / square_root(smaller(group.size, other->size));
    if (other->usable && !(separation > enough * (group.size + other->size))) return false;
  }
  return true;
}

void fit_prior_and_count_groups(Scene& scene) {
  MarginSums& sums = scene.margins;
  // Measured margins are the true ones plus noise of variance 1.
  sums.typical = static_cast<float>(sums.margins) / sums.channels;
  const float variance = static_cast<float>(sums.squares) / sums.channels - square(sums.typical);
  sums.spread = larger(variance - 1, 0) + 2 / sums.channels + 1e-4F * square(sums.typical);
  float scores = 1e-30F;
  for (const Group& group : groups_of(scene)) {
    sums.lead_spread -= square(group.lead_by_score) / (group.score_squared + 1e-30F);
    scores += group.score_squared;
    if (group.size != 0) ++scene.result.groups;
    if (supported(scene, group)) ++scene.result.supported_groups;
  }
  sums.lead_spread /= scores;
}

}  // namespace

bool measure_margins(Scene& scene) {
  BITFLOCK_BEGIN(scene.resume);
  scene.margins = {};
  scene.margins.channels = static_cast<float>(scene.result.assigned);
  BITFLOCK_VISIT(measure, kEveryone);
  fit_prior_and_count_groups(scene);
  BITFLOCK_END;
}

}  // namespace bitflock::detail
