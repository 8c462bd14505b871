#pragma once

#include "detect/channel_noise.hpp"
#include "detect/scene.hpp"

namespace bitflock::detail {

class StreamSource;

// Asks whether some channels of a stream hold more than one group. It fits what one group would show: a signal that
// they share, and one that they share with the other channels, both with gains of one sign. It then holds the top
// eigenvalue of what is left against the most that sampling noise gives. docs/verdict.md has the reasons.
class StreamTest {
 public:
  StreamTest(Scene& scene, const StreamSource& stream) : scene_(scene), stream_(stream) {}

  void restart() { resume_ = 0; }
  bool run(std::uint32_t group, Budget& budget, float& evidence);

 private:
  // The pool's vectors. Until the search for a pattern, that and the diagonal are free for products.
  float* own_gains() const { return scene_.vector(0); }
  float* outside_gains() const { return scene_.vector(1); }
  float shared(std::uint32_t channel) const;
  float reliability(const ChannelSummary& summary, const ChannelNoise& noise) const;

  void weigh(std::uint32_t channel);
  void fit_outside_gains();
  void weigh_own_gains();
  float update_own_gains();
  void whiten(std::uint32_t channel);
  std::uint32_t measure_row(std::uint32_t channel);
  float pair_surprise(std::uint32_t first, std::uint32_t second, float correlation) const;
  float square_law(const ChannelSummary& summary, std::uint32_t channel) const;
  void project(std::uint32_t channel);
  float noise_edge(float inflation, float surprise) const;
  float judge() const;
  float drift_part() const;

  Scene& scene_;
  const StreamSource& stream_;
  ResumePoint resume_ = 0;
  std::uint8_t group_ = 0;
  std::uint8_t sweeps_ = 0;
  std::uint32_t channel_ = 0;

  // Sums over the members. Weights are such that entry (i, j) of the residual has variance r_i r_j in pure noise,
  // where r is the channel's reliability, from 0 to 1.
  struct Sums {
    float members, reliability, reliability_squared, top_reliability, most_samples;
    float shift, bursts;                    // Of the edge, for having few samples beside the channels.
    float coincidence;              // The largest entry that chance coincidences of rare events may give.
    float shared, own;              // The fitted signals' eigenvalues.
    float inflation, inflation_of;  // A weighted mean: how much the shared signals can swell the noise.
    float residual_squared;
    float pair;                  // The most surprising pair of channels, as a log-likelihood ratio.
    float square_law, cube_law;  // The pattern's share of what thresholds make of a shared signal.
    float absence;  // Of what shared absences make of it.
    float segments[kSegments];   // And of each segment's means.
    float concentration;         // One over the number of channels in the pattern.
  } sums_ = {};
};

}  // namespace bitflock::detail
