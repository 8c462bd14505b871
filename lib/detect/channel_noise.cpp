#include "detect/channel_noise.hpp"

#include "kernels/vector.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {

// At the start of the solve, and with the channel's polarity.
ChannelSummary adjusted_summary(const Accumulator& accumulator, std::uint32_t channel, const Scene& scene) {
  ChannelSummary summary = scene.config.copy ? scene.summaries[channel] : accumulator.summary(channel);
  if (scene.config.model == Model::ising) {
    // The model's spins are fair coins, whatever a few samples suggest. One that has not changed is slow.
    if (summary.variance == 0) summary.near_lag = 1;
    summary.variance = summary.kurtosis = 1;
    summary.skewness = 0;
  }
  summary.kurtosis = larger(summary.kurtosis, 1);
  if (scene.signs != nullptr) {
    summary.skewness *= scene.signs[channel];
    kernels::scale(summary.segments, scene.signs[channel], summary.segments, kSegments);
  }
  return summary;
}

ChannelNoise::ChannelNoise(Scene& scene, std::uint32_t channel)
    : ChannelSummary(scene.pipeline.summarise != nullptr ? scene.pipeline.summarise(*scene.accumulator, channel, scene)
                                                         : scene.accumulator->summary(channel)) {
  scene.budget.spend(1024);
  const float count = larger(samples, 2);
  // A channel that flips at every sample is driven by a clock, not slow: what is in step with it belongs with it.
  const float most = near_lag < 0 ? 0.8F : 0.998F;
  const float near = clamped(square(near_lag) - 1 / count, 1e-9F, most);  // a^2, less its own noise.
  const float markov_span = 1 / (1 - near);
  const float far = square(far_lag) - (4 * markov_span - 2) / count;
  const float decay = far > 1e-9F ? power(far / near, 1.0F / (kFarLag - 1)) : 0;  // phi^2
  // Slower than a thirtieth of the stream is not memory but drift, which the segments measure.
  const float fitted_span = smaller(1 / (1 - smaller(decay, 0.9999F)), count / 30);
  // A very short stream shows neither the far lag nor drift, so any memory that it has is taken to be long.
  const float span = larger(larger(markov_span, fitted_span), smaller(128 / count, 5));
  const float memory = 1 + 2 * near * span;
  independent = larger((count - 1) / memory, 1);
  root_independent = square_root(independent);
  // A Markov channel's third spectral moment is 1.5 times a white one's, and more if only part of the channel is slow.
  const float slow_share = square_root(larger(near / (1 - 1 / span + 1e-6F), 0.1F));
  unevenness = 1 + (2 / slow_share - 1.5F) * (1 - 1 / memory);

  const float mean_span = larger(smaller(2 * markov_span, count / 50), smaller(fitted_span, count / 200));
  drift = kernels::dot(segments, segments, kSegments) * count / (1 + 2 * larger(near_lag, 0) * mean_span);
}

}  // namespace bitflock::detail
