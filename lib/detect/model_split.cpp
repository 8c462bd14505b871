// Hands the split to a named model's estimator.

#include <new>

#include "detect/scene.hpp"

namespace bitflock::detail {

bool split_by_model(Scene& scene, void* memory, bool first, Budget& budget) {
  Arena arena(memory);
  const ModelMemory carved = ModelMemory::carve(arena, scene.config);
  // The model's sizes count every channel, so the estimator labels them all. The scale keeps who took no part.
  auto* before = reinterpret_cast<std::uint8_t*>(scene.memory.scale);
  if (first) {
    for (std::uint32_t i = 0; i < scene.size(); ++i) before[i] = scene.labels[i];
    new (carved.object) Estimator();
    carved.object->start(*scene.matrix, scene.config, carved.estimator, scene.labels, scene.estimator);
  }
  if (!carved.object->run(budget)) return false;
  for (std::uint32_t i = 0; i < scene.size(); ++i) {
    if (before[i] >= kMaxGroups) scene.labels[i] = before[i];
  }
  scene.result.certified = carved.object->certified();
  scene.result.unique = carved.object->unique();
  return true;
}

}  // namespace bitflock::detail
