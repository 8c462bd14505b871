// Hands the split to a named model's estimator.

#include <new>

#include "detect/scene.hpp"

namespace bitflock::detail {
namespace {

// The model's sizes count every channel, so the estimator labels them all. The scale keeps who took no part.
std::uint8_t* labels_before(const Scene& scene) { return reinterpret_cast<std::uint8_t*>(scene.memory.scale); }

// Out of line, so that its large frame is not on the stack during the solve.
[[gnu::noinline]] void begin(Scene& scene, void* memory) {
  for (std::uint32_t i = 0; i < scene.size(); ++i) labels_before(scene)[i] = scene.labels[i];
  Estimator& estimator = *new (memory) Estimator();  // It comes first in its memory.
  Arena arena(memory);
  const ModelMemory carved = ModelMemory::carve(arena, scene.config);
  estimator.start(*scene.matrix, scene.config, carved.estimator, scene.labels, scene.estimator);
}

}  // namespace

bool split_by_model(Scene& scene, void* memory, bool first, Budget& budget) {
  if (first) begin(scene, memory);
  Estimator& estimator = *std::launder(static_cast<Estimator*>(memory));
  if (!estimator.run(budget)) return false;
  for (std::uint32_t i = 0; i < scene.size(); ++i) {
    if (labels_before(scene)[i] >= kMaxGroups) scene.labels[i] = labels_before(scene)[i];
  }
  scene.result.certified = estimator.certified();
  scene.result.unique = estimator.unique();
  return true;
}

}  // namespace bitflock::detail
