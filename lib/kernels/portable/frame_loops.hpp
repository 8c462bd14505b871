#pragma once

#include "kernels/frame_kernel.hpp"
#include "kernels/portable/lanes.hpp"
#include "kernels/portable/rescaled.hpp"

// The loops of every frame kernel. Each lane works on one channel, and holds a pair of its values.
//
// They are written for a `Set` of instructions. That has what PackedPairs has, and dot(sum, a, b), which adds both
// products of two pairs to a sum, modulo 2^32.

namespace bitflock::kernels {
namespace {

// Pairs as the two halves of a word, on a little-endian processor.
template <std::uint32_t lanes>
struct PackedPairs {
  static constexpr std::uint32_t kWidth = lanes;
  using Int = Ints<lanes>;
  using Pair = Words<lanes>;
  typedef std::uint32_t Stored __attribute__((vector_size(4 * lanes), aligned(4), may_alias));

  BITFLOCK_INLINE static Pair load_pair(const std::int16_t* at) {
    return __builtin_bit_cast(Pair, *reinterpret_cast<const Stored*>(at));
  }
  BITFLOCK_INLINE static void store_pair(std::int16_t* at, Pair pair) {
    *reinterpret_cast<Stored*>(at) = __builtin_bit_cast(Stored, pair);
  }
  // One channel's pair in every lane.
  BITFLOCK_INLINE static Pair repeat(const std::int16_t* at) { return broadcast<lanes>(PackedPairs<1>::load_pair(at)); }
  // From two frames.
  BITFLOCK_INLINE static Pair gather(const std::int16_t* earlier, const std::int16_t* later) {
    const auto widen = [](const std::int16_t* at) {
      return convert<std::uint32_t, lanes>(load<lanes>(reinterpret_cast<const std::uint16_t*>(at)));
    };
    return widen(earlier) | widen(later) << 16;
  }

  BITFLOCK_INLINE static Int first(Pair pair) { return __builtin_bit_cast(Int, pair << 16) >> 16; }
  BITFLOCK_INLINE static Int second(Pair pair) { return __builtin_bit_cast(Int, pair) >> 16; }
  BITFLOCK_INLINE static Pair pair_of(Int first, Int second) {
    return (__builtin_bit_cast(Pair, first) & 0xFFFFU) | __builtin_bit_cast(Pair, second) << 16;
  }
  // (value^2 + half) >> shift for both values, where that fits.
  BITFLOCK_INLINE static Pair squares(Pair pair, Int half, Int shift) {
    return pair_of((first(pair) * first(pair) + half) >> shift, (second(pair) * second(pair) + half) >> shift);
  }

  // A pair that holds the least of the four values, and one that holds the greatest.
  using Halves = typename VectorOf<std::int16_t, 2 * lanes>::Type;
  BITFLOCK_INLINE static Pair lower(Pair known, Pair pair) {
    const auto a = __builtin_bit_cast(Halves, known), b = __builtin_bit_cast(Halves, pair);
    return __builtin_bit_cast(Pair, a < b ? a : b);
  }
  BITFLOCK_INLINE static Pair higher(Pair known, Pair pair) {
    const auto a = __builtin_bit_cast(Halves, known), b = __builtin_bit_cast(Halves, pair);
    return __builtin_bit_cast(Pair, a > b ? a : b);
  }
};

// Sums of products that are kept in the form that dot() gives.
template <class Set>
struct DotProducts {
  using Sum = Words<Set::kWidth>;
  BITFLOCK_INLINE static Sum add(Sum sum, typename Set::Pair a, typename Set::Pair b) {
    return settled(Set::dot(sum, a, b));
  }
  BITFLOCK_INLINE static Sum total(Sum sum) { return sum; }
};

template <std::uint32_t width>
BITFLOCK_INLINE Ints<width> as_signed(Words<width> words) {
  return __builtin_bit_cast(Ints<width>, words);
}

template <class Set>
BITFLOCK_INLINE typename Set::Pair constant_pair(std::int32_t first, std::int32_t second) {
  return Set::pair_of(broadcast<Set::kWidth>(first), broadcast<Set::kWidth>(second));
}

// The channels from `channel` on of `count` frames, one value at a time.
[[gnu::noinline]] inline void stage_singly(const std::int16_t* frames, std::uint32_t count, std::uint32_t channels,
                                           FramePlane plane, std::uint32_t first, std::uint32_t channel) {
  for (; count != 0; --count, ++first, frames += channels) {
    std::int16_t* out = channel_in(plane, channel) + place_of(first);
    std::uint32_t index = channel;
    for (; index + kLanes <= channels; index += kLanes, out += plane.stride) {
      BITFLOCK_UNROLL
      for (std::uint32_t lane = 0; lane < kLanes; ++lane) out[lane * kLaneStride] = (frames + index)[lane];
    }
    for (; index < channels; ++index, out += kLaneStride) *out = frames[index];
  }
}

// The first `whole` channels, which fill panels, of frames that make pairs.
template <class Set>
[[gnu::noinline]] void stage_pairs(const std::int16_t* frames, std::uint32_t count, std::uint32_t channels,
                                   FramePlane plane, std::uint32_t first, std::uint32_t whole) {
  for (const std::uint32_t end = first + count; first != end; first += 2, frames += 2 * channels) {
    std::int16_t* out = plane.values + place_of(first & ~1U);
    const std::int16_t *in = frames, *later = frames + channels;
    for (const std::int16_t* const last = in + whole; in != last; in += kLanes, later += kLanes, out += plane.stride) {
      BITFLOCK_UNROLL
      for (std::uint32_t lane = 0; lane < kLanes; lane += Set::kWidth) {
        Set::store_pair(out + lane * kLaneStride, Set::gather(in + lane, later + lane));
      }
    }
  }
}

template <class Set>
void stage_frames(const std::int16_t* frames, std::uint32_t count, std::uint32_t channels, FramePlane plane,
                  std::uint32_t first) {
  const std::uint32_t head = first % 2, paired = (count - head) & ~1U, whole = channels / kLanes * kLanes;
  if (head != 0) stage_singly(frames, 1, channels, plane, first, 0);
  frames += head * channels;
  first += head;
  if (paired != 0) stage_pairs<Set>(frames, paired, channels, plane, first, whole);
  if (whole != channels) stage_singly(frames, paired, channels, plane, first, whole);
  if (head + paired != count) stage_singly(frames + paired * channels, 1, channels, plane, first + paired, 0);
}

// Sums squares modulo 2^32. The sum of their upper halves tells how often that wrapped.
template <class Set>
struct WrappedSquares {
  BITFLOCK_INLINE void add(typename Set::Pair pair) {
    const auto squares = Set::dot(Words<Set::kWidth>{}, pair, pair);
    wrapped = settled(wrapped + squares);
    upper = settled(upper + (squares >> 16));
  }
  BITFLOCK_INLINE std::uint64_t total(std::uint32_t lane) const {
    std::uint32_t uppers[Set::kWidth], lowers[Set::kWidth];
    store(uppers, upper);
    store(lowers, wrapped - (upper << 16));
    return (std::uint64_t{uppers[lane]} << 16) + lowers[lane];
  }

  Words<Set::kWidth> wrapped = {}, upper = {};
};

template <class Set, class Squares>
void survey_frames(const std::int16_t* values, std::uint32_t chunks, FrameSurvey* surveys) {
  constexpr std::uint32_t kWidth = Set::kWidth;
  using Word = Words<kWidth>;
  auto low = constant_pair<Set>(INT16_MAX, INT16_MAX), high = constant_pair<Set>(INT16_MIN, INT16_MIN);
  Word sum = {};
  Squares squares;
  for (const std::int16_t* end = values + chunks * kChunkValues; values != end; values += kChunkValues) {
    BITFLOCK_UNROLL
    for (std::uint32_t index = 0; index < kChunkPairs; ++index) {
      const auto pair = Set::load_pair(values + index * kPairStride);
      low = Set::lower(low, pair);
      high = Set::higher(high, pair);
      sum = settled(Set::dot(sum, pair, constant_pair<Set>(1, 1)));
      squares.add(pair);
    }
  }
  std::int32_t sums[kWidth], lowest[kWidth], highest[kWidth];
  store(sums, as_signed<kWidth>(sum));
  store(lowest, Set::first(low) < Set::second(low) ? Set::first(low) : Set::second(low));
  store(highest, Set::first(high) > Set::second(high) ? Set::first(high) : Set::second(high));
  for (std::uint32_t lane = 0; lane < kWidth; ++lane) {
    surveys[lane] = {squares.total(lane), sums[lane], static_cast<std::int16_t>(lowest[lane]),
                     static_cast<std::int16_t>(highest[lane])};
  }
}

// See Rounding. A set may overload it.
template <class Set, class Int>
BITFLOCK_INLINE void deviate_pair(Set /*set*/, std::int16_t* at, Int shift, Int base) {
  const auto pair = Set::load_pair(at);
  const auto deviation = [&](Int value) { return (value * (1 << kFractionBits) >> shift) - base; };
  Set::store_pair(at, Set::pair_of(deviation(Set::first(pair)), deviation(Set::second(pair))));
}

template <class Set>
void deviate_frames(std::int16_t* values, std::uint32_t chunks, const Rounding& rounding) {
  const auto shift = load<Set::kWidth>(rounding.shifts), base = load<Set::kWidth>(rounding.bases);
  for (const std::int16_t* end = values + chunks * kChunkValues; values != end; values += kChunkValues) {
    BITFLOCK_UNROLL
    for (std::uint32_t index = 0; index < kChunkPairs; ++index) {
      deviate_pair(Set{}, values + index * kPairStride, shift, base);
    }
  }
}

// Adds the product of a pair's two values, and that of its second with the first of the next. A set may overload it.
template <class Set, class Sum, class Pair>
BITFLOCK_INLINE Sum add_neighbours(Set /*set*/, Sum sum, Pair pair, Pair next) {
  return Set::dot(sum, pair, Set::pair_of(Set::second(pair), Set::first(next)));
}

template <class Set>
void sum_powers(const std::int16_t* values, std::uint32_t chunks, const Rounding& rounding, FrameSums& sums) {
  constexpr std::uint32_t kWidth = Set::kWidth;
  using Int = Ints<kWidth>;
  const Int shift = load<kWidth>(rounding.peak_bits), half = broadcast<kWidth>(1) << shift >> 1;
  Words<kWidth> powers[3] = {}, lagged[2] = {};
  auto pair = Set::load_pair(values);
  for (const std::int16_t* end = values + chunks * kChunkValues; values != end; values += kChunkValues) {
    BITFLOCK_UNROLL
    for (std::uint32_t index = 0; index < kChunkPairs; ++index) {
      // Each is no larger than its deviation, so these sums keep to the same bound as the others.
      const auto squares = Set::squares(pair, half, shift);
      powers[0] = settled(Set::dot(powers[0], pair, pair));
      powers[1] = settled(Set::dot(powers[1], squares, pair));
      powers[2] = settled(Set::dot(powers[2], squares, squares));
      lagged[1] = settled(Set::dot(lagged[1], pair, Set::load_pair(values + place_of(2 * index + kFarLag))));
      const auto next = Set::load_pair(values + place_of(2 * index + 2));
      lagged[0] = settled(add_neighbours(Set{}, lagged[0], pair, next));
      pair = next;
    }
  }
  for (std::uint32_t kind = 0; kind < 3; ++kind) store(sums.powers[kind], as_signed<kWidth>(powers[kind]));
  for (std::uint32_t kind = 0; kind < 2; ++kind) store(sums.lagged[kind], as_signed<kWidth>(lagged[kind]));
}

// A block of `rows` by `vectors` * width sums, held in registers over the whole batch.
template <class Set, std::uint32_t rows, std::uint32_t vectors, class Products = DotProducts<Set>>
struct ProductBlock {
  static constexpr std::uint32_t kRows = rows, kColumns = vectors * Set::kWidth;
  // For the last columns. It is this block again if that has only one vector.
  using Narrower = ProductBlock<Set, rows, (vectors > 1 ? vectors - 1 : 1), Products>;

  BITFLOCK_INLINE static void load_columns(const std::int16_t* at, std::size_t panel_stride,
                                           typename Set::Pair (&columns)[vectors]) {
    if constexpr (sizeof columns == 8 && kLaneStride == 2) {
      // One instruction loads two neighbouring words.
      typedef std::uint64_t Two __attribute__((may_alias));
      const Two both = settled(*reinterpret_cast<const Two*>(at));
      columns[0] = static_cast<std::uint32_t>(both);
      columns[1] = static_cast<std::uint32_t>(both >> 32);
    } else {
      BITFLOCK_UNROLL
      for (std::uint32_t lane = 0; lane < kColumns; lane += Set::kWidth) {
        columns[lane / Set::kWidth] = Set::load_pair(at + lane / kLanes * panel_stride + lane % kLanes * kLaneStride);
      }
    }
  }

  [[gnu::noinline]] static void run(const std::int16_t* own, const std::int16_t* other, std::size_t panel_stride,
                                    std::uint32_t chunks, std::int32_t* out, std::uint32_t stride) {
    constexpr std::uint32_t kWidth = Set::kWidth;
    typename Products::Sum sums[rows][vectors] = {};
    for (const std::int16_t* end = own + chunks * kChunkValues; own != end;
         own += kChunkValues, other += kChunkValues) {
      BITFLOCK_UNROLL
      for (std::uint32_t index = 0; index < kChunkPairs; ++index) {
        typename Set::Pair columns[vectors];
        load_columns(other + index * kPairStride, panel_stride, columns);
        BITFLOCK_UNROLL
        for (std::uint32_t row = 0; row < rows; ++row) {
          const auto pair = Set::repeat(own + row * kLaneStride + index * kPairStride);
          BITFLOCK_UNROLL
          for (std::uint32_t vector = 0; vector < vectors; ++vector) {
            sums[row][vector] = Products::add(sums[row][vector], pair, columns[vector]);
          }
        }
      }
    }
    BITFLOCK_UNROLL
    for (std::uint32_t row = 0; row < rows; ++row) {
      BITFLOCK_UNROLL
      for (std::uint32_t vector = 0; vector < vectors; ++vector) {
        store(out + row * stride + vector * kWidth, as_signed<kWidth>(Products::total(sums[row][vector])));
      }
    }
  }
};

template <class Block>
void frame_products(const detail::FrameWorkspace& frames, std::uint32_t chunks, std::uint32_t row,
                    std::uint32_t first_column, std::uint32_t end_column, std::int32_t* out, std::uint32_t stride) {
  const FramePlane plane = frames.plane;
  for (std::uint32_t column = first_column; column < end_column; column += Block::kColumns) {
    if constexpr (Block::Narrower::kColumns != Block::kColumns) {
      if (end_column - column <= Block::Narrower::kColumns) {
        return frame_products<typename Block::Narrower>(frames, chunks, row, column, end_column, out, stride);
      }
    }
    for (std::uint32_t part = 0; part < detail::kTileRows; part += Block::kRows) {
      Block::run(channel_in(plane, row + part), channel_in(plane, column), plane.stride, chunks,
                 out + part * stride + column, stride);
    }
  }
}

// The deviations in the plane sum to almost nothing, so the offsets add only their own product.
template <std::uint32_t width>
void scale_row(const std::int32_t* products, const detail::FrameWorkspace& frames, std::uint32_t count,
               std::uint32_t row, float* out) {
  const float *const units = frames.units, *const offsets = frames.offsets;
  const float unit = units[row], offset = offsets[row] * static_cast<float>(count);
  for (std::uint32_t j = 0; j < row; j += width) {
    store(out + j, rescaled<width>(convert<float, width>(load<width>(products + j)),
                                   rescaled<width>(load<width>(units + j), unit)) +
                       load<width>(offsets + j) * offset);
  }
}

template <class Set, class Squares = WrappedSquares<Set>>
constexpr FrameKernel frame_kernel_of(const char* name, decltype(FrameKernel::products) products) {
  return {name,
          Set::kWidth,
          stage_frames<Set>,
          survey_frames<Set, Squares>,
          deviate_frames<Set>,
          sum_powers<Set>,
          products,
          scale_row<Set::kWidth>};
}

}  // namespace
}  // namespace bitflock::kernels
