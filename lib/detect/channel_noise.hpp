#pragma once

#include "detect/scene.hpp"

namespace bitflock::detail {

// A channel as the scene's matrix sees it, and how much independent information its samples hold. Its autocorrelation
// at lag k is taken to be a phi^(k-1), fitted to the two measured lags, which covers a slow state seen through fast
// noise.
struct ChannelNoise : ChannelSummary {
  ChannelNoise(Scene& scene, std::uint32_t channel);

  // Samples. The variance of a correlation is at most 1 / (root_independent_i root_independent_j): Bartlett's formula.
  float independent, root_independent;
  // Few samples raise the edge of the noise by this many times as much as they would if independent.
  float unevenness;
  // How far the segments' means lie apart, as a chi-square with kSegments - 1 degrees of freedom if nothing drifts.
  float drift;
};

}  // namespace bitflock::detail
