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
  struct Channel {
    ChannelSummary summary;
    float root_samples;  // Of the independent ones.
    float unevenness;
    float reliability;  // From 0 to 1.
  };

  // The pool's vectors. Until the search for a pattern, that and the diagonal are free for products.
  float* own_gains() const { return scene_.vector(0); }
  float* outside_gains() const { return scene_.vector(1); }
  float shared(std::uint32_t channel) const;
  float unique(std::uint32_t channel) const;
  Channel look_at(std::uint32_t channel) const;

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

  // Weights are such that, in pure noise, the variance of the residual's entry (i, j) is the product of the two
  // channels' reliabilities.
  struct Sums {
    // Over the members.
    float members, reliability, reliability_squared, most_samples;
    float bulk;         // Half the edge of the noise's eigenvalues, given many samples.
    float shift;        // Of that edge, for having few samples beside the channels.
    float shared, own;  // The fitted signals' eigenvalues.
    float belief;       // The share of them that is not noise.
    float residual_squared;
    float chance_pair;  // A log-likelihood ratio that a channel's best pair seldom reaches by chance.
    float pair;         // How far the channels' best pairs exceed that, added up.
    // Means over the pattern's channels.
    float top_reliability, bursts;
    float most_swelling;  // Of the noise's variance.
    float coincidence;    // The largest entry that chance may give.
    float concentration;  // One over the number of those channels.
    // The pattern's overlap with what one group can show besides.
    float square_law, cube_law, absence, segments[kSegments];
  } sums_ = {};
};

}  // namespace bitflock::detail
