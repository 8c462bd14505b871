// Instructions for int16 frames, through a Detector: as values, turned into bits, and into a queue.

#include "support/frames.hpp"

#include "bitflock/queue.hpp"
#include "measure.hpp"
#include "planted.hpp"

namespace {

using namespace bitflock;
using test::frame_config;
using test::require;

constexpr std::uint32_t kChannels = 32, kFrames = 2048;
constexpr std::uint32_t kHalfBuffer = 32;  // The frames that one DMA interrupt brings.
constexpr std::int32_t kFullScale = 32;
constexpr std::uint32_t kSlice = 5000;

alignas(4) std::int16_t frames[kFrames * kChannels];
alignas(kBufferAlignment) unsigned char memory[64 << 10];
Detector detector;

void push_all(std::uint32_t run) {
  for (std::uint32_t done = 0; done < kFrames; done += run) require(detector.push(frames + done * kChannels, run));
}

// Leaves nothing in the batch, so that it pays for exactly the frames that it pushes.
void take_in(std::uint32_t rounds, std::uint32_t run) {
  for (; rounds != 0; --rounds) push_all(run);
  Budget unlimited;
  require(detector.counts() != nullptr ? detector.counts()->update(unlimited) : detector.moments()->flush(unlimited),
          "a whole flush");
}

// The end of a segment cuts a batch of values short, and a segment is a quarter of the stream before it. So the stream
// runs for `rounds`, and the next quarter of that is measured.
void measure_pushes(const char* name, const Config& config, std::uint32_t rounds = 4, std::uint32_t run = kHalfBuffer) {
  require(detector.init(config, memory, sizeof memory));
  take_in(rounds, run);
  test::measure(name, rounds / 4 * kFrames, [=] { take_in(rounds / 4, run); });
  require(detector.solve());
  test::require_two_coins(detector);
}

// Of a flush whose batch takes every route: a wild value is screened, and it leaves a gap.
std::uint64_t longest_slice(const Config& config) {
  require(detector.init(config, memory, sizeof memory));
  take_in(2, kHalfBuffer);
  MomentAccumulator& moments = *detector.moments();
  std::uint64_t longest = 0;
  for (const bool wild : {false, true}) {
    const std::int16_t reading = frames[kChannels + 3];
    if (wild) frames[kChannels + 3] = INT16_MIN;
    require(moments.room() == moments.settings().batch, "a whole batch");
    require(detector.push(frames, moments.room()));
    frames[kChannels + 3] = reading;
    for (bool done = false; !done;) {
      Budget budget(kSlice);
      longest = std::max(longest, test::count_instructions([&] { done = moments.flush(budget); }));
    }
  }
  require(moments.wild_values() != 0, "a wild value");
  return longest;
}

void measure_queue() {
  SampleQueue queue;
  require(queue.init_frames(kChannels, memory, SampleQueue::frame_bytes_needed(kChannels, 2 * kHalfBuffer)));
  test::measure("queue_push_frame_p32", 1, [&] { queue.push(frames); });
  test::measure("queue_push_frames_p32", kHalfBuffer, [&] { queue.push(frames, kHalfBuffer); });
  require(queue.size() == kHalfBuffer + 1, "frames in the queue");
}

}  // namespace

int main() {
  Random random;
  test::draw_two_signals(random, kChannels, frames, kFrames, kFullScale);
  const Config values = frame_config(kChannels, Input::real), bits = frame_config(kChannels, Input::binary);
  Config short_batch = values, detrended = values;
  short_batch.batch = 128;
  detrended.detrend = 256;

  test::report("ram_frames_p32", bytes_needed(values));
  measure_pushes("frames_p32", values, 16);
  measure_pushes("frames_half_life1000_p32", frame_config(kChannels, Input::real, 1000));
  measure_pushes("frames_singly_p32", values, 4, 1);
  measure_pushes("frames_batch128_p32", short_batch);
  measure_pushes("frames_detrended_p32", detrended);
  test::report("ram_frame_bits_p32", bytes_needed(bits));
  measure_pushes("frame_bits_p32", bits);
  measure_pushes("frame_bits_half_life1000_p32", frame_config(kChannels, Input::binary, 1000));
  measure_pushes("frame_bits_singly_p32", bits, 4, 1);
  measure_queue();

  test::draw_two_signals(random, kChannels, frames, kFrames);
  test::report("longest_step_frames_p32", std::max(longest_slice(values), longest_slice(detrended)));
  return 0;
}
