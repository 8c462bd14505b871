#pragma once

#include "bitflock/detail/workspaces.hpp"
#include "support/partition.hpp"

namespace bitflock::detail {

// Each channel's correlation with the signal of the group that its draft names. If channels follow one signal by b_i,
// the mean correlation of one with the others is b_i times their mean b, which is the root of theirs with each other.
class Strengths {
 public:
  // `sums` are the partition's GroupSums.
  Strengths(const Partition& partition, const Block& sums, const TrackerWorkspace& tracked, Strength* strengths)
      : partition_(partition), sums_(sums), tracked_(tracked), strengths_(strengths) {}

  bool run(Budget& budget);

 private:
  void add_up_group();
  void measure(std::uint32_t channel) const;

  const Partition& partition_;
  Block sums_;
  const TrackerWorkspace& tracked_;
  Strength* strengths_;
  ResumePoint resume_ = 0;
  std::uint32_t group_ = 0, channel_ = 0;
  float members_ = 0, total_ = 0;  // The second is of the correlations among them.
};

}  // namespace bitflock::detail
