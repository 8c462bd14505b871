#include "accumulate/moment_channel.hpp"

#include <algorithm>
#include <limits>
#include <new>

#include "accumulate/history.hpp"
#include "kernels/exponent.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

using kernels::exponent_of;
using kernels::power_of_two;
using kernels::times_power_of_two;

constexpr int kLargestExponent = 120;

// The mean fourth power of the deviations. It sets the scale because it would be the first to overflow.
float fourth_moment(const MomentChannel& channel) {
  const std::uint32_t weight = channel.tallies[kTotal];
  return weight == 0 ? 0 : channel.powers[2] / static_cast<float>(weight);
}

}  // namespace

void reset(MomentChannel& channel) {
  new (&channel) MomentChannel;
  std::fill_n(channel.recent, kFarLag, missing_value());
}

float suitable_scale(const MomentChannel& channel, float reach) {
  const float fourth = fourth_moment(channel);
  if (reach == 0 && fourth == 0) return channel.scale;
  int exponent = exponent_of(reach);
  if (fourth != 0) exponent = std::max(exponent, exponent_of(fourth) / 4 - exponent_of(channel.scale));
  return power_of_two(std::clamp(-exponent, -kLargestExponent, kLargestExponent));
}

void shift_powers(float (&powers)[3], float weight, float shift) {
  const float second = powers[0], third = powers[1], moved = weight * shift * shift;
  powers[0] = second + moved;
  powers[1] = third - shift * (3 * second + moved);
  powers[2] = std::max(powers[2] + shift * (shift * (6 * second + moved) - 4 * third), 0.0F);
}

Move recentre(MomentChannel& channel, float offset, float scale) {
  const auto weight = static_cast<float>(channel.tallies[kTotal]);
  // Sums that are empty, or have decayed to nothing, could meet a factor that is out of range.
  const float factor = fourth_moment(channel) == 0 ? 0 : power_of_two(exponent_of(scale) - exponent_of(channel.scale));
  const float shift = weight == 0 ? 0 : (offset - channel.offset) * scale;
  if (factor != 1) {
    const float factor2 = factor * factor;
    channel.powers[0] *= factor2;
    channel.powers[1] = channel.powers[1] * factor2 * factor;
    channel.powers[2] = channel.powers[2] * factor2 * factor2;
    for (float& change : channel.changes) change *= factor2;
    for (float& mark : channel.marks) mark *= factor;
  }
  shift_powers(channel.powers, weight, shift);
  for (std::uint32_t mark = 0; mark + 1 < kSegments; ++mark) {
    channel.marks[mark] -= static_cast<float>(channel.tallies[kFirstMark + mark]) * shift;
  }
  channel.offset = offset;
  channel.scale = scale;
  return {factor, shift};
}

Move make_way(MomentChannel& channel, const Extent& extent, std::uint32_t weight) {
  const std::uint32_t count = extent.present, before = channel.tallies[kTotal];
  if (count == 0) return {};
  const float lowest = extent.lowest, highest = extent.highest;
  float offset = mean_of(extent);
  float reach = 0;
  if (before != 0) {
    const float share = static_cast<float>(count * weight) / static_cast<float>(before + count * weight);
    offset = channel.offset + (offset - channel.offset) * share;
    reach = __builtin_fabsf(offset - channel.offset);
  }
  reach = std::max(reach, std::max(highest - offset, offset - lowest));
  return recentre(channel, offset, suitable_scale(channel, reach));
}

void join(MomentChannel& channel, const BatchEnds& ends, std::uint32_t count, std::uint32_t weight) {
  const std::uint32_t kept = std::min(count, kFarLag);
  float* const recent = channel.recent;
  const float scale = channel.scale;
  const auto add_pairs = [&](std::uint32_t kind, const float* earlier, std::uint32_t pairs) {
    float changes = 0;
    std::uint32_t found = 0;
    for (const float *later = ends.first, *end = later + pairs; later != end; ++earlier, ++later) {
      if (is_missing(*earlier) || is_missing(*later)) continue;
      changes += square(times_power_of_two(*later - *earlier, scale));
      ++found;
    }
    // Only a forged snapshot can reach the bound.
    channel.changes[kind] += static_cast<float>(weight) * std::min(changes, 0x1p28F);
    channel.tallies[kNear + kind] += found * weight;
  };
  add_pairs(0, recent + kFarLag - 1, 1);
  add_pairs(1, recent, kept);
  if (kept == kFarLag) {
    __builtin_memcpy(recent, ends.last, sizeof ends.last);
  } else {
    std::copy_n(ends.last, kept, std::copy(recent + kept, recent + kFarLag, recent));
  }
}

void add_batch(MomentChannel& channel, const BatchSums& sums, std::uint32_t weight, float dither) {
  const auto add = [&](float& sum, float batch) {
    sum = kernels::dithered(sum, batch * static_cast<float>(weight), dither);
  };
  const std::uint32_t added = sums.present * weight;
  channel.tallies[kTotal] += added;
  channel.squares += std::uint64_t{added} * weight;
  for (std::uint32_t power = 0; power < 3; ++power) add(channel.powers[power], sums.powers[power]);
  for (std::uint32_t kind = 0; kind < 2; ++kind) {
    add(channel.changes[kind], sums.changes[kind]);
    channel.tallies[kNear + kind] += sums.pairs[kind] * weight;
  }
}

void move_origin(MomentChannel& channel, float origin) {
  const float moved = origin - channel.origin;
  if (moved == 0) return;
  channel.origin = origin;
  channel.offset = channel.tallies[kTotal] == 0 ? 0 : channel.offset - moved;
  for (float& value : channel.recent) {
    if (!is_missing(value)) value -= moved;
  }
}

void settle_origin(MomentChannel& channel) {
  const float moved = carry(channel.origin, channel.offset);
  for (float& value : channel.recent) {
    if (!is_missing(value)) value -= moved;
  }
}

void halve(MomentChannel& channel) {
  halve_weights(channel.tallies, channel.squares);
  for (float& sum : channel.powers) sum /= 2;
  for (float& sum : channel.changes) sum /= 2;
  for (float& sum : channel.marks) sum /= 2;
}

float live_squares(const MomentChannel& channel, const Timeline& timeline) {
  // powers[0]^2 / powers[2] is about the weight of the samples that carry the variance: see Timeline::negligible().
  const bool changes = 16 * square(channel.powers[0]) > channel.powers[2] * static_cast<float>(timeline.weight);
  // The mean of a stuck channel stops this close to its value, for want of precision.
  const float resolution = (__builtin_fabsf(channel.origin) * 0x1p-40F + 0x1p-115F) * channel.scale;
  const bool resolved = channel.powers[0] > square(resolution) * static_cast<float>(channel.tallies[kTotal]);
  return changes && resolved && timeline.is_present(channel.tallies[kTotal]) ? channel.powers[0] : 0;
}

ChannelSummary summarise(const MomentChannel& channel, const Timeline& timeline) {
  ChannelSummary result;
  if (!timeline.is_present(channel.tallies[kTotal])) return result;
  const auto total = static_cast<float>(channel.tallies[kTotal]);
  result.samples = effective_samples(channel.tallies[kTotal], channel.squares);
  result.presence = smaller(total / static_cast<float>(timeline.tallies[kTotal]), 1);
  result.mean = channel.origin + channel.offset;
  const float variance = live_squares(channel, timeline) / total;
  if (variance == 0) return result;

  const float deviation = square_root(variance);
  result.variance = std::clamp(variance / channel.scale / channel.scale, std::numeric_limits<float>::min(),
                               std::numeric_limits<float>::max());
  result.skewness = channel.powers[1] / channel.powers[0] / deviation;
  result.kurtosis = channel.powers[2] / channel.powers[0] / variance;
  result.near_lag = lag_correlation(channel.changes[0], channel.tallies[kNear], variance, result.samples);
  result.far_lag = lag_correlation(channel.changes[1], channel.tallies[kFar], variance, result.samples);
  result.change = channel.changes[0] / variance / static_cast<float>(timeline.tallies[kTotal]);
  float before = 0;
  for (std::uint32_t segment = 0; segment < kSegments; ++segment) {
    const float after = segment + 1 < kSegments ? channel.marks[segment] : 0;
    const auto size = static_cast<float>(segment_weight(channel.tallies, 1, segment));
    if (size != 0)
      result.segments[segment] = std::clamp((after - before) / square_root(size * channel.powers[0]), -1.0F, 1.0F);
    before = after;
  }
  return result;
}

}  // namespace bitflock::detail
