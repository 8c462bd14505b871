#pragma once

#include "bitflock/operator.hpp"
#include "support/partition.hpp"

namespace bitflock::detail {

// sums[s][i] = the sum of channel i's correlations with the other channels of set s: the matrix times the indicators.
class GroupSums {
 public:
  // `sums` has a vector for each set.
  GroupSums(const Operator& matrix, const Partition& partition, const Block& sums, float* scratch)
      : matrix_(matrix), partition_(partition), sums_(sums), scratch_(scratch) {}

  bool run(Budget& budget);

 private:
  bool indicate_set() const;
  std::uint32_t add_row() const;

  const Operator& matrix_;
  const Partition& partition_;
  Block sums_;
  float* scratch_;
  ResumePoint resume_ = 0;
  std::uint32_t set_ = 0, cursor_ = 0;
};

}  // namespace bitflock::detail
