#pragma once

#include "bitflock/random.hpp"
#include "detect/scene.hpp"

namespace bitflock::detail {

// Labels the assigned channels by the best of several seeded k-means runs on the points in the pool. Where fewer than
// scene.groups points differ, the last groups stay empty.
class KMeans {
 public:
  bool run(Scene& scene, std::uint32_t dimensions, Budget& budget);

 private:
  float* centre(std::uint32_t index) const { return centres_ + index * dimensions_; }
  const float* point(std::uint32_t channel) const { return points_ + std::size_t{channel} * dimensions_; }
  float distance(std::uint32_t channel, std::uint32_t index) const;
  std::uint32_t distance_cost() const { return 8U * dimensions_ + 24; }
  void offer(const Scene& scene, std::uint32_t channel);
  void assign(const Scene& scene, std::uint32_t channel);
  void recentre(const Scene& scene);

  ResumePoint resume_ = 0;
  std::uint8_t dimensions_ = 0, count_ = 0, best_count_ = 0;
  std::uint8_t attempt_ = 0, repeats_ = 0, iteration_ = 0;
  bool changed_ = false;
  std::uint32_t channel_ = 0, chosen_ = 0;
  const float* points_ = nullptr;
  float* centres_ = nullptr;  // Followed by the sums of each centre's points, their numbers, and the best centres.
  float cost_ = 0, best_cost_ = 0;
  Random random_;
};

}  // namespace bitflock::detail
