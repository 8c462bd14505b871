#include "bitflock/detail/levels.hpp"

#include <algorithm>
#include <cstdlib>

#include "bitflock/random.hpp"
#include "kernels/portable/lanes.hpp"

namespace bitflock::detail {
namespace {

using Channel = Levels::Channel;

constexpr std::int32_t kOne = 1 << Levels::kFractionBits;  // One step of the converter.
constexpr std::uint32_t kOldAge = 1U << 31;
// A level averages over at most this share of the stream so far, so that it soon forgets how the stream began.
constexpr std::uint32_t kAgeOverMemory = 4;
// A block pulls the level as if its mean were at most this many spreads away. Normal noise hardly ever is,
// and a glitch that hits every channel would otherwise tilt all their bits together for long.
constexpr std::uint32_t kMostSpreads = 4;
// It may always pull this far, or a channel that has been still could never move its level again.
constexpr std::uint32_t kLeastPull = kOne / 16;
// The spread averages over 2^this blocks. After a lasting change it grows by 3/4 with each, until the level follows.
constexpr std::uint32_t kSpreadSlowness = 2;

// A quiet channel gives one value again and again. Against a sharp threshold, all those bits would flip whenever the
// level wandered across that value. So the threshold is drawn at random from a band one step wide, around the level,
// which keeps the rate of ones near a half wherever the level lies between two steps.
constexpr std::uint32_t kDitherShift = 32 - Levels::kFractionBits;
// That would turn a stuck channel into noise. So the band reaches at most this many spreads below the level, which is
// no limit for noise above a quarter of a step.
constexpr std::int32_t kDitherSpreads = 16;
// Takes one channel's dither to the next one's. It is 2^32 over the golden ratio, which spreads any seed well.
constexpr std::uint32_t kDitherFactor = 0x9E3779B9;

// This many frames share a dither, which lets them share the work on each channel's state.
constexpr std::uint32_t kTogether = 4;

std::uint32_t floor_log2(std::uint32_t number) { return 31 - static_cast<std::uint32_t>(__builtin_clz(number | 1)); }

// Of the block in which the frame at `age` lies. The first ones double, so that there is a level from the second frame.
std::uint32_t block_length(std::uint32_t age) { return age >= Levels::kBlock ? Levels::kBlock : 1U << floor_log2(age); }
std::uint32_t frames_in_block(std::uint32_t age) { return age & (block_length(age) - 1); }

// Up to eight channels of `count` frames. Each frame's bits come back in a byte of their own.
template <std::uint32_t count>
BITFLOCK_INLINE std::uint32_t compare(const std::int16_t* const (&rows)[count], Channel* channels, std::uint32_t width,
                                      std::uint32_t& dither) {
  const std::uint32_t factor = kernels::pinned(kDitherFactor);  // Each of its powers would cost a load.
  std::uint32_t bits = 0;
  BITFLOCK_UNROLL
  for (std::uint32_t index = 0; index < width; ++index) {
    dither *= factor;
    const std::int32_t threshold = channels[index].band + static_cast<std::int32_t>(dither >> kDitherShift);
    std::int32_t sum = channels[index].sum;
    BITFLOCK_UNROLL
    for (std::uint32_t frame = 0; frame < count; ++frame) {
      const std::int32_t value = rows[frame][index];
      sum = kernels::pinned(sum + value);
      bits = kernels::pinned(bits | static_cast<std::uint32_t>(threshold - value * kOne) >> 31 << (8 * frame + index));
    }
    channels[index].sum = sum;
  }
  return bits;
}

// Converts frames `first` to `end`, `count` at a time.
template <std::uint32_t count>
[[gnu::noinline]] void convert_frames(const Levels& levels, const std::int16_t* frames, std::uint32_t first,
                                      std::uint32_t end) {
  const std::uint32_t size = levels.size, bytes = static_cast<std::uint32_t>(sample_bytes(size));
  for (; first != end; first += count) {
    std::uint32_t dither = Random::mix((levels.age + first) / kTogether) | 1;
    std::uint8_t* sample = levels.samples + first * bytes;
    const std::int16_t* rows[count] = {frames + first * size};
    BITFLOCK_UNROLL
    for (std::uint32_t frame = 1; frame < count; ++frame) rows[frame] = kernels::pinned(rows[frame - 1] + size);
    const auto advance = [&](std::uint32_t channels) {
      BITFLOCK_UNROLL
      for (const std::int16_t*& row : rows) row = kernels::pinned(row + channels);
    };
    const auto put = [&](std::uint32_t bits) {
      std::uint8_t* byte = sample;
      BITFLOCK_UNROLL
      for (std::uint32_t frame = 0; frame < count; ++frame, byte += bytes)
        *byte = static_cast<std::uint8_t>(bits >> 8 * frame);
      sample = kernels::pinned(sample + 1);
    };
    Channel* channel = levels.channels;
    for (const Channel* whole = channel + size / 8 * 8; channel != whole; channel += 8, advance(8)) {
      put(compare(rows, channel, 8, dither));
    }
    if (size % 8 == 0) continue;
    std::uint32_t bits = 0;
    for (std::uint32_t index = 0; index < size % 8; ++index, advance(1)) {
      bits |= compare(rows, channel + index, 1, dither) << index;
    }
    put(bits);
  }
}

// Moves the level by 2^-slowness of the way to the block's mean, which is its sum times `per_frame`. The block may pull
// as far as `least_pull` whatever the spread.
void end_block(Channel& channel, std::int32_t per_frame, std::uint32_t slowness, std::uint32_t least_pull) {
  const std::int32_t gap = channel.sum * per_frame - channel.level;
  const std::uint32_t limit = std::max(kMostSpreads * static_cast<std::uint32_t>(channel.spread), least_pull);
  const auto distance = static_cast<std::int32_t>(std::min(static_cast<std::uint32_t>(std::abs(gap)), limit));
  // Rounded away from 0, so that the level of a stuck channel reaches its value.
  const std::int32_t move = -distance >> slowness;
  channel = Channel::of(channel.level + (gap < 0 ? move : -move), 0,
                        channel.spread + ((distance - channel.spread) >> kSpreadSlowness));
}

}  // namespace

Channel Channel::of(std::int32_t level, std::int32_t sum, std::int32_t spread) {
  return {level - kDitherSpreads * std::min(spread, kOne / 2 / kDitherSpreads), sum, level, spread};
}

std::uint32_t Levels::room() const { return block_length(age) - frames_in_block(age); }

void Levels::convert(const std::int16_t* frames, std::uint32_t count) {
  for (std::uint32_t index = 0; age == 0 && index < size; ++index)
    channels[index] = Channel::of(frames[index] * kOne, 0, 0);
  const std::uint32_t head = std::min(-age % kTogether, count), tail = (count - head) % kTogether;
  if (head != 0) convert_frames<1>(*this, frames, 0, head);
  if (head + tail != count) convert_frames<kTogether>(*this, frames, head, count - tail);
  if (tail != 0) convert_frames<1>(*this, frames, count - tail, count);
  const bool ends_block = count == room();
  const std::int32_t per_frame = kOne >> floor_log2(block_length(age));
  age = age + count != 0 ? age + count : kOldAge;
  if (!ends_block) return;
  const std::uint32_t slowness = floor_log2(std::min(age / kAgeOverMemory, memory) / kBlock);
  // A level that is only its last block's mean forgets a glitch by itself.
  const std::uint32_t least_pull = slowness != 0 ? kLeastPull : UINT32_MAX;
  std::for_each(channels, channels + size,
                [=](Channel& channel) { end_block(channel, per_frame, slowness, least_pull); });
}

bool Levels::plausible(std::int32_t level, std::int32_t sum, std::int32_t spread, std::uint32_t age) {
  const auto is_sum_of = [](std::int32_t total, std::int32_t values) {
    return total >= INT16_MIN * values && total <= INT16_MAX * values;
  };
  return is_sum_of(level, kOne) && is_sum_of(sum, static_cast<std::int32_t>(frames_in_block(age))) && spread >= 0 &&
         spread <= UINT16_MAX * kOne;
}

}  // namespace bitflock::detail
