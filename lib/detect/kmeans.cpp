#include "detect/kmeans.hpp"

#include <algorithm>

#include "kernels/vector.hpp"
#include "support/resumable.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

constexpr std::uint32_t kMaxIterations = 30;
// The runs see at most about this many channels; only the last pass sees all.
constexpr std::uint32_t kSample = 32768;
// Once there are two groups, points closer than this squared distance are taken to differ by rounding alone.
#if defined(__arm__) && !defined(__ARM_FP)
constexpr float kSamePoint = 4e-3F;  // Products are in 16-bit integers there.
#else
constexpr float kSamePoint = 2e-5F;
#endif

}  // namespace

bool KMeans::run(Scene& scene, std::uint32_t dimensions, Budget& budget) {
  const std::uint32_t size = scene.size(), step = (size / kSample) | 1, table = scene.groups * dimensions;
  BITFLOCK_BEGIN(resume_);
  dimensions_ = static_cast<std::uint8_t>(dimensions);
  points_ = scene.memory.pool;
  centres_ = scene.memory.tables;
  random_ = Random(scene.config.seed);
  best_cost_ = 3e38F;
  repeats_ = 0;
  // A result that comes up again and again is the best one.
  for (attempt_ = 0; attempt_ < 8 + 2 * scene.groups && repeats_ < 3; ++attempt_) {
    // k-means++: each centre is a point drawn by its squared distance from the centres so far.
    for (count_ = 0; count_ < scene.groups; ++count_) {
      cost_ = 0;
      for (channel_ = 0; channel_ < size; channel_ += step) {
        BITFLOCK_SPEND(distance_cost() + 60);
        if (scene.assigned(channel_)) offer(scene, channel_);
      }
      if (cost_ == 0) break;
      kernels::scale(centre(count_), 1, point(chosen_), dimensions);
    }
    changed_ = true;
    for (iteration_ = 0; changed_ && iteration_ < kMaxIterations; ++iteration_) {
      changed_ = iteration_ == 0;
      cost_ = 0;
      kernels::fill(centres_ + table, 0, table + scene.groups);
      for (channel_ = 0; channel_ < size; channel_ += step) {
        BITFLOCK_SPEND((count_ + 2U) * distance_cost());
        if (scene.assigned(channel_)) assign(scene, channel_);
      }
      BITFLOCK_SPEND(12 * table);
      recentre(scene);
    }
    if (cost_ < 0.9999F * best_cost_) {
      best_cost_ = cost_;
      best_count_ = count_;
      repeats_ = 0;
      kernels::scale(centres_ + 2 * table + scene.groups, 1, centres_, table);
    } else if (cost_ <= 1.0001F * best_cost_) {
      ++repeats_;
    }
  }
  count_ = best_count_;
  kernels::scale(centres_, 1, centres_ + 2 * table + scene.groups, table);
  for (channel_ = 0; channel_ < size; ++channel_) {
    BITFLOCK_SPEND((count_ + 2U) * distance_cost());
    if (scene.assigned(channel_)) assign(scene, channel_);
  }
  BITFLOCK_END;
}

float KMeans::distance(std::uint32_t channel, std::uint32_t index) const {
  const float *from = point(channel), *to = centre(index);
  float total = 0;
  for (std::uint32_t j = 0; j < dimensions_; ++j) total += square(from[j] - to[j]);
  return total;
}

// One step of a weighted draw in a single pass. The scale keeps each channel's distance from its nearest centre.
void KMeans::offer(const Scene& scene, std::uint32_t channel) {
  float& nearest = scene.memory.scale[channel];
  nearest = count_ == 0 ? 4 : std::min(nearest, distance(channel, count_ - 1U));
  if (nearest <= (count_ < 2 ? 0 : kSamePoint)) return;
  cost_ += nearest;
  if (random_.uniform() * cost_ <= nearest) chosen_ = channel;
}

void KMeans::assign(const Scene& scene, std::uint32_t channel) {
  std::uint8_t best = 0;
  float least = 3e38F;
  for (std::uint8_t index = 0; index < count_; ++index) {
    const float candidate = distance(channel, index);
    if (candidate < least) {
      least = candidate;
      best = index;
    }
  }
  changed_ |= scene.labels[channel] != best;
  scene.labels[channel] = best;
  cost_ += least;
  float* sum = centre(scene.groups + best);
  for (std::uint32_t j = 0; j < dimensions_; ++j) sum[j] += point(channel)[j];
  centre(2 * scene.groups)[best] += 1;
}

void KMeans::recentre(const Scene& scene) {
  for (std::uint32_t index = 0; index < count_; ++index) {
    const float members = centre(2 * scene.groups)[index];
    if (members != 0) kernels::scale(centre(index), 1 / members, centre(scene.groups + index), dimensions_);
  }
}

}  // namespace bitflock::detail
