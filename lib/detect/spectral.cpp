#include "detect/spectral.hpp"

#include "kernels/vector.hpp"
#include "support/resumable.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {

bool SpectralEmbedding::run(Scene& scene, Budget& budget) {
  BITFLOCK_BEGIN(resume_);
  // Negating a graph sinks the eigenvector that all its groups share, which leaves one fewer.
  dimensions_ = static_cast<std::uint8_t>(scene.groups - (scene.result.avoiding ? 1 : 0));
  for (channel_ = 0; channel_ < scene.size(); ++channel_) {
    {
      const Row row = scene.row(channel_);
      scene.memory.scale[channel_] = kernels::sum_abs(row);
      budget.spend(row_cost(row));
    }
    BITFLOCK_PAUSE();
  }
  for (; scene.warm < dimensions_; ++scene.warm) {
    BITFLOCK_SPEND(kernels::pass_cost(scene.size()));
    kernels::fill(scene.memory.eigenvectors[scene.warm], 0, scene.size());
  }
  BITFLOCK_SPEND(5 * kernels::pass_cost(scene.size()));
  start_solver(scene);
  BITFLOCK_AWAIT(scene.solver.run(budget));
  weigh_dimensions(scene);
  for (channel_ = 0; channel_ < scene.size(); ++channel_) {
    BITFLOCK_SPEND(24U * dimensions_ + 100);
    place(scene, channel_);
  }
  BITFLOCK_END;
}

void SpectralEmbedding::start_solver(Scene& scene) const {
  const DetectorMemory& memory = scene.memory;
  const float mean_degree = kernels::sum(memory.scale, scene.size()) / static_cast<float>(scene.result.assigned);
  for (std::uint32_t i = 0; i < scene.size(); ++i) {
    // A channel that takes no part gets the eigenvalue -1, below all others: wanted ones can be negative.
    memory.scale[i] = scene.assigned(i) ? 1 / square_root(memory.scale[i] + mean_degree + 1e-12F) : 1;
    memory.diagonal[i] = scene.assigned(i) ? 0 : -1;
  }
  const float* diagonal = scene.result.assigned < scene.size() ? memory.diagonal : nullptr;
  scene.product = AdjustedProduct(*scene.matrix, {memory.scale, diagonal, {}, nullptr}, memory.scratch);
  EigenSettings settings;
  settings.tolerance = 5e-3F;
  settings.seed = scene.config.seed;
  settings.warm = true;
  const Block wanted{memory.eigenvectors.data, dimensions_, memory.eigenvectors.stride};
  static_cast<void>(scene.solver.start(scene.product, wanted, memory.wide, settings));  // The sizes are valid.
}

// An eigenvector weighs by its eigenvalue's height above the mean of those not wanted, which the zero trace gives.
// Under a strong common signal that mean is negative, and so may the second eigenvalue be.
void SpectralEmbedding::weigh_dimensions(const Scene& scene) const {
  float total = 0;
  for (std::uint32_t j = 0; j < dimensions_; ++j) total += scene.solver.value(j);
  const std::uint32_t rest = scene.result.assigned - dimensions_;
  const float floor = rest != 0 ? -total / static_cast<float>(rest) : -1;
  for (std::uint32_t j = 0; j < dimensions_; ++j) scene.memory.tables[j] = square_root(scene.solver.value(j) - floor);
}

void SpectralEmbedding::place(const Scene& scene, std::uint32_t channel) const {
  float* point = scene.memory.pool + std::size_t{channel} * dimensions_;
  float length = 1e-30F;
  for (std::uint32_t j = 0; j < dimensions_; ++j) {
    point[j] = scene.memory.tables[j] * scene.memory.eigenvectors[j][channel];
    length += point[j] * point[j];
  }
  const float inverse = 1 / square_root(length);
  for (std::uint32_t j = 0; j < dimensions_; ++j) point[j] *= inverse;
}

}  // namespace bitflock::detail
