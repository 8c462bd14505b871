#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "bitflock/ising_theory.hpp"

namespace bitflock {

class BlockSizes {
 public:
  BlockSizes(std::uint32_t first, std::uint32_t second) : sizes_{first, second} {}
  explicit BlockSizes(const IsingModel& model) {
    sizes_[1] = model.size == 0 ? model.channels / 2 : model.size;
    sizes_[0] = model.channels - sizes_[1];
  }

  std::uint32_t operator[](int block) const { return sizes_[block]; }
  // Ordered pairs of distinct channels.
  double pairs_within() const { return sizes_[0] * (sizes_[0] - 1.0) + sizes_[1] * (sizes_[1] - 1.0); }
  double pairs_across() const { return 2.0 * sizes_[0] * sizes_[1]; }

 private:
  std::uint32_t sizes_[2];
};

// The joint law of the two blocks' sums of spins, on which the Ising blockmodel alone depends.
class BlockSums {
 public:
  explicit BlockSums(const IsingModel& model);

  // Calls visit(sum 0, sum 1, weight) for every pair of sums that is not negligible, and returns the total weight.
  // A weight times exp(log_scale()) is the pair's share of the partition function.
  template <class Visit>
  double for_each(Visit visit) const {
    double total = 0;
    scan(log_scale_ - kNegligible, [&](std::uint32_t up0, std::uint32_t up1, double logarithm) {
      const double weight = std::exp(logarithm - log_scale_);
      visit(sum(0, up0), sum(1, up1), weight);
      total += weight;
    });
    return total;
  }

  double log_scale() const { return log_scale_; }

 private:
  static constexpr double kNegligible = 45;

  double sum(int block, std::uint32_t ups) const { return 2.0 * ups - sizes_[block]; }
  double block_log_weight(int block, std::uint32_t ups) const;
  double log_weight(std::uint32_t up0, double log_weight0, std::uint32_t up1) const;

  // Visits the log weights above `floor`, which the visitor may raise. A log weight changes by at most max_slope_ a
  // step, so one far below the floor rules out its neighbours too.
  template <class Visit>
  void scan(const double& floor, Visit visit) const {
    for (std::uint32_t up0 = 0; up0 <= sizes_[0]; ++up0) {
      const double log_weight0 = block_log_weight(0, up0);
      for (std::uint32_t up1 = 0; up1 <= sizes_[1]; ++up1) {
        const double logarithm = log_weight(up0, log_weight0, up1);
        if (logarithm >= floor) {
          visit(up0, up1, logarithm);
        } else {
          up1 += static_cast<std::uint32_t>((floor - logarithm) / max_slope_);
        }
      }
    }
  }

  BlockSizes sizes_;
  double within_;  // beta / 2p
  double across_;  // alpha / p
  double max_slope_;
  double log_factorials_;                                     // Of the two sizes.
  double log_scale_ = std::numeric_limits<double>::lowest();  // The largest log weight.
};

}  // namespace bitflock
