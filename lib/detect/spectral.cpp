// Places each channel on the unit sphere, by the leading eigenvectors of the matrix with its degrees evened out.

#include "bitflock/random.hpp"
#include "detect/scene.hpp"
#include "kernels/vector.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

Block eigenvectors(const Scene& scene) { return {scene.memory.eigenvectors, scene.dimensions, scene.stride()}; }

void find_degree(Scene& scene, std::uint32_t channel) {
  const float degree = kernels::sum_abs(scene.read(channel));
  scene.memory.scale[channel] = degree;
  scene.degrees += precise(degree);
}

// The solver starts from the last groups, plus noise. A channel that takes no part starts at zero and so stays there:
// its eigenvalue of 0 could otherwise displace a wanted one, which may be negative.
void seed_channel(Scene& scene, std::uint32_t channel) {
  float& scale = scene.memory.scale[channel];
  scale =
      1 / square_root(scale + static_cast<float>(scene.degrees) / static_cast<float>(scene.result.assigned) + 1e-12F);
  const std::uint8_t last = scene.growing ? scene.memory.labels[channel] : scene.memory.records[channel].label;
  const Block vectors = eigenvectors(scene);
  for (std::uint32_t j = 0; j < vectors.width; ++j) {
    const auto noise = static_cast<std::int32_t>(Random::mix(kMaxGroups * channel + j + scene.config.seed));
    vectors[j][channel] =
        scene.assigned(channel) ? (last == j ? 1.0F : 0.0F) + 0x1p-35F * static_cast<float>(noise) : 0;
  }
}

// An eigenvector weighs by its eigenvalue's height above the mean of those not wanted, which the zero trace gives.
// Under a strong common signal that mean is negative, and so may the second eigenvalue be.
void weigh_dimensions(const Scene& scene) {
  float* const weights = scene.memory.sums;
  float total = 0;
  for (std::uint32_t j = 0; j < scene.dimensions; ++j) total += weights[j] = scene.solver.value(j);
  const std::uint32_t rest = scene.result.assigned - scene.dimensions;
  const float depth = rest != 0 ? total / static_cast<float>(rest) : 1;
  for (std::uint32_t j = 0; j < scene.dimensions; ++j) weights[j] = square_root(weights[j] + depth);
}

void place(Scene& scene, std::uint32_t channel) {
  float* const point = scene.point(channel);
  const Block vectors = eigenvectors(scene);
  float length = 1e-30F;
  for (std::uint32_t j = 0; j < vectors.width; ++j) {
    point[j] = scene.memory.sums[j] * vectors[j][channel];
    length += point[j] * point[j];
  }
  kernels::scale(point, 1 / square_root(length), point, vectors.width);
}

}  // namespace

bool embed(Scene& scene) {
  BITFLOCK_BEGIN(scene.resume);
  // Negating a graph sinks the eigenvector that all its groups share, which leaves one fewer.
  scene.dimensions = scene.groups - (scene.result.avoiding ? 1 : 0);
  scene.degrees = 0;
  BITFLOCK_VISIT(find_degree, kAllChannels);
  BITFLOCK_VISIT(seed_channel, kAllChannels);
  scene.start_embedding();
  BITFLOCK_AWAIT(scene.solver.run(scene.budget));
  weigh_dimensions(scene);
  BITFLOCK_VISIT(place, kEveryone);
  BITFLOCK_END;
}

}  // namespace bitflock::detail
