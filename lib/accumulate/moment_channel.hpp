#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "bitflock/detail/conditioning.hpp"
#include "bitflock/detail/moment_channel.hpp"
#include "condition/readings.hpp"
#include "kernels/moment_kernel.hpp"

// The arithmetic on one channel of a MomentAccumulator.

namespace bitflock::detail {

// |value| <= limit, and false for NaN. It compares bits, so it also holds in a build that assumes there is no NaN.
template <class Real>
bool at_most(Real value, Real limit) {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  return __builtin_bit_cast(Bits, value) << 1 <= __builtin_bit_cast(Bits, limit) << 1;
}

// The origin of a channel that has had no value. It dwarfs any: see MomentAccumulator::find_origins().
inline constexpr float kNoOrigin = std::numeric_limits<float>::max();

// What recentre() did, which the channel's products must follow.
struct Move {
  float factor = 1;
  float shift = 0;
};

void reset(MomentChannel& channel);

// The power of two that suits the channel's deviations so far, and new ones up to `reach` in the channel's own unit.
float suitable_scale(const MomentChannel& channel, float reach);

// Rewrites sums of deviations from their mean, to the powers 2, 3 and 4, as sums about a point `shift` above it.
void shift_powers(float (&powers)[3], float weight, float shift);

// Rewrites the sums for another scale, and for a mean at origin + `offset`.
Move recentre(MomentChannel& channel, float offset, float scale);

// Exact for a channel that never changes, which must get deviations of exactly 0.
inline float mean_of(const Extent& extent) {
  return extent.lowest == extent.highest ? extent.lowest : extent.sum / static_cast<float>(extent.present);
}

// The first half of taking in a batch: moves the mean and the scale, given what it holds of the channel.
Move make_way(MomentChannel& channel, const Extent& extent, std::uint32_t weight);

// A batch's first and last kFarLag values, or all of them, less the origin.
struct BatchEnds {
  float first[kFarLag];
  float last[kFarLag];
};

// Counts the pairs of samples that straddle the start of a batch of `count`, and remembers its end.
void join(MomentChannel& channel, const BatchEnds& ends, std::uint32_t count, std::uint32_t weight);

// One channel's share of a kernels::Survey, once its values have become deviations.
struct BatchSums {
  std::uint32_t present;
  std::uint32_t pairs[2];
  float powers[3];
  float changes[2];
};

// The second half: adds the deviations.
void add_batch(MomentChannel& channel, const BatchSums& sums, std::uint32_t weight, float dither);

// Rewrites the mean and the latest values for another origin.
void move_origin(MomentChannel& channel, float origin);

// Moves the origin to the mean.
void settle_origin(MomentChannel& channel);

void halve(MomentChannel& channel);

// The sum of squared deviations; 0 for a channel that is absent or does not change.
float live_squares(const MomentChannel& channel, const Timeline& timeline);

ChannelSummary summarise(const MomentChannel& channel, const Timeline& timeline);

}  // namespace bitflock::detail
