// The two ways in for int16 frames. A Detector reaches one of them through its source, so a program links no other.

#include <algorithm>

#include "bitflock/detail/parts.hpp"

namespace bitflock::detail {

Status push_frames_as_values(Engine& engine, const std::int16_t* frames, std::size_t count,
                             const std::uint8_t* present) {
  return static_cast<MomentAccumulator*>(engine.accumulator)->push_frames(frames, count, present);
}

Status push_frames_as_bits(Engine& engine, const std::int16_t* frames, std::size_t count, const std::uint8_t* present) {
  if (present != nullptr) return Status::wrong_input;
  auto& stream = engine.source<BinaryFrameMemory>();
  Levels& levels = stream.levels;
  if (stream.totals.samples() == 0) levels.age = 0;  // The counts may have been cleared.
  while (count != 0) {
    const auto run = static_cast<std::uint32_t>(std::min<std::size_t>(count, levels.room()));
    levels.convert(frames, run);
    static_cast<void>(stream.totals.push_bits(levels.samples, run));  // It refuses only a mask.
    frames += run * levels.size;
    count -= run;
  }
  return Status::ok;
}

}  // namespace bitflock::detail
