#pragma once

#include "bitflock/accumulator.hpp"

namespace bitflock::detail {

// How much independent information a channel's samples hold. Its autocorrelation at lag k is taken to be a phi^(k-1),
// fitted to the two measured lags, which covers a slow state seen through fast noise.
struct ChannelNoise {
  explicit ChannelNoise(const ChannelSummary& summary);

  // The variance of a correlation is at most 1 / sqrt(samples_i samples_j) (Bartlett's formula).
  float samples;
  // Few samples raise the edge of the noise by this many times as much as they would if independent.
  float unevenness;
  // How far the segments' means lie apart, as a chi-square with kSegments - 1 degrees of freedom if nothing drifts.
  float drift;
};

}  // namespace bitflock::detail
