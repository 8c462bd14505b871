#include "bitflock/signals.hpp"

#include <algorithm>

#include "bitflock/accumulator.hpp"
#include "bitflock/config.hpp"
#include "support/scalar.hpp"

namespace bitflock {
namespace {

template <class Value>
void add_up(const SignalTerm* terms, std::uint32_t channels, const std::uint8_t* present, float* signals,
            std::uint32_t groups, Value value_of) {
  std::fill_n(signals, groups, 0.0F);
  groups = std::min(groups, kMaxGroups);
  float shares[kMaxGroups];
  if (present != nullptr) std::fill_n(shares, groups, 0.0F);
  for (std::uint32_t channel = 0; channel < channels; ++channel) {
    const SignalTerm& term = terms[channel];
    if (term.group >= groups || (present != nullptr && !sample_bit(present, channel))) continue;
    signals[term.group] += term.weight * (value_of(channel) - term.centre);
    if (present != nullptr) shares[term.group] += term.share;
  }
  for (std::uint32_t group = 0; present != nullptr && group < groups; ++group)
    signals[group] /= shares[group] + kNearZero;
}

}  // namespace

void group_signals(const SignalTerm* terms, std::uint32_t channels, const std::uint8_t* sample,
                   const std::uint8_t* present, float* signals, std::uint32_t groups) {
  add_up(terms, channels, present, signals, groups,
         [=](std::uint32_t channel) { return sample_bit(sample, channel) ? 1.0F : -1.0F; });
}

void group_signals(const SignalTerm* terms, std::uint32_t channels, const std::int16_t* frame,
                   const std::uint8_t* present, float* signals, std::uint32_t groups) {
  add_up(terms, channels, present, signals, groups, [=](std::uint32_t channel) {
    if (!terms[channel].thresholded) return static_cast<float>(frame[channel]);
    return frame[channel] > terms[channel].threshold ? 1.0F : -1.0F;
  });
}

void group_signals(const SignalTerm* terms, std::uint32_t channels, const float* sample, const std::uint8_t* present,
                   float* signals, std::uint32_t groups) {
  add_up(terms, channels, present, signals, groups, [=](std::uint32_t channel) { return sample[channel]; });
}

}  // namespace bitflock
