#pragma once

#include "bitflock/detail/workspaces.hpp"
#include "support/partition.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {

// The model of a stream, as fitted to a partition. A standardised channel is
//
//   x_i = a_i c + b_i z_g(i) + noise,
//
// where c is the common signal, each group g has a signal z_g, and b_i is 0 for a channel in no group. The groups'
// signals may be correlated. docs/verdict.md derives everything that follows from this.
struct GroupModel {
  // No channel is taken to be more exact than this, which is well above the rounding of a correlation.
  static constexpr float kLeastUnique = 1e-3F;

  Partition partition;
  ModelWorkspace arrays;

  SetFit& set(std::uint32_t index) const { return arrays.sets[index]; }
  float& link(std::uint32_t first, std::uint32_t second) const {
    return arrays.links[first * partition.sets() + second];
  }
  float& gain(std::uint32_t channel) const { return arrays.gains[channel]; }
  float& loading(std::uint32_t channel) const { return arrays.loadings[channel]; }

  // The share of a channel's variance that the signals explain.
  float explained(std::uint32_t channel) const { return square(gain(channel)) + square(loading(channel)); }
  // The rest. A perfect fit to little data is luck, so it is at least two samples' worth.
  float unique(std::uint32_t channel, float root_samples) const {
    return larger(1 - explained(channel), 0) + kLeastUnique + 2 / square(root_samples);
  }

  // The correlation within a set that the common signal does not explain.
  float own(std::uint32_t index) const {
    return set(index).size >= 2 ? set(index).within - square(set(index).gain) : 0;
  }
  // The least that it is likely to be.
  float least_own(std::uint32_t index) const { return own(index) - set(index).gain_error; }
  // The correlation between two sets' own signals.
  BITFLOCK_SHARED_IF_SMALLER float signal_link(std::uint32_t first, std::uint32_t second) const {
    if (first == second) return 1;
    const float beyond_common = link(first, second) - set(first).mean_gain * set(second).mean_gain;
    return clamped(beyond_common / (set(first).mean_loading * set(second).mean_loading + kNearZero), -1, 1);
  }
  float mean_noise(std::uint32_t index) const { return set(index).mean_noise; }
};

}  // namespace bitflock::detail
