#include "accumulate/frame_channel.hpp"

#include <algorithm>

#include "kernels/exponent.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

using kernels::kFractionBits;
using kernels::power_of_two;

constexpr std::int32_t kOne = 1 << kFractionBits;
// Squares that sum to less than 2^30 keep each deviation within 16 bits, and each sum of products within 32.
constexpr std::int32_t kEnergyBits = 30;
// Rounding moves each of kMaxBatch deviations by at most 1, which adds less than one part in this many to that sum.
constexpr std::uint32_t kMargin = 128;

std::int32_t bits_in(std::uint32_t number) { return number == 0 ? 0 : 32 - __builtin_clz(number); }

// The most that deviations may be shifted left, if their squares sum to less than 2^bits. It may be negative.
std::int32_t headroom(std::int32_t bits) { return (kEnergyBits - bits) >> 1; }

}  // namespace

void complete_survey(FrameSurvey& survey, const FrameColumn& column) {
  for (std::uint32_t frame = column.count / kChunkFrames * kChunkFrames; frame < column.count; ++frame) {
    const std::int16_t value = column[frame];
    survey = {survey.squares + static_cast<std::uint32_t>(value * value), survey.sum + value,
              std::min(survey.lowest, value), std::max(survey.highest, value)};
  }
}

FrameScale FrameScale::of(const FrameSurvey& survey, std::uint32_t count) {
  // The mean is whole + rest / n, and the energy is the sum of squares about it, rounded up.
  const auto n = static_cast<std::int32_t>(count);
  const std::int32_t whole = survey.sum / n, rest = survey.sum - whole * n;
  std::uint64_t energy =
      survey.squares - static_cast<std::uint64_t>(std::int64_t{whole} * (survey.sum + rest) + rest * rest / n);
  energy += energy / kMargin;
  const auto upper = static_cast<std::uint32_t>(energy >> 32);
  const std::int32_t bits = upper != 0 ? 32 + bits_in(upper) : bits_in(static_cast<std::uint32_t>(energy));

  FrameScale scale{};
  const std::int32_t gain = std::min<std::int32_t>(headroom(bits), kFractionBits);
  scale.shift = static_cast<std::int32_t>(kFractionBits) - gain;
  // A centre with no more fractional bits than the deviations have leaves nothing to round in a quiet channel.
  const std::int32_t steps = 1 << std::max<std::int32_t>(gain, 0), step = kOne / steps;
  const std::int32_t fraction = (2 * rest * steps + (rest < 0 ? -n : n)) / (2 * n);
  scale.centre = whole * kOne + fraction * step;
  scale.residue = (rest * kOne - n * fraction * step) / (1 << scale.shift);
  const std::int32_t farthest = std::max(survey.highest * kOne - scale.centre, scale.centre - survey.lowest * kOne);
  scale.peak_bits = bits_in(static_cast<std::uint32_t>((farthest + (1 << scale.shift >> 1)) >> scale.shift));
  return scale;
}

void describe_values(const FrameSurvey& survey, std::uint32_t count, float origin, kernels::Survey& floats) {
  const auto n = static_cast<std::int32_t>(count);
  floats.present[0] = count;
  floats.lowest[0] = static_cast<float>(survey.lowest) - origin;
  floats.highest[0] = static_cast<float>(survey.highest) - origin;
  // The level comes off in integers, since the sum may need more bits than a float has.
  const std::int32_t whole = survey.sum / n;
  floats.sum[0] =
      static_cast<float>(survey.sum - whole * n) + static_cast<float>(n) * (static_cast<float>(whole) - origin);
}

FrameTerms describe_deviations(const FrameColumn& column, const FrameScale& scale, const kernels::FrameSums& sums,
                               std::uint32_t lane, const MomentChannel& channel, kernels::Survey& floats) {
  const std::int32_t squares = sums.powers[0][lane];
  // A channel that has long been still may have a scale whose powers overflow.
  const float unit = squares == 0 ? 0 : power_of_two(scale.shift - std::int32_t{kFractionBits}) * channel.scale;
  const float unit2 = unit * unit, shifted2 = unit2 * power_of_two(scale.peak_bits);
  const float whole = static_cast<float>(scale.centre / kOne),
              fraction = static_cast<float>(scale.centre % kOne) / kOne;
  const float d = (((whole - channel.origin) + fraction) - channel.offset) * channel.scale;

  // The binomial theorem moves the sums of powers from the centre to the channel's mean, which is d below it.
  const float n = static_cast<float>(column.count), nd = n * d;
  const float s1 = static_cast<float>(scale.residue) * unit, s2 = static_cast<float>(squares) * unit2;
  const float s3 = static_cast<float>(sums.powers[1][lane]) * shifted2 * unit;
  const float s4 = static_cast<float>(sums.powers[2][lane]) * shifted2 * shifted2;
  floats.powers[0][0] = s2 + d * (2 * s1 + nd);
  floats.powers[1][0] = s3 + d * (3 * s2 + d * (3 * s1 + nd));
  floats.powers[2][0] = s4 + d * (4 * s3 + d * (6 * s2 + d * (4 * s1 + nd)));

  // A squared change is two squares less twice a product. The frames at the two ends each lack one partner.
  for (std::uint32_t kind = 0; kind < 2; ++kind) {
    const std::uint32_t lag = std::min(kind == 0 ? 1 : kFarLag, column.count);
    std::uint32_t changes = 2 * static_cast<std::uint32_t>(squares - sums.lagged[kind][lane]);
    for (std::uint32_t frame = 0; frame < lag; ++frame) {
      const std::int32_t early = column[frame], late = column[column.count - 1 - frame];
      changes -= static_cast<std::uint32_t>(early * early + late * late);
    }
    floats.changes[kind][0] = static_cast<float>(changes) * unit2;
    floats.pairs[kind][0] = column.count - lag;
  }
  return {unit, d + s1 / n};
}

FrameTerms round_deviations(const float* deviations, const FrameColumn& column) {
  float sum = 0, energy = 0;  // About the channel's mean, so no less than about the batch's.
  for (std::uint32_t frame = 0; frame < column.count; ++frame) {
    sum += deviations[frame * kLanes];
    energy += square(deviations[frame * kLanes]);
  }
  const std::int32_t gain = headroom(kernels::exponent_of(energy * (1 + 1.0F / kMargin)) + 1);
  const float mean = sum / static_cast<float>(column.count), factor = power_of_two(gain);
  for (std::uint32_t frame = 0; frame < column.count; ++frame) {
    column[frame] = static_cast<std::int16_t>(nearest((deviations[frame * kLanes] - mean) * factor));
  }
  return {power_of_two(-gain), mean};
}

}  // namespace bitflock::detail
