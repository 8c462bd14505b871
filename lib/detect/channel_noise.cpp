#include "detect/channel_noise.hpp"

#include <algorithm>

#include "support/scalar.hpp"

namespace bitflock::detail {

ChannelNoise::ChannelNoise(const ChannelSummary& summary) {
  const float count = std::max(summary.samples, 2.0F);
  // A channel that flips at every sample is driven by a clock, not slow: what is in step with it belongs with it.
  const float most = summary.near_lag < 0 ? 0.8F : 0.998F;
  const float near = std::clamp(square(summary.near_lag) - 1 / count, 1e-9F, most);  // a^2, less its own noise.
  const float markov_span = 1 / (1 - near);
  const float far = square(summary.far_lag) - (4 * markov_span - 2) / count;
  const float decay = far > 1e-9F ? exponential(logarithm(far / near) * (1.0F / (kFarLag - 1))) : 0;  // phi^2
  // Slower than a thirtieth of the stream is not memory but drift, which the segments measure.
  const float fitted_span = std::min(1 / (1 - std::min(decay, 0.9999F)), count / 30);
  // A very short stream shows neither the far lag nor drift, so any memory that it has is taken to be long.
  const float span = std::max(std::max(markov_span, fitted_span), std::min(128 / count, 5.0F));
  const float memory = 1 + 2 * near * span;
  samples = std::max((count - 1) / memory, 1.0F);
  // A Markov channel's third spectral moment is 1.5 times a white one's, and more if only part of the channel is slow.
  const float slow_share = square_root(std::max(near / (1 - 1 / span + 1e-6F), 0.1F));
  unevenness = 1 + (2 / slow_share - 1.5F) * (1 - 1 / memory);

  float between = 0;
  for (const float segment : summary.segments) between += segment * segment;
  const float mean_span = std::max(std::min(2 * markov_span, count / 50), std::min(fitted_span, count / 200));
  drift = between * count / (1 + 2 * std::max(summary.near_lag, 0.0F) * mean_span);
}

}  // namespace bitflock::detail
