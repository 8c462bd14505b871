#pragma once

#include <cstdint>

#include "bitflock/accumulator.hpp"
#include "bitflock/arena.hpp"

namespace bitflock::detail {

// Turns each channel of int16 frames into a bit: whether it lies above its own running level. The bits depend on the
// frames alone, not on the processor or on how they are cut into runs. docs/streams.md gives the rules.
struct Levels {
  static constexpr std::uint32_t kBlock = 32;            // Frames between updates of the levels.
  static constexpr std::uint32_t kDefaultMemory = 1024;  // Frames that a level averages over.
  static constexpr std::uint32_t kFractionBits = 14;     // The most that leave a difference within 31 bits.

  struct Channel {
    static Channel of(std::int32_t level, std::int32_t sum, std::int32_t spread);

    std::int32_t band;  // The lowest threshold, which follows from the others. All but `sum` have kFractionBits.
    std::int32_t sum;   // Of the values in the block so far.
    std::int32_t level;
    std::int32_t spread;  // How far a block's mean usually lies from the level.
  };

  static constexpr Levels carve(Arena& arena, std::uint32_t size, std::uint32_t memory) {
    return {arena.take<Channel>(size), arena.take<std::uint8_t>(kBlock * sample_bytes(size)), size,
            memory != 0 ? memory : kDefaultMemory};
  }

  // Frames up to the end of the block; at least 1.
  std::uint32_t room() const;
  // Packs up to room() frames into `samples`.
  void convert(const std::int16_t* frames, std::uint32_t count);
  // The greatest value that is not above a channel's level.
  std::int16_t whole_level(std::uint32_t index) const {
    return static_cast<std::int16_t>(channels[index].level >> kFractionBits);
  }
  // Whether some stream of that age could have left a channel so.
  static bool plausible(std::int32_t level, std::int32_t sum, std::int32_t spread, std::uint32_t age);

  Channel* channels = nullptr;  // Unset while `age` is 0.
  std::uint8_t* samples = nullptr;
  std::uint32_t size = 0;
  std::uint32_t memory = 0;
  std::uint32_t age = 0;  // Frames so far. Instead of wrapping it goes back to 2^31.
};

}  // namespace bitflock::detail
