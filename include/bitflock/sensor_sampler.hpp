#pragma once

#include <cstddef>
#include <cstdint>

#include "bitflock/arena.hpp"
#include "bitflock/config.hpp"
#include "bitflock/detail/normal.hpp"
#include "bitflock/status.hpp"

namespace bitflock {

// Independent samples of sensors in any groups. A channel's level is
//   sqrt(rho) * its group's signal + sqrt(1 - rho) * its own noise + its gain * a signal common to all,
// each a standard normal, and it fires when that passes the threshold that gives it its rate. Single precision only.
class SensorSampler {
 public:
  struct Workspace {
    float* gains;
    float* thresholds;
  };

  static constexpr Workspace carve(Arena& arena, std::uint32_t channels) {
    return {arena.take<float>(channels), arena.take<float>(channels)};
  }

  // `labels` (see plant_groups) must outlive the sampler, and may change between draws. A label of kMaxGroups or more
  // follows no group. Every channel starts at rate 0.5 and gain 0. Fails with bad_config unless rho is from 0 to 1.
  Status start(const std::uint8_t* labels, std::uint32_t channels, float rho, std::uint32_t seed,
               const Workspace& workspace);

  // The share of samples in which a channel fires, met to 0.3% of itself, and its gain. May be called between draws.
  // Fails with bad_config unless the channel exists, the rate is from 0 to 1 and |gain| is at most a million.
  Status set_channel(std::uint32_t channel, float rate, float gain = 0);

  // Writes `count` packed samples of sample_bytes(channels) each, or as many rows of `channels` levels.
  void draw(std::uint8_t* samples, std::size_t count = 1);
  void draw_levels(float* levels, std::size_t count = 1);

 private:
  template <class Take>
  void draw_sample(Take take);

  Workspace workspace_{};
  const std::uint8_t* labels_ = nullptr;
  std::uint32_t channels_ = 0;
  float signal_ = 0;  // sqrt(rho)
  float noise_ = 0;   // sqrt(1 - rho)
  float signals_[kMaxGroups] = {};
  detail::NormalSource normal_;
};

}  // namespace bitflock
