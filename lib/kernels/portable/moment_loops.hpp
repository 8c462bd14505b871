#pragma once

#include "bitflock/accumulator.hpp"
#include "kernels/moment_kernel.hpp"
#include "kernels/portable/lanes.hpp"
#include "kernels/portable/popcount.hpp"
#include "kernels/portable/rescaled.hpp"

// The loops of every moment kernel. Each lane works on one channel.

namespace bitflock::kernels {
namespace {

template <std::uint32_t width>
BITFLOCK_INLINE Words<width> bits_of(Floats<width> values) {
  return __builtin_bit_cast(Words<width>, values);
}

// Keeps the lanes whose channels, from `channel` on, are present; the others get `otherwise`.
template <std::uint32_t width>
BITFLOCK_INLINE Words<width> where_present(const std::uint8_t* present, std::uint32_t channel, Words<width> values,
                                           std::uint32_t otherwise) {
  static constexpr std::uint32_t kLaneBits[16] = {1,   2,   4,    8,    16,   32,   64,    128,
                                                  256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
  if (present == nullptr) return values;
  const std::uint8_t* byte = present + channel / 8;
  const std::uint32_t bits =
      width > 8 ? byte[0] | std::uint32_t{byte[width / 16]} << 8 : std::uint32_t{*byte} >> channel % 8;
  return (load<width>(kLaneBits) & bits) != 0 ? values : broadcast<width>(otherwise);
}

// The magnitudes of floats, NaN included, are ordered as their bits are.
template <std::uint32_t width>
BITFLOCK_INLINE Words<width> excess(const float* row, const std::uint8_t* present, std::uint32_t channel,
                                    std::uint32_t limit) {
  return limit - (where_present<width>(present, channel, bits_of<width>(load<width>(row + channel)), 0) & 0x7FFFFFFFU);
}

template <std::uint32_t width>
bool within(const float* samples, std::size_t count, std::uint32_t channels, const std::uint8_t* present, float limit) {
  Words<width> signs = {};
  std::uint32_t sign = 0;
  for (; count > 0; --count, samples += channels) {
    std::uint32_t channel = 0;
    for (; channel + width <= channels; channel += width)
      signs |= excess<width>(samples, present, channel, bits_of<1>(limit));
    if constexpr (width > 1) {
      for (; channel < channels; ++channel) sign |= excess<1>(samples, present, channel, bits_of<1>(limit));
    }
    if (present != nullptr) present += sample_bytes(channels);
  }
  std::uint32_t lanes[width];
  store(lanes, signs);
  for (const std::uint32_t lane : lanes) sign |= lane;
  return sign >> 31 == 0;
}

template <std::uint32_t width>
BITFLOCK_INLINE void stage_at(const float* row, const std::uint8_t* present, std::uint32_t channel,
                              const float* origins, ValuePlane plane) {
  const Words<width> value = bits_of<width>(load<width>(row + channel) - load<width>(origins + channel));
  store(plane.channel(channel),
        __builtin_bit_cast(Floats<width>, where_present<width>(present, channel, value, kMissingBits)));
}

template <std::uint32_t width>
void stage(const float* samples, std::uint32_t count, std::uint32_t channels, const std::uint8_t* present,
           const float* origins, ValuePlane plane) {
  for (; count > 0; --count, samples += channels, plane.values += kLanes) {
    std::uint32_t channel = 0;
    for (; channel + width <= channels; channel += width) stage_at<width>(samples, present, channel, origins, plane);
    if constexpr (width > 1) {
      for (; channel < channels; ++channel) stage_at<1>(samples, present, channel, origins, plane);
    }
    if (present != nullptr) present += sample_bytes(channels);
  }
}

// `value` in the lanes where `probe` is not missing.
template <std::uint32_t width, bool gaps, class Vector>
BITFLOCK_INLINE Vector unless_missing(Floats<width> probe, Vector value, Vector otherwise = Vector{}) {
  if constexpr (!gaps) return value;
  return bits_of<width>(probe) != kMissingBits ? value : otherwise;
}

template <std::uint32_t width, bool gaps>
BITFLOCK_INLINE void survey_lanes(const float* values, std::uint32_t count, Survey& survey) {
  using Vector = Floats<width>;
  Vector lowest = broadcast<width>(__FLT_MAX__), highest = -lowest, sum = {};
  Words<width> present = {};
  for (; count > 0; --count, values += kLanes) {
    const Vector value = load<width>(values);
    const Vector low = unless_missing<width, gaps>(value, value, broadcast<width>(__FLT_MAX__));
    const Vector high = unless_missing<width, gaps>(value, value, broadcast<width>(-__FLT_MAX__));
    lowest = low < lowest ? low : lowest;
    highest = high > highest ? high : highest;
    sum += unless_missing<width, gaps>(value, value);
    present += unless_missing<width, gaps>(value, broadcast<width>(std::uint32_t{1}));
  }
  store(survey.lowest, lowest);
  store(survey.highest, highest);
  store(survey.sum, sum);
  store(survey.present, present);
}

// Microcontrollers keep to the general form, which saves flash.
template <std::uint32_t width>
void survey(const float* values, std::uint32_t count, bool gaps, Survey& survey) {
  if (gaps || target::kSmallMemory) return survey_lanes<width, true>(values, count, survey);
  survey_lanes<width, false>(values, count, survey);
}

template <std::uint32_t width, bool gaps>
BITFLOCK_INLINE void deviate_lanes(float* values, std::uint32_t count, Floats<width> offset, Floats<width> scale,
                                   Survey& survey) {
  using Vector = Floats<width>;
  Vector powers[3] = {}, changes[2] = {};
  Words<width> pairs[2] = {};
  // Backwards, so that the earlier samples are still as they were pushed.
  for (std::uint32_t index = count; index-- > 0;) {
    float* at = values + index * kLanes;
    const Vector value = load<width>(at);
    BITFLOCK_UNROLL
    for (std::uint32_t kind = 0; kind < 2; ++kind) {
      const std::uint32_t lag = kind == 0 ? 1 : kFarLag;
      if (index < lag) continue;
      const Vector earlier = load<width>(at - lag * kLanes);
      const Vector change =
          unless_missing<width, gaps>(earlier, unless_missing<width, gaps>(value, (value - earlier) * scale));
      changes[kind] += change * change;
      pairs[kind] +=
          unless_missing<width, gaps>(earlier, unless_missing<width, gaps>(value, broadcast<width>(std::uint32_t{1})));
    }
    const Vector deviation = unless_missing<width, gaps>(value, (value - offset) * scale);
    const Vector squared = deviation * deviation;
    store(at, deviation);
    powers[0] += squared;
    powers[1] += squared * deviation;
    powers[2] += squared * squared;
  }
  BITFLOCK_UNROLL
  for (std::uint32_t kind = 0; kind < 3; ++kind) store(survey.powers[kind], powers[kind]);
  BITFLOCK_UNROLL
  for (std::uint32_t kind = 0; kind < 2; ++kind) {
    store(survey.changes[kind], changes[kind]);
    store(survey.pairs[kind], pairs[kind]);
  }
}

template <std::uint32_t width>
void deviate(float* values, std::uint32_t count, bool gaps, const float* offsets, const float* scales, Survey& survey) {
  if (gaps || target::kSmallMemory) {
    return deviate_lanes<width, true>(values, count, load<width>(offsets), load<width>(scales), survey);
  }
  deviate_lanes<width, false>(values, count, load<width>(offsets), load<width>(scales), survey);
}

// For a lag of 0, counts each lane's samples and its ones. For any other, counts the pairs of samples so far apart and
// those that differ. One lag at a time keeps the sums in registers, and so keeps the stack small.
template <std::uint32_t width, std::uint32_t lag>
BITFLOCK_INLINE void count_at_lag(std::uint32_t* bits, const std::uint32_t* present, std::uint32_t words,
                                  std::uint32_t* samples, float* ones) {
  using Vector = Words<width>;
  Vector total_seen = {}, total_on = {}, last_seen = {}, last_on = {};
  while (words > 0) {
    Vector seen_bytes = {}, on_bytes = {};
    for (std::uint32_t run = 0; run < 8 && words > 0; ++run, --words, bits += 32, present += 32) {
      const Vector seen = load<width>(present), on = load<width>(bits) & seen;
      if constexpr (lag == 0) {
        store(bits, on);
        seen_bytes += byte_counts(seen);
        on_bytes += byte_counts(on);
      } else {
        const Vector both = seen & (seen << lag | last_seen >> (32 - lag));
        seen_bytes += byte_counts(both);
        on_bytes += byte_counts(both & (on ^ (on << lag | last_on >> (32 - lag))));
      }
      last_seen = seen;
      last_on = on;
    }
    total_seen += add_bytes(seen_bytes);
    total_on += add_bytes(on_bytes);
  }
  store(samples, total_seen);
  store(ones, convert<float, width>(total_on));
}

template <std::uint32_t width>
void survey_bits(std::uint32_t* bits, const std::uint32_t* present, std::uint32_t words, Survey& survey) {
  count_at_lag<width, 0>(bits, present, words, survey.present, survey.sum);
  count_at_lag<width, 1>(bits, present, words, survey.pairs[0], survey.changes[0]);
  count_at_lag<width, kFarLag>(bits, present, words, survey.pairs[1], survey.changes[1]);
}

// A block of `rows` by `vectors` * width sums, held in registers over the whole batch.
template <std::uint32_t width, std::uint32_t rows, std::uint32_t vectors>
BITFLOCK_INLINE void product_block(const float* own, const float* other, std::uint32_t panel_stride,
                                   std::uint32_t count, float* out, std::uint32_t stride) {
  Floats<width> sums[rows][vectors] = {};
  for (const float* end = own + count * kLanes; own != end; own += kLanes, other += kLanes) {
    Floats<width> columns[vectors];
    BITFLOCK_UNROLL
    for (std::uint32_t vector = 0; vector < vectors; ++vector) {
      columns[vector] =
          load<width>(other + std::size_t{vector * width / kLanes} * panel_stride + vector * width % kLanes);
    }
    BITFLOCK_UNROLL
    for (std::uint32_t row = 0; row < rows; ++row) {
      BITFLOCK_UNROLL
      for (std::uint32_t vector = 0; vector < vectors; ++vector) sums[row][vector] += columns[vector] * own[row];
    }
  }
  BITFLOCK_UNROLL
  for (std::uint32_t row = 0; row < rows; ++row) {
    BITFLOCK_UNROLL
    for (std::uint32_t vector = 0; vector < vectors; ++vector)
      store(out + row * stride + vector * width, sums[row][vector]);
  }
}

template <std::uint32_t width, std::uint32_t rows, std::uint32_t vectors>
void products(ValuePlane plane, std::uint32_t count, std::uint32_t row, std::uint32_t first_column,
              std::uint32_t end_column, float* out, std::uint32_t stride) {
  constexpr std::uint32_t kColumns = width * vectors;
  for (std::uint32_t column = first_column; column < end_column; column += kColumns) {
    if constexpr (kColumns > kLanes) {
      if (end_column - column <= kColumns - kLanes) {
        return products<width, rows, vectors - kLanes / width>(plane, count, row, column, end_column, out, stride);
      }
    }
    if constexpr (kColumns == kLanes && vectors == 2) {
      // Half as wide and twice as tall, the block keeps as many sums.
      if (end_column - column <= width) {
        return products<width, 2 * rows, 1>(plane, count, row, column, end_column, out, stride);
      }
    }
    for (std::uint32_t part = 0; part < detail::kTileRows; part += rows) {
      product_block<width, rows, vectors>(plane.channel(row + part), plane.channel(column), plane.stride, count,
                                          out + part * stride + column, stride);
    }
  }
}

template <std::uint32_t width>
BITFLOCK_INLINE Floats<width> load_counts(const std::uint32_t* counts) {
  return convert<float, width>(load<width>(reinterpret_cast<const std::int32_t*>(counts)));
}

// Samples in which two bits are both 1, from the ones in each and the samples in which they differ. Exact.
template <std::uint32_t width>
BITFLOCK_INLINE Floats<width> coincidences(float own, const float* others, const std::uint32_t* differences) {
  return (load<width>(others) + own - load_counts<width>(differences)) * 0.5F;
}

template <std::uint32_t width>
void bit_products(const BitDifferences& differences, const Terms& terms, std::uint32_t row, float* out) {
  const float ones = terms.ones[row], present = terms.present[row], own_low = terms.low[row],
              own_high = terms.high[row];
  for (std::uint32_t j = 0; j < row; j += width) {
    // Splitting the samples by the two bits' values keeps rounding small beside a rare channel's variance.
    const auto on_on = coincidences<width>(ones, terms.ones + j, differences.ones_ones + j);
    const auto on_off = coincidences<width>(ones, terms.present + j, differences.ones_present + j) - on_on;
    const auto off_on = coincidences<width>(present, terms.ones + j, differences.present_ones + j) - on_on;
    const auto off_off =
        coincidences<width>(present, terms.present + j, differences.present_present + j) - on_on - on_off - off_on;
    const auto low = load<width>(terms.low + j), high = load<width>(terms.high + j);
    store(out + j, (high * on_on + low * on_off) * own_high + (high * off_on + low * off_off) * own_low);
  }
}

template <std::uint32_t width>
void fold(const FoldJob& shared) {
  const FoldJob job = shared;  // A copy cannot alias the rows.
  const Terms& terms = job.terms;
  const float factor = terms.factor[job.row], shift = terms.shift[job.row];
  const float weight = static_cast<float>(job.weight), dither = job.dither * 0x1p-24F;
  const auto left_of = [&](std::uint32_t j) { return width == 1 ? 1 : static_cast<std::int32_t>(job.row - j); };
  const auto complete = broadcast<width>(job.presence_differences == nullptr ? job.samples * job.weight : 0);
  Floats<width> moved = {};
  std::uint32_t overlap = 0;
  for (std::uint32_t j = 0; j < job.row; j += width) {
    const Floats<width> old = load<width>(job.products + j), batch = load<width>(job.batch_products + j);
    const Floats<width> scaled = rescaled<width>(rescaled<width>(old, load<width>(terms.factor + j)), factor);
    // Most pairs have the same overlap, and without a floating-point unit a test is cheaper than a product.
    if (target::kFpu || j == 0 || job.overlaps[j] != overlap) moved = load_counts<width>(job.overlaps + j) * shift;
    overlap = job.overlaps[j];
    const Floats<width> added =
        moved * load<width>(terms.shift + j) + (target::kFpu || job.weight != 1 ? batch * weight : batch);
    const auto binade = __builtin_bit_cast(Floats<width>, bits_of<width>(scaled) & kExponentBits);
    const Floats<width> sum = scaled + (added + rescaled<width>(broadcast<width>(dither), binade));
    store(job.products + j, keep_first<width>(sum, left_of(j), old));
    store(job.overlaps + j, load<width>(job.overlaps + j) + keep_first<width>(complete, left_of(j)));
  }
  if (job.presence_differences == nullptr) return;

  const float present = terms.present[job.row];
  for (std::uint32_t j = 0; j < job.row; j += width) {
    const Floats<width> both = coincidences<width>(present, terms.present + j, job.presence_differences + j);
    const auto samples =
        convert<std::uint32_t, width>(convert<std::int32_t, width>(keep_first<width>(both, left_of(j))));
    store(job.overlaps + j, load<width>(job.overlaps + j) + samples * job.weight);
  }
}

template <std::uint32_t width>
BITFLOCK_INLINE void view_at(const MomentView& view, std::uint32_t index, std::uint32_t entry, std::uint32_t column,
                             float* row) {
  using Vector = Floats<width>;
  const Vector two = broadcast<width>(2.0F);
  const Vector overlap = load_counts<width>(view.overlaps + entry) + 0x1p-30F;
  const Vector lift = load<width>(view.presences + column) * view.presences[index] / overlap;
  Vector value = load<width>(view.products + entry) * (load<width>(view.scales + column) * view.scales[index]) *
                 (lift < two ? lift : two);
  // Only sums that rounding has all but wiped out can exceed this.
  value = value < two ? value : two;
  value = value > -two ? value : -two;
  store(row + column, value + load<width>(view.means + column) * view.means[index]);
}

template <std::uint32_t width>
void view_row(const MomentView& shared, std::uint32_t index, std::uint32_t end, float* row) {
  const MomentView view = shared;
  const std::uint32_t first = detail::triangle_size(index);
  std::uint32_t column = 0;
  for (; column + width <= index; column += width) view_at<width>(view, index, first + column, column, row);
  if constexpr (width > 1) {
    for (; column < index; ++column) view_at<1>(view, index, first + column, column, row);
  }
  row[index] = 0;
  for (std::uint32_t entry = first + 2 * index; ++column < end; entry += column)
    view_at<1>(view, index, entry, column, row);
}

template <std::uint32_t width, std::uint32_t rows, std::uint32_t vectors>
constexpr MomentKernel moment_kernel_of(const char* name) {
  return {name,
          width,
          within<width>,
          stage<width>,
          survey<width>,
          deviate<width>,
          survey_bits<width>,
          products<width, rows, vectors>,
          bit_products<width>,
          fold<width>,
          view_row<width>};
}

}  // namespace
}  // namespace bitflock::kernels
