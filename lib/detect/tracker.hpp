#pragma once

#include "detect/margins.hpp"

namespace bitflock::detail {

// Turns a finished solve into the channels' records. Groups keep the numbers that most of their members had, and a
// channel that clearly belonged to a group stays there until it clearly belongs to another.
class Tracker {
 public:
  // Changes the records only in its last piece.
  bool run(Scene& scene, const Margins& margins, Budget& budget);

 private:
  // In the scene's tables: channels by new group and old number, each group's number, and its net polarity.
  float* overlaps() const { return scene_->memory.tables; }
  float* numbers() const { return overlaps() + scene_->config.groups * scene_->config.groups; }
  float* polarities() const { return numbers() + scene_->config.groups; }

  void tally(std::uint32_t channel) const;
  void name_one_group();
  std::uint8_t number_of(std::uint32_t channel) const;
  bool held(std::uint32_t channel) const;
  void publish(std::uint32_t channel, const Margins& margins) const;

  Scene* scene_ = nullptr;
  ResumePoint resume_ = 0;
  std::uint32_t index_ = 0;
  std::uint32_t taken_ = 0;  // A bit for each number in use.
};

}  // namespace bitflock::detail
