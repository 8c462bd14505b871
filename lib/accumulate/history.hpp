#pragma once

#include <cstdint>

#include "bitflock/detail/timeline.hpp"

// What both accumulators do with a channel's tallies.

namespace bitflock::detail {

// Follows Timeline::advance(): drops one of the marks, which lie `stride` apart, and appends the latest.
template <class T>
void end_segment(T* marks, std::uint32_t stride, std::uint32_t dropped, T latest) {
  for (marks += dropped * stride; dropped + 2 < kSegments; ++dropped, marks += stride) marks[0] = marks[stride];
  *marks = latest;
}

// The weight of a segment, from tallies that lie `stride` apart.
std::uint32_t segment_weight(const std::uint32_t* tallies, std::uint32_t stride, std::uint32_t segment);

// Of `count` segments, the first of the two neighbours that are best joined.
std::uint32_t lightest_pair(const std::uint32_t* weights, std::uint32_t count);

// Halves tallies that lie side by side, and the sum of squared weights that goes with them.
inline void halve_weights(std::uint32_t (&tallies)[kTallies], std::uint64_t& squares) {
  for (std::uint32_t& tally : tallies) tally /= 2;
  squares /= 4;
}

float effective_samples(std::uint32_t weight, std::uint64_t squares);

// The autocorrelation, from the sum of squared differences over pairs of samples of total weight `pairs`.
float lag_correlation(float changes, std::uint32_t pairs, float variance, float samples);

}  // namespace bitflock::detail
