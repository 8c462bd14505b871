// With auto_groups: chooses another number of groups, and goes back to split the channels again.

#include <algorithm>

#include "detect/margins.hpp"

namespace bitflock::detail {
namespace {

// A small group that is scattered over the others splits none of them, but leaves channels that barely follow theirs.
std::uint32_t count_strays(const Scene& scene) {
  std::uint32_t strays = 0;
  for (std::uint32_t channel = 0; channel < scene.size(); ++channel) {
    if (scene.assigned(channel) && standing_of(scene, channel).strength < kFaint) ++strays;
  }
  return strays;
}

std::uint32_t next_count(Scene& scene) {
  const Result& result = scene.result;
  const std::uint32_t count = scene.groups, most = std::min(scene.config.groups, result.assigned / 2);
  const float doubt = scene.margins.doubts[0], doubt_to_beat = scene.doubt_to_beat;
  scene.doubt_to_beat = 0;
  const std::uint32_t strays = count_strays(scene);
  const bool helped =
      result.supported_groups == count && doubt < doubt_to_beat && strays + kFewestToTest <= scene.strays;
  if (doubt_to_beat != 0 && !helped) {
    scene.grown_too_far = true;
    return count - 1;
  }
  // Only half as many as split, since one misplaced group can make two seem to.
  if (result.more_groups) return std::max(count, std::min(count + (scene.splits + 1U) / 2, most));
  if (result.supported_groups < count) {
    scene.grown_too_far = true;
    return std::min(count, std::max<std::uint32_t>(result.supported_groups, 2));
  }
  if (!(result.evidence > 1 && count < most && doubt > 1 - scene.config.confidence && strays >= kFewestToTest))
    return count;
  scene.doubt_to_beat = doubt / 2;
  scene.strays = strays;
  return count + 1;
}

}  // namespace

bool regroup(Scene& scene) {
  const std::uint32_t count = scene.grown_too_far ? scene.groups : next_count(scene);
  if (count == scene.groups) return true;
  Result& result = scene.result;
  scene.groups = count;
  scene.slot = Pipeline::kEmbed - 1;
  scene.growing = count > 2;
  scene.group = scene.splits = result.groups = result.supported_groups = 0;
  scene.suspect = result.more_groups = false;
  return true;
}

}  // namespace bitflock::detail
