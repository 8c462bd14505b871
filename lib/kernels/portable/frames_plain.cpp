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

  BITFLOCK_INLINE static Pair load_pair(const std::int16_t* at) { return {at[0], at[1]}; }
  BITFLOCK_INLINE static void store_pair(std::int16_t* at, Pair pair) {
    at[0] = static_cast<std::int16_t>(pair.first);
    at[1] = static_cast<std::int16_t>(pair.second);
  }
  BITFLOCK_INLINE static Pair repeat(const std::int16_t* at) { return load_pair(at); }
  BITFLOCK_INLINE static Pair gather(const std::int16_t* earlier, const std::int16_t* later) {
    return {*earlier, *later};
  }

  BITFLOCK_INLINE static std::int32_t first(Pair pair) { return pair.first; }
  BITFLOCK_INLINE static std::int32_t second(Pair pair) { return pair.second; }
  BITFLOCK_INLINE static Pair pair_of(std::int32_t first, std::int32_t second) { return {first, second}; }
  BITFLOCK_INLINE static Pair between(Pair pair, Pair next) { return {pair.second, next.first}; }

  BITFLOCK_INLINE static Pair lower(Pair known, Pair pair) {
    return {std::min(known.first, std::min(pair.first, pair.second)), known.second};
  }
  BITFLOCK_INLINE static Pair higher(Pair known, Pair pair) {
    return {std::max(known.first, std::max(pair.first, pair.second)), known.second};
  }

  BITFLOCK_INLINE static std::uint32_t dot(std::uint32_t sum, Pair a, Pair b) {
    return sum + static_cast<std::uint32_t>(a.first * b.first) + static_cast<std::uint32_t>(a.second * b.second);
  }
};

}  // namespace

const FrameKernel kPlainFrames = frame_kernel_of<Plain, ProductBlock<Plain, 4, 1>>("plain");

}  // namespace bitflock::kernels
