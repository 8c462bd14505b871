// From the channels' margins to the chance that some channel is misplaced.

#include "detect/margins.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

constexpr float kOddChannel = 0.03F;  // See odds().
// The prior is fitted to the very margins that it judges, which flatters them.
constexpr float kCaution = 2;
constexpr float kHiddenGroup = 0.12F;

// Of measuring this margin in the right group. The true one is drawn from a normal law cut at 0, or from a flat one.
float likelihood(const MarginSums& sums, float margin, float odd) {
  const float deviation = square_root(1 + sums.spread), cut = square_root(sums.spread) * deviation;
  return normal_density((margin - sums.typical) / deviation) / deviation *
             normal_tail(-(sums.typical + margin * sums.spread) / cut) +
         odd * normal_tail(-margin);
}

void add_doubt(Scene& scene, std::uint32_t channel) {
  scene.budget.spend(kOddsCost);
  const Standing& standing = standing_of(scene, channel);
  if (unrelated(scene, standing)) return;
  MarginSums& sums = scene.margins;
  const float against = odds(scene, standing.margin, kOddChannel);
  float doubt = against / (1 + against) + normal_tail(standing.upright + 3);
  // A channel that barely follows its own group may belong to one that has not been found.
  doubt += kHiddenGroup * normal_tail(standing.strength);
  // Where a group's members truly differ, as under a common signal of unequal gains, the border between groups is
  // only as sure as their mean. No number of samples mends that.
  if (sums.lead_spread >= 1e-20F) {
    // That mean's error follows Student's law, here in its normal approximation.
    const float freedom = larger(sums.channels - static_cast<float>(scene.groups), 1);
    const float ratio = square(larger(standing.lead, 0)) * (group_of(scene, channel).size - 1) / sums.lead_spread;
    doubt += normal_tail(square_root(freedom * logarithm(1 + smaller(ratio, 1e9F) / freedom)));
  }
  sums.doubts[0] += doubt;
}

}  // namespace

bool unrelated(const Scene& scene, const Standing& standing) {
  return scene.margins.typical > kVeryClear && standing.strength < kFaint && !standing.inverted();
}

// Such odds stay valid however often they are looked at.
float odds(const Scene& scene, float margin, float odd_channel) {
  const MarginSums& sums = scene.margins;
  const float odd = odd_channel / (sums.channels * larger(sums.typical, 1));
  // Once the others are clear, the odd channel may also belong to no group at all.
  const float groupless = 2 * clamped(sums.typical - 5, 0, 3) * normal_density(margin);
  return (likelihood(sums, -margin, odd) + odd * groupless) / (likelihood(sums, margin, odd) + 1e-30F);
}

void set_doubt(Scene& scene, float chance) { scene.result.doubt = smaller(1, kCaution * chance); }

bool add_up_doubt(Scene& scene) {
  BITFLOCK_BEGIN(scene.resume);
  BITFLOCK_VISIT(add_doubt, kEveryone);
  set_doubt(scene, scene.margins.doubts[0]);
  BITFLOCK_END;
}

}  // namespace bitflock::detail
