// The stages that ask whether there are groups, and groups within them.

#include <algorithm>

#include "detect/group_table.hpp"

namespace bitflock::detail {

bool test_everyone(Scene& scene) {
  const std::uint32_t assigned = scene.result.assigned;
  if (assigned >= kFewestToTest) {
    scene.group = kEveryone;
    if (!scene.pipeline.test(static_cast<float>(assigned), scene)) return false;
    scene.result.evidence = scene.evidence;
  }
  scene.group = 0;
  scene.groups = std::min(scene.config.auto_groups ? 2 : scene.config.groups, assigned);
  if (assigned == 0) scene.slot = Pipeline::kTrack - 1;
  return true;
}

bool test_groups(Scene& scene) {
  for (; scene.result.evidence > 1 && scene.group < scene.groups; ++scene.group) {
    const float members = groups_of(scene)[scene.group].size;
    if (members < kFewestToTest) continue;
    if (!scene.pipeline.test(members, scene)) return false;
    if (scene.evidence <= 1) continue;
    ++scene.splits;
    scene.result.more_groups = true;
    if (!scene.config.auto_groups) break;
  }
  return true;
}

}  // namespace bitflock::detail
