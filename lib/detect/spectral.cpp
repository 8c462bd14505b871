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
  BITFLOCK_SPEND(5 * kernels::pass_cost(scene.size()));
  even_out_degrees(scene);
  for (channel_ = 0; channel_ < scene.size(); ++channel_) {
    BITFLOCK_SPEND(40U * dimensions_ + 20);
    seed(scene, channel_);
  }
  start_solver(scene);
  BITFLOCK_AWAIT(scene.solver.run(budget));
  weigh_dimensions(scene);
  for (channel_ = 0; channel_ < scene.size(); ++channel_) {
    BITFLOCK_SPEND(24U * dimensions_ + 100);
    place(scene, channel_);
  }
  BITFLOCK_END;
}

void SpectralEmbedding::even_out_degrees(const Scene& scene) {
  float* scale = scene.memory.scale;
  const float mean_degree = kernels::sum(scale, scene.size()) / static_cast<float>(scene.result.assigned);
  for (std::uint32_t i = 0; i < scene.size(); ++i) scale[i] = 1 / square_root(scale[i] + mean_degree + 1e-12F);
}

// The solver starts from the last groups, plus noise. A channel that takes no part starts at zero and so stays there:
// its eigenvalue of 0 could otherwise displace a wanted one, which may be negative.
void SpectralEmbedding::seed(const Scene& scene, std::uint32_t channel) const {
  const bool growing = scene.config.auto_groups && scene.groups > 2;
  const std::uint8_t last = growing ? scene.labels[channel] : scene.memory.records[channel].label;
  for (std::uint32_t j = 0; j < dimensions_; ++j) {
    const auto noise = static_cast<std::int32_t>(Random::mix(Random::mix(scene.config.seed + j) + channel));
    vectors(scene)[j][channel] =
        scene.assigned(channel) ? (last == j ? 1.0F : 0.0F) + 0x1p-35F * static_cast<float>(noise) : 0;
  }
}

void SpectralEmbedding::start_solver(Scene& scene) const {
  const DetectorMemory& memory = scene.memory;
  scene.product = AdjustedProduct(*scene.matrix, {memory.scale, nullptr, {}, nullptr}, memory.scratch);
  EigenSettings settings;
  settings.tolerance = 5e-3F;
  settings.seed = scene.config.seed;
  settings.warm = true;
  static_cast<void>(scene.solver.start(scene.product, vectors(scene), memory.wide, settings));  // The sizes are valid.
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
    point[j] = scene.memory.tables[j] * vectors(scene)[j][channel];
    length += point[j] * point[j];
  }
  const float inverse = 1 / square_root(length);
  for (std::uint32_t j = 0; j < dimensions_; ++j) point[j] *= inverse;
}

}  // namespace bitflock::detail
