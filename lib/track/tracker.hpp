#pragma once

#include "bitflock/detail/workspaces.hpp"
#include "support/partition.hpp"

namespace bitflock::detail {

inline constexpr ChannelRecord kNoRecord{0, kAbsent, 0, 0, 0, 0};

// Drafts the channels' next records. Groups keep the numbers that most of their members had, and a channel that clearly
// belonged to a group stays there until it clearly belongs to another.
class Tracker {
 public:
  // Margins at which a channel comes to belong to a group, if it is not firm before, and at which it leaves for
  // another. Flicker would take a swing of their sum.
  static constexpr float kBelongs = 3, kLeaves = 2.25F;
  static constexpr std::uint8_t kSixBits = 63;  // Of a label or an anchor.

  struct Terms {
    std::uint32_t numbers;   // That groups may take.
    std::uint32_t reserved;  // A bit for each of those that is spoken for.
    bool has_groups;         // The verdict is not `none`. Otherwise nothing moves.
    bool may_be_firm;
    bool keep_sizes;    // As a named model must. Only the report of a move can then wait.
    bool keep_numbers;  // The labels mean something, as a dense subgraph's do.
  };

  Tracker(const Partition& partition, const Standing* standings, const ChannelRecord* records, const Terms& terms,
          const TrackerWorkspace& workspace)
      : partition_(partition), standings_(standings), records_(records), terms_(terms), workspace_(workspace) {}

  bool run(Budget& budget);

  std::uint32_t firm() const { return firm_; }
  std::uint32_t moved() const { return moved_; }
  // Some channel is kept in the group that it belonged to, though it leans to another.
  bool holding() const { return holding_; }

 private:
  void tally(std::uint32_t channel) const;
  bool number_one_group();
  ChannelRecord draft(std::uint32_t channel);
  void keep_firm_if_most_are(std::uint32_t number);

  const Partition& partition_;
  const Standing* standings_;
  const ChannelRecord* records_;
  Terms terms_;
  const TrackerWorkspace& workspace_;
  ResumePoint resume_ = 0;
  bool holding_ = false;
  std::uint32_t channel_ = 0, number_ = 0, firm_ = 0, moved_ = 0;
  std::uint32_t numbered_ = 0, taken_ = 0;  // A bit for each group that has a number, and for each number in use.
};

}  // namespace bitflock::detail
