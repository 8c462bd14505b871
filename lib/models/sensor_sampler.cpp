#include "bitflock/sensor_sampler.hpp"

#include <algorithm>
#include <limits>

#include "bitflock/accumulator.hpp"
#include "models/streams.hpp"
#include "support/scalar.hpp"

namespace bitflock {
namespace {

constexpr float kMaxGain = 1e6F;

// The value that a standard normal exceeds with this chance, to 4.5e-4: Abramowitz and Stegun 26.2.23.
float upper_quantile(float chance) {
  const float tail = std::min(chance, 1 - chance);
  float value = std::numeric_limits<float>::infinity();
  if (tail >= std::numeric_limits<float>::min()) {
    const float t = square_root(-2 * logarithm(tail));
    value = t - (2.515517F + t * (0.802853F + t * 0.010328F)) / (1 + t * (1.432788F + t * (0.189269F + t * 0.001308F)));
  }
  return chance < 0.5F ? value : -value;
}

}  // namespace

Status SensorSampler::start(const std::uint8_t* labels, std::uint32_t channels, float rho, std::uint32_t seed,
                            const Workspace& workspace) {
  const bool valid = rho >= 0 && rho <= 1;
  if (!valid) return Status::bad_config;
  workspace_ = workspace;
  labels_ = labels;
  channels_ = channels;
  signal_ = square_root(rho);
  noise_ = square_root(1 - rho);
  normal_.start(Random(seed, kSensorStream));
  std::fill_n(workspace.gains, channels, 0.0F);
  std::fill_n(workspace.thresholds, channels, 0.0F);
  return Status::ok;
}

Status SensorSampler::set_channel(std::uint32_t channel, float rate, float gain) {
  const bool valid = channel < channels_ && rate >= 0 && rate <= 1 && __builtin_fabsf(gain) <= kMaxGain;
  if (!valid) return Status::bad_config;
  workspace_.gains[channel] = gain;
  workspace_.thresholds[channel] = upper_quantile(rate) * square_root(1 + square(gain));
  return Status::ok;
}

template <class Take>
void SensorSampler::draw_sample(Take take) {
  const float common = normal_.next();
  std::uint32_t groups_drawn = 0;
  for (std::uint32_t channel = 0; channel < channels_; ++channel) {
    const std::uint32_t group = labels_[channel];
    float level = normal_.next();
    if (group < kMaxGroups) {
      for (; groups_drawn <= group; ++groups_drawn) signals_[groups_drawn] = signal_ * normal_.next();
      level = signals_[group] + noise_ * level;
    }
    take(channel, level + workspace_.gains[channel] * common);
  }
}

void SensorSampler::draw(std::uint8_t* samples, std::size_t count) {
  for (; count > 0; --count, samples += sample_bytes(channels_)) {
    std::uint32_t byte = 0;
    draw_sample([&](std::uint32_t channel, float level) {
      byte |= static_cast<std::uint32_t>(level > workspace_.thresholds[channel]) << channel % 8;
      if (channel % 8 != 7 && channel + 1 != channels_) return;
      samples[channel / 8] = static_cast<std::uint8_t>(byte);
      byte = 0;
    });
  }
}

void SensorSampler::draw_levels(float* levels, std::size_t count) {
  for (; count > 0; --count, levels += channels_) {
    draw_sample([&](std::uint32_t channel, float level) { levels[channel] = level; });
  }
}

}  // namespace bitflock
