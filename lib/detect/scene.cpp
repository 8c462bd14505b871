#include "detect/scene.hpp"

namespace bitflock::detail {

std::uint32_t Scene::count_members(std::uint32_t group) const {
  std::uint32_t members = 0;
  for (std::uint32_t i = 0; i < size(); ++i) members += in_group(i, group) ? 1U : 0U;
  return members;
}

bool Scene::multiply(float* x, float* y, Budget& budget) {
  cursor = matrix->multiply({x, 1, size()}, {y, 1, size()}, cursor, budget);
  return cursor == 0;
}

void Scene::start_pattern_search(std::uint32_t terms, float weight, float stop_above) {
  term_weights[0] = term_weights[1] = weight;
  const std::uint32_t stride = memory.scratch.stride;
  product = AdjustedProduct(*matrix, {memory.scale, memory.diagonal, {memory.pool, terms, stride}, term_weights},
                            memory.scratch);
  // Only a pattern that stands clear of the noise matters, and such a one emerges within a few iterations.
  EigenSettings settings;
  settings.tolerance = 0.05F;
  settings.max_iterations = 40;
  settings.patience = 3;
  settings.seed = config.seed;
  settings.stop_above = stop_above;
  static_cast<void>(solver.start(product, {pattern(), 1, stride}, memory.narrow, settings));  // The sizes are valid.
}

}  // namespace bitflock::detail
