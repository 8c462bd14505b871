// The reference for the frame kernels, and the one for cores that multiply one value at a time.

#include <algorithm>

#include "kernels/portable/frame_loops.hpp"

namespace bitflock::kernels {
namespace {

// As PackedPairs, with each value in a register of its own.
struct Plain {
  static constexpr std::uint32_t kWidth = 1;
  struct Pair {
    std::int32_t first, second;
  };

  // As one word, because Thumb-1 needs a register for the offset of a signed half.
  BITFLOCK_INLINE static Pair load_pair(const std::int16_t* at) {
    if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__) return {at[0], at[1]};
    const std::uint32_t word = settled(PackedPairs<1>::load_pair(at));
    return {static_cast<std::int16_t>(word), PackedPairs<1>::second(word)};
  }
  BITFLOCK_INLINE static void store_pair(std::int16_t* at, Pair pair) {
    at[0] = static_cast<std::int16_t>(pair.first);
    at[1] = static_cast<std::int16_t>(pair.second);
  }
  // Only for store_pair(), so the signs need no extending.
  BITFLOCK_INLINE static Pair gather(const std::int16_t* earlier, const std::int16_t* later) {
    return {*reinterpret_cast<const std::uint16_t*>(earlier), *reinterpret_cast<const std::uint16_t*>(later)};
  }

  BITFLOCK_INLINE static std::int32_t first(Pair pair) { return pair.first; }
  BITFLOCK_INLINE static std::int32_t second(Pair pair) { return pair.second; }
  BITFLOCK_INLINE static Pair pair_of(std::int32_t first, std::int32_t second) { return {first, second}; }
  BITFLOCK_INLINE static Pair squares(Pair pair, std::int32_t half, std::int32_t shift) {
    return {(pair.first * pair.first + half) >> shift, (pair.second * pair.second + half) >> shift};
  }

  BITFLOCK_INLINE static Pair lower(Pair known, Pair pair) {
    return {settled(std::min(std::min(known.first, pair.first), pair.second)), known.second};
  }
  BITFLOCK_INLINE static Pair higher(Pair known, Pair pair) {
    return {settled(std::max(std::max(known.first, pair.first), pair.second)), known.second};
  }

  BITFLOCK_INLINE static std::uint32_t dot(std::uint32_t sum, Pair a, Pair b) {
    return settled(sum + static_cast<std::uint32_t>(a.first * b.first)) +
           static_cast<std::uint32_t>(a.second * b.second);
  }
};

// The sums of up to kRows rows with one column, which with two pointers and two operands fill Thumb-1's eight low
// registers. The rows before `first` are left out.
constexpr std::uint32_t kRows = 4;
template <std::uint32_t first>
[[gnu::noinline]] void multiply_column(const std::int32_t* rows, const std::int16_t* column, std::uint32_t chunks,
                                       std::int32_t* out, std::uint32_t stride) {
  std::int32_t sums[kRows] = {};
  for (; chunks != 0; --chunks, column += kChunkValues, rows += kChunkFrames * kRows) {
    BITFLOCK_UNROLL
    for (std::uint32_t frame = 0; frame < kChunkFrames; ++frame) {
      const std::int32_t value = column[place_of(frame)];
      BITFLOCK_UNROLL
      for (std::uint32_t row = first; row < kRows; ++row)
        sums[row] = pinned(sums[row] + rows[frame * kRows + row] * value);
    }
  }
  BITFLOCK_UNROLL
  for (std::uint32_t row = first; row < kRows; ++row) out[row * stride] = sums[row];
}

[[gnu::noinline]] void widen(const std::int16_t* values, std::uint32_t chunks, std::int32_t* rows) {
  for (; chunks != 0; --chunks, values += kChunkValues, rows += kChunkFrames * kRows) {
    BITFLOCK_UNROLL
    for (std::uint32_t index = 0; index < kChunkPairs * kRows; ++index) {
      const std::uint32_t frame = index / kRows * 2, row = index % kRows;
      const Plain::Pair pair = Plain::load_pair(values + place_of(frame) + row * kLaneStride);
      rows[frame * kRows + row] = pair.first;
      rows[(frame + 1) * kRows + row] = pair.second;
    }
  }
}

// A tile's rows meet every column, so it pays to widen them first: a word takes one instruction to load.
void plain_products(const detail::FrameWorkspace& frames, std::uint32_t chunks, std::uint32_t row,
                    std::uint32_t first_column, std::uint32_t end_column, std::int32_t* out, std::uint32_t stride) {
  for (std::uint32_t part = 0; part < detail::kTileRows; part += kRows) {
    std::int32_t* const rows = frames.tile + part * chunks * kChunkFrames;
    if (first_column == 0) widen(channel_in(frames.plane, row + part), chunks, rows);
    for (std::uint32_t column = first_column; column < end_column; ++column) {
      // Only the products below the diagonal are wanted.
      constexpr decltype(&multiply_column<0>) kFrom[kRows] = {multiply_column<0>, multiply_column<1>,
                                                              multiply_column<2>, multiply_column<3>};
      const std::uint32_t first = column < row + part ? 0 : column - (row + part) + 1;
      if (first < kRows)
        kFrom[first](rows, channel_in(frames.plane, column), chunks, out + part * stride + column, stride);
    }
  }
}

}  // namespace

const FrameKernel kPlainFrames = frame_kernel_of<Plain>("plain", plain_products);

}  // namespace bitflock::kernels
