// The stages that ask how many groups there are.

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

// Adds groups while some still split: only half as many as do, since one misplaced group can make two seem to.
// If the data do not support them all, it goes back to as many as they do, and stops.
bool regroup(Scene& scene) {
  Result& result = scene.result;
  const std::uint32_t before = scene.groups;
  if (scene.grown_too_far) return true;
  if (result.more_groups) {
    scene.groups =
        std::max(before, std::min({before + (scene.splits + 1U) / 2, scene.config.groups, result.assigned / 2}));
  } else if (before > 2) {
    scene.groups = std::max<std::uint32_t>(result.supported_groups, 2);
    scene.grown_too_far = true;
  }
  if (scene.groups == before) return true;
  scene.slot = Pipeline::kEmbed - 1;
  scene.growing = scene.groups > 2;
  scene.group = scene.splits = result.groups = result.supported_groups = 0;
  scene.suspect = result.more_groups = false;
  return true;
}

}  // namespace bitflock::detail
