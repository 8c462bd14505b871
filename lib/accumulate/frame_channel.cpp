#include "accumulate/frame_channel.hpp"

#include <algorithm>

#include "kernels/exponent.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

using kernels::kFractionBits;
using kernels::power_of_two;
using kernels::times_power_of_two;

constexpr std::int32_t kOne = 1 << kFractionBits;
// Squares that sum to less than 2^30 keep each deviation within 16 bits, and each sum of products within 32.
constexpr std::int32_t kEnergyBits = 30;
// Rounding moves each of kMaxBatch deviations by at most 1, which adds less than one part in this many to that sum.
constexpr std::uint32_t kMargin = 128;

std::int32_t bits_in(std::uint32_t number) { return number == 0 ? 0 : 32 - __builtin_clz(number); }

// The most that deviations may be shifted left, if their squares sum to less than 2^bits. It may be negative.
std::int32_t headroom(std::int32_t bits) { return (kEnergyBits - bits) >> 1; }

}  // namespace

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
  scale.shift = std::max<std::int32_t>(std::int32_t{kFractionBits} - headroom(bits), 0);
  // With kFractionBits. Where the shift drops some of a value's own bits, they are half set on average.
  const std::int32_t step = 1 << scale.shift, start = whole * kOne - std::max<std::int32_t>(step - kOne, 0) / 2;
  scale.base = (start + (2 * rest * kOne + (rest < 0 ? -n : n)) / (2 * n) + step / 2) >> scale.shift;
  scale.residue =
      static_cast<std::int32_t>((std::int64_t{n} * (start - scale.base * step) + rest * kOne) >> scale.shift);
  const auto deviation = [&](std::int32_t value) { return (value * kOne >> scale.shift) - scale.base; };
  scale.peak_bits = bits_in(static_cast<std::uint32_t>(std::max(deviation(survey.highest), -deviation(survey.lowest))));
  return scale;
}

Extent extent_of(const FrameSurvey& survey, std::uint32_t count, std::int32_t origin) {
  return {static_cast<float>(survey.lowest - origin), static_cast<float>(survey.highest - origin),
          static_cast<float>(survey.sum - static_cast<std::int32_t>(count) * origin), count};
}

FrameTerms describe_deviations(const FrameColumn& column, const FrameScale& scale, const kernels::FrameSums& sums,
                               std::uint32_t lane, const Extent& extent, const MomentChannel& channel,
                               BatchSums& batch) {
  const std::int32_t squares = sums.powers[0][lane];
  // A channel that has long been still may have a scale whose powers overflow.
  const float unit =
      squares == 0 ? 0 : times_power_of_two(channel.scale, power_of_two(scale.shift - std::int32_t{kFractionBits}));
  const float unit2 = times_power_of_two(unit, unit),
              shifted2 = times_power_of_two(unit2, power_of_two(scale.peak_bits));
  const auto scaled = [](auto sum, float power) { return times_power_of_two(static_cast<float>(sum), power); };

  // The deviations' own mean is a fraction of their last place, which only the odd terms feel.
  const std::int32_t cubes = sums.powers[1][lane], n = static_cast<std::int32_t>(column.count);
  batch.present = column.count;
  batch.powers[0] = scaled(squares, unit2);
  batch.powers[1] =
      scaled(cubes - 3 * (squares >> scale.peak_bits) / n * scale.residue, times_power_of_two(shifted2, unit));
  batch.powers[2] = scaled(sums.powers[2][lane] - 4 * (cubes >> scale.peak_bits) / n * scale.residue,
                           times_power_of_two(shifted2, shifted2));
  const float offset = times_power_of_two(mean_of(extent) - channel.offset, channel.scale);
  shift_powers(batch.powers, static_cast<float>(n), -offset);

  // A squared change is two squares less twice a product. The frames at the two ends each lack one partner.
  std::uint32_t unpartnered[2] = {};
  column.each_end([&](std::uint32_t index, std::int32_t early, std::int32_t late) {
    unpartnered[1] += static_cast<std::uint32_t>(early * early + late * late);
    if (index == 0) unpartnered[0] = unpartnered[1];
  });
  for (std::uint32_t kind = 0; kind < 2; ++kind) {
    const std::uint32_t twice = 2 * static_cast<std::uint32_t>(squares - sums.lagged[kind][lane]);
    batch.changes[kind] = scaled(twice - unpartnered[kind], unit2);
    batch.pairs[kind] = column.count - std::min(kind == 0 ? 1 : kFarLag, column.count);
  }
  return {unit, offset};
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
