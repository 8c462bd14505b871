#pragma once

#include "confirm/channel_scores.hpp"

namespace bitflock::detail {

// What the channels as a whole say that a single one is likely to be.
struct Prior {
  float spread = 0;      // Of the members' true margins: see odds.hpp.
  float stray_odds = 0;  // That a channel is in no group, against its being in a given one.
};

class PriorFit {
 public:
  explicit PriorFit(const Fitted& fitted) : fitted_(fitted) {}

  bool run(Budget& budget);

  Prior result() const;

 private:
  void add(std::uint32_t channel);

  const Fitted& fitted_;
  ResumePoint resume_ = 0;
  std::uint32_t channel_ = 0;
  float members_ = 0, strays_ = 0, negatives_ = 0;
  float scatter_ = 0, weight_ = 0;
};

// Moves every channel to the group that it follows, or out of all groups. It relabels the model's partition, so the
// model must be fitted again if any has moved.
class Reassignment {
 public:
  // Only a group that has a bit in `shown` takes in a stray, or turns a channel out. `sweep` counts the calls.
  Reassignment(const Fitted& fitted, const Prior& prior, std::uint32_t shown, std::uint32_t sweep)
      : fitted_(fitted), prior_(prior), shown_(shown), sweep_(sweep) {}

  bool run(Budget& budget);

  bool moved() const { return moved_; }

 private:
  bool plainly_stays(const ChannelScores& scores, std::uint32_t own) const;
  std::uint32_t choose(std::uint32_t channel) const;
  void reconsider(std::uint32_t channel);

  const Fitted& fitted_;
  Prior prior_;
  std::uint32_t shown_, sweep_;
  ResumePoint resume_ = 0;
  bool moved_ = false;
  std::uint32_t channel_ = 0;
};

}  // namespace bitflock::detail
