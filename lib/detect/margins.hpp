#pragma once

#include "detect/group_table.hpp"

namespace bitflock::detail {

// Gives each channel its margin, in the pool's first vector, and sets the result's doubt and its two counts of groups.
// docs/verdict.md has the reasons.
class Margins {
 public:
  bool run(Scene& scene, GroupTable& table, Budget& budget);

  // Whether a channel follows no group, although the others follow theirs very clearly. It adds nothing to the doubt.
  bool unrelated(std::uint32_t channel) const;
  // Whether it clearly runs against another group more than with its own.
  bool inverted(std::uint32_t channel) const { return uprights()[channel] < -4; }

 private:
  float* margins() const { return scene_->vector(0); }
  // The lead over the next best group, as a share of the score with the channel's own.
  float* leads() const { return scene_->vector(1); }
  // Standard errors by which the channel follows its own group.
  float* strengths() const { return scene_->vector(2); }
  // And by which it follows that group rather than opposes another.
  float* uprights() const { return scene_->memory.diagonal; }
  // In the table's spare room: the margins of one group's members against another group, added up, and for each group
  // the sums of lead times score and of squared score.
  float& separation(std::uint32_t own, std::uint32_t other) const {
    return table_->spare()[own * scene_->groups + other];
  }
  float* lead_fit(std::uint32_t group) const { return table_->spare() + scene_->groups * scene_->groups + 2 * group; }

  std::uint32_t measure(std::uint32_t channel);
  float entry_variance(const Row& row, float samples) const;
  float covariance(std::uint32_t first, std::uint32_t second, bool stream) const;
  void fit_prior();
  float odds(float margin) const;
  void add_doubt(std::uint32_t channel);
  void count_groups();
  float total_doubt() const;

  Scene* scene_ = nullptr;
  GroupTable* table_ = nullptr;
  ResumePoint resume_ = 0;
  std::uint32_t channel_ = 0;
  float typical_ = 0, spread_ = 0;  // The mean and variance of the channels' true margins.
  float lead_spread_ = 0;           // The variance of their true leads, within groups.
  float doubts_[2] = {};            // Under a named model, each group's odds added up.
};

}  // namespace bitflock::detail
