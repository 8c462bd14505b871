#pragma once

#include "confirm/channel_scores.hpp"

namespace bitflock::detail {

// Asks whether a solve's answer still holds, from the sums of each channel's correlations with each set, then and now.
// It drafts the records again: a channel whose sums have changed is no longer firm, and one that has clearly gone over
// to another group moves there.
class GroupCheck {
 public:
  struct Terms {
    Block sums;  // As they are now. Those of the Fitted are as they were.
    // The stream's effective samples at those two times, over those that the Fitted's noise is for.
    float growth_then, growth_now;
    const ChannelSet* left_out;  // May be null.
    ChannelSet changed;          // This and the next are workspace.
    float* scratch;
  };

  struct Result {
    std::uint32_t changed = 0;
    std::uint32_t in_transit = 0;  // Of those, the ones that are part-way to another group.
    std::uint32_t moved = 0;
    std::uint32_t unfirmed = 0;
    bool about_to_move = false;  // Some channel has little of its lead left, or none, and has not yet moved.
    bool uneasy = false;         // Some channel has changed, or nearly.
  };

  GroupCheck(const Fitted& fitted, const Terms& terms, const ChannelRecord* records, const TrackerWorkspace& tracked);

  bool run(Budget& budget);

  const Result& result() const { return result_; }

 private:
  // How a member's mean correlations have changed, with its own group and with the one that has gained most.
  struct Shift {
    std::uint32_t rival;
    float loss, gain;
    float gap;  // Between the two, as it was.
  };

  void compare(std::uint32_t channel);
  float change_with(std::uint32_t channel, std::uint32_t set) const;
  Shift shift_of(std::uint32_t channel) const;
  float loss_of_lead(std::uint32_t channel, std::uint32_t rival);
  void discount_changed_mates(std::uint32_t channel) const;
  void redraft(std::uint32_t channel);
  void move_if_clear(std::uint32_t channel, std::uint32_t rival);

  Fitted now_;  // With the sums and the noise of now.
  float* sums_then_;
  float* scratch_;
  ChannelSet changed_;
  const ChannelSet* left_out_;
  const ChannelRecord* records_;
  const TrackerWorkspace& tracked_;
  float growth_;
  float errors_;  // Standard errors of now, that chance does not move any channel by.
  ResumePoint resume_ = 0;
  std::uint32_t channel_ = 0;
  Result result_;
};

}  // namespace bitflock::detail
