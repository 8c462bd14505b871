// How margins and doubt differ under a named model, which has two groups of known sizes.

#include "detect/margins.hpp"

namespace bitflock::detail {
namespace {

constexpr float kOddChannelInModel = 3e-5F;  // See odds().

void add_odds(Scene& scene, std::uint32_t channel) {
  scene.budget.spend(kOddsCost);
  const float margin = standing_of(scene, channel).margin;
  float* const doubts = scene.margins.doubts;
  doubts[scene.memory.labels[channel]] += odds(scene, margin, kOddChannelInModel);
  // Only a wrong size forces a channel so far against its margin.
  if (margin < -3) doubts[0] = doubts[1] = 1;
}

// Fixed sizes allow only swaps. With an odd number of channels in halves, the larger may also lose one.
float chance_of_error(const Scene& scene) {
  const Config& config = scene.config;
  const bool uneven = config.size == 0 && config.model != Model::dense_subgraph && scene.size() % 2 != 0;
  const float* doubts = scene.margins.doubts;
  const Groups groups = groups_of(scene);
  return doubts[0] * doubts[1] + (uneven ? doubts[groups[1].size > groups[0].size ? 1 : 0] : 0);
}

}  // namespace

// Measures each score from midway between what a member of each group would show.
void score_by_model(const Scene& scene, const Group& own) {
  const float across = groups_of(scene)[1U - own.index].across;
  for (Group& group : groups_of(scene)) {
    // Only links to a planted dense group tell anything.
    if (scene.config.model == Model::dense_subgraph) group.weight = static_cast<float>(group.index);
    group.score = group.weight * (group.affinity - 0.5F * (group.within + across));
  }
}

bool add_up_model_doubt(Scene& scene) {
  BITFLOCK_BEGIN(scene.resume);
  BITFLOCK_VISIT(add_odds, kEveryone);
  set_doubt(scene, chance_of_error(scene));
  BITFLOCK_END;
}

}  // namespace bitflock::detail
