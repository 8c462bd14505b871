#pragma once

#include "detect/scene.hpp"

namespace bitflock::detail {

// The mean entry within and between groups, and how one channel at a time, the one in focus, relates to each group.
// It lives in the scene's tables.
class GroupTable {
 public:
  // Counts the scene's labels afresh. With `refine`, it then moves each channel to the group that it scores best with,
  // until none moves.
  bool build(Scene& scene, bool refine, Budget& budget);

  // Reads an assigned channel's row, and returns it.
  Row focus(std::uint32_t channel);

  float size(std::uint32_t group) const { return sizes()[group]; }
  // A group needs two members to have a signal of its own.
  bool usable(std::uint32_t group) const { return size(group) >= 2; }

  // The rest leave out the channel in focus, and need usable groups.
  float others(std::uint32_t group) const { return size(group) - (group == own_ ? 1.0F : 0.0F); }
  float mean(std::uint32_t first, std::uint32_t second) const;
  // The channel's mean entry with a group.
  float affinity(std::uint32_t group) const { return sums()[group] / others(group); }
  // One over the root of the group's own mean, which turns an affinity into a correlation with the group's signal.
  // It is 1 under a named model, or if some group's mean is not positive.
  float weight(std::uint32_t group) const { return weights()[group]; }
  float score(std::uint32_t group) const { return weight(group) * affinity(group); }

  // groups^2 + 2 groups numbers that the table does not use.
  float* spare() const { return sizes() + (3 + 2 * scene_->groups) * scene_->groups; }

 private:
  float* sizes() const { return scene_->memory.tables; }
  float* sums() const { return sizes() + scene_->groups; }
  float* weights() const { return sums() + scene_->groups; }
  // A compensated sum, since a large graph has more edges than a float counts: the total and what it has lost.
  float* total(std::uint32_t first, std::uint32_t second) const {
    return weights() + (1 + 2 * first) * scene_->groups + 2 * second;
  }
  Row read(std::uint32_t channel);
  void add(std::uint32_t first, std::uint32_t second, float value) const;
  void join(std::uint32_t group, float sign) const;
  std::uint32_t count(std::uint32_t channel);
  std::uint32_t reconsider(std::uint32_t channel);

  Scene* scene_ = nullptr;
  ResumePoint resume_ = 0;
  std::uint8_t own_ = 0;
  std::uint8_t sweep_ = 0;
  std::uint32_t channel_ = 0, moves_ = 0;
};

}  // namespace bitflock::detail
