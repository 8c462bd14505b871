// Each loop of each frame kernel, against its definition in 64 bits.

#include <doctest/doctest.h>

#include <algorithm>
#include <vector>

#include "accumulate/frame_channel.hpp"
#include "bitflock/moments.hpp"
#include "support/carved.hpp"
#include "support/frames.hpp"

namespace bitflock::test {
namespace {

using detail::FrameColumn;
using detail::kTileRows;
using Values = std::vector<std::int64_t>;

std::int64_t dot(const Values& a, const Values& b, std::size_t lag = 0) {
  std::int64_t sum = 0;
  for (std::size_t index = 0; index + lag < a.size(); ++index) sum += a[index] * b[index + lag];
  return sum;
}

Values values_in(const FrameColumn& column) {
  Values values;
  for (std::uint32_t frame = 0; frame < column.count; ++frame) values.push_back(column[frame]);
  return values;
}

// Takes one channel from its values to its deviations, as one lane of the kernel. Returns those.
Values check_channel(const kernels::FrameKernel& kernel, const detail::FrameWorkspace& memory, std::uint32_t channel,
                     Values values) {
  const std::uint32_t lane = channel % kernel.width;
  const FrameColumn first{kernels::channel_in(memory.plane, channel - lane), static_cast<std::uint32_t>(values.size())};
  const FrameColumn column = first.beside(lane);
  CHECK(values_in(column) == values);

  kernel.survey(first.values, first.count / detail::kChunkFrames, memory.surveys);
  detail::FrameSurvey& survey = memory.surveys[lane];
  complete_survey(survey, column);
  CHECK(survey.sum == dot(values, Values(values.size(), 1)));
  CHECK(survey.squares == dot(values, values));
  CHECK(survey.lowest == *std::min_element(values.begin(), values.end()));
  CHECK(survey.highest == *std::max_element(values.begin(), values.end()));

  const auto scale = detail::FrameScale::of(survey, column.count);
  kernels::Rounding rounding{};
  std::fill_n(rounding.shifts, detail::kLanes, kernels::kFractionBits);  // The other lanes stay as they are.
  rounding.bases[lane] = scale.base;
  rounding.shifts[lane] = scale.shift;
  rounding.peak_bits[lane] = scale.peak_bits;
  kernel.deviate(first.values, first.chunks(), rounding);
  column.pad();
  Values squares;
  for (std::int64_t& value : values) {
    value = (value * (1 << kernels::kFractionBits) >> scale.shift) - scale.base;
    squares.push_back((value * value + (1 << scale.peak_bits >> 1)) >> scale.peak_bits);
  }
  CHECK(values_in(column) == values);
  // The scale uses the room that there is, and no more.
  CHECK(dot(values, values) < 1 << 30);
  CHECK((dot(values, values) > 1 << 26 || survey.lowest == survey.highest));

  kernels::FrameSums sums;
  kernel.sum_powers(first.values, first.chunks(), rounding, sums);
  CHECK(Values{sums.powers[0][lane], sums.powers[1][lane], sums.powers[2][lane]} ==
        Values{dot(values, values), dot(squares, values), dot(squares, squares)});
  CHECK(Values{sums.lagged[0][lane], sums.lagged[1][lane]} ==
        Values{dot(values, values, 1), dot(values, values, kFarLag)});
  return values;
}

void check_kernel(const kernels::FrameKernel& kernel, std::uint32_t seed) {
  Random random(seed);
  const std::uint32_t channels = 1 + random.below(target::kSmallMemory ? 18 : 70);
  const std::uint32_t count = 1 + random.below(1U << random.below(11));
  INFO(doctest::String(kernel.name), ", channels ", channels, ", frames ", count);
  std::vector<std::int16_t> frames(channels * count);
  std::vector<Values> values(channels);
  for (std::uint32_t channel = 0; channel < channels; ++channel) {
    // The largest gains leave little but the two ends of the range.
    const auto level = static_cast<std::int32_t>(random.below(65536)) - 32768,
               gain = std::int32_t{1} << random.below(20);
    for (std::uint32_t frame = 0; frame < count; ++frame) {
      frames[frame * channels + channel] = saturated(level + bell(random) * gain / 256);
      values[channel].push_back(frames[frame * channels + channel]);
    }
  }

  const Carved<MomentAccumulator> carved(StreamSettings{channels, 0, 0, count, false, true});
  const detail::FrameWorkspace& memory = carved.workspace.frames;
  for (std::uint32_t done = 0, run = 0; done < count; done += run) {
    run = 1 + random.below(count - done);
    kernel.stage(frames.data() + done * channels, run, channels, memory.plane, done);
  }
  for (std::uint32_t channel = 0; channel < channels; ++channel) {
    values[channel] = check_channel(kernel, memory, channel, values[channel]);
  }

  const std::uint32_t stride = detail::round_up(channels, detail::kLanes);
  std::vector<std::int32_t> tile(kTileRows * stride);
  std::uint32_t wrong = 0;
  for (std::uint32_t first = 0; first < channels; first += kTileRows) {
    const std::uint32_t end = std::min(first + kTileRows, channels);
    kernel.products(memory, FrameColumn{nullptr, count}.chunks(), first, 0, end - 1, tile.data(), stride);
    for (std::uint32_t row = first; row < end; ++row) {
      for (std::uint32_t column = 0; column < row; ++column) {
        wrong += tile[(row - first) * stride + column] != dot(values[row], values[column]) ? 1U : 0U;
      }
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("every loop of every frame kernel gives exact sums") {
  for (std::uint32_t index = 0; const kernels::FrameKernel* kernel = kernels::frame_kernel(index); ++index) {
    for (std::uint32_t seed = 0; seed < 30; ++seed) check_kernel(*kernel, seed);
  }
}

}  // namespace
}  // namespace bitflock::test
