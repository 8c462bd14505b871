#pragma once

// What each stage keeps between its slices.

#include <cstdint>

#include "bitflock/accumulator.hpp"
#include "bitflock/precise.hpp"

namespace bitflock::detail {

struct SurveySums {
  float drift;        // The channels' chi-squares.
  float correlation;  // The squared entries of the correlation matrix.
};

// Weights are such that, in pure noise, the variance of the residual's entry (i, j) is the product of the two channels'
// reliabilities.
struct TestSums {
  // Over the members.
  float members, log_members, reliability, reliability_squared, most_samples;
  float outside;                   // Their correlations with the other channels.
  float own_total, outside_total;  // The fitted gains times the weighted own gains.
  float change;                    // In the latest sweep of the fit.
  float bulk;                      // Half the edge of the noise's eigenvalues, given many samples.
  float shift;                     // Of that edge, for having few samples beside the channels.
  float edge, top;                 // Of the noise's eigenvalues, and of the residual's.
  float shared, own;               // The fitted signals' eigenvalues.
  float belief;                    // The share of them that is not noise.
  float residual_squared;
  float pair;  // How far the log-likelihood ratios of the channels' best pairs exceed chance, added up.
  // Means over the pattern's channels.
  float top_reliability, bursts;
  float most_swelling;  // Of the noise's variance.
  float coincidence;    // The largest entry that chance may give.
  float concentration;  // One over the number of those channels.
  // The pattern's overlap with what one group can show besides.
  float square_law, cube_law, absence, segments[kSegments];
};

struct KMeansState {
  float cost, best_cost;
  std::uint32_t count;  // Of centres.
  std::uint32_t attempts, repeats;
  std::uint32_t draws;            // The counter behind the random draws.
  std::uint32_t seed, best_seed;  // Its value where this attempt, and the best, began.
};

struct MarginSums {
  Precise margins, squares;
  float channels;
  float typical, spread;  // The mean and variance of the channels' true margins.
  float lead_spread;      // The variance of their true leads, within groups.
  float doubts[2];        // Under a named model, each group's odds added up.
};

}  // namespace bitflock::detail
