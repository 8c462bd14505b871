// Frames on their way in: through a queue, through a Detector, and through C.

#include <doctest/doctest.h>

#include "bitflock/bitflock.h"
#include "bitflock/queue.hpp"
#include "support/frames.hpp"
#include "support/owned_detector.hpp"

namespace bitflock::test {
namespace {

using Frames = std::vector<std::int16_t>;

constexpr std::uint32_t kChannels = 10, kCount = 700;

Frames two_signals(std::uint32_t channels = kChannels, std::uint32_t count = kCount) {
  Frames frames(channels * count);
  Random random;
  draw_two_signals(random, channels, frames.data(), count);
  return frames;
}

struct FrameQueue : SampleQueue {
  FrameQueue(std::uint32_t channels, std::uint32_t capacity) : ring(frame_bytes_needed(channels, capacity) / 2) {
    must(init_frames(channels, ring.data(), 2 * ring.size()));
  }
  Frames ring;
};

TEST_CASE("a queue keeps frames in order, and counts those that do not fit") {
  for (const std::uint32_t channels : {1U, 2U, 7U, 32U}) {
    CAPTURE(channels);
    const Frames frames = two_signals(channels, 400);
    FrameQueue queue(channels, 7);
    CHECK(queue.capacity() == 7);
    Frames accepted, received;
    Random random(channels);
    std::uint32_t dropped = 0;
    for (std::uint32_t offered = 0, count = 0; offered + 10 < 400; offered += count) {
      count = random.below(2) == 0 ? 1 : random.below(10);
      const std::int16_t* next = frames.data() + offered * channels;
      const std::uint32_t free = 7 - queue.size();
      const std::uint32_t taken = count == 1 ? std::uint32_t{queue.push(next)} : queue.push(next, count);
      CHECK(taken == std::min(count, free));
      accepted.insert(accepted.end(), next, next + taken * channels);
      dropped += count - taken;

      const SampleQueue::Run run = queue.peek();
      CHECK(run.samples == nullptr);
      const std::uint32_t used = random.below(run.count + 1);
      received.insert(received.end(), run.frames, run.frames + used * channels);
      queue.release(used);
    }
    CHECK(dropped > 0);
    CHECK(queue.dropped() == dropped);
    accepted.resize(accepted.size() - queue.size() * channels);
    CHECK(received == accepted);
  }
}

TEST_CASE("queues and detectors refuse the wrong kind of sample") {
  const Frames frames = two_signals();
  const float values[kChannels] = {};
  alignas(2) std::uint8_t bits[4 * kChannels] = {}, ring[8];
  SampleQueue bit_queue;
  CHECK(bit_queue.init_frames(kChannels, bits + 1, sizeof bits - 1) == Status::buffer_misaligned);
  CHECK(bit_queue.init_frames(kChannels, bits, sizeof bits - 1) == Status::buffer_too_small);
  CHECK_FALSE(bit_queue.push(frames.data()));
  must(bit_queue.init(kChannels, ring, sizeof ring));
  FrameQueue frame_queue(kChannels, 3);
  CHECK_FALSE(bit_queue.push(frames.data()));
  CHECK(bit_queue.push(frames.data(), 2) == 0);
  CHECK_FALSE(frame_queue.push(bits));
  CHECK(frame_queue.push(bits, 2) == 0);
  CHECK((bit_queue.dropped() == 3 && frame_queue.dropped() == 3 && bit_queue.size() + frame_queue.size() == 0));

  REQUIRE((bit_queue.push(bits) && frame_queue.push(frames.data())));
  for (const Input input : {Input::binary, Input::real}) {
    OwnedDetector plain({kChannels, 2, input}), framed(frame_config(kChannels, input));
    CHECK(plain.push(frames.data()) == Status::wrong_input);
    CHECK(plain.drain(frame_queue) == Status::wrong_input);
    CHECK(framed.push(bits) == Status::wrong_input);
    CHECK(framed.push(values) == Status::wrong_input);
    CHECK(framed.drain(bit_queue) == Status::wrong_input);
    CHECK((plain.solve() == Status::no_data && framed.solve() == Status::no_data));
    CHECK(framed.push(frames.data(), 1, bits) == (input == Input::real ? Status::ok : Status::wrong_input));
  }
  CHECK(bit_queue.size() + frame_queue.size() == 2);
  CHECK(Detector().push(frames.data()) == Status::not_initialised);
  static_assert(check(frame_config(kChannels, Input::graph)) == Status::bad_config);
}

constexpr Config kValues = frame_config(kChannels, Input::real), kBits = frame_config(kChannels, Input::binary);

template <const Config& config>
void check_every_way_in() {
  const Frames frames = two_signals();
  static Storage<config> storage;
  Detector direct;
  must(direct.init(storage));
  must(direct.push(frames.data(), kCount));
  must(direct.solve());
  CHECK(direct.result().verdict == Verdict::settled);
  for (std::uint32_t channel = 0; channel < kChannels; ++channel) CHECK(direct.channel(channel).group == channel % 2);

  bitflock_config c_config = bitflock_default_config(kChannels);
  c_config.input = static_cast<std::uint8_t>(config.input);
  c_config.frames = true;
  Memory memory(bitflock_bytes_needed(&c_config));
  bitflock_detector c{};
  const bitflock_stage* const others[] = {&bitflock_binary_input, &bitflock_real_input, nullptr};
  CHECK(bitflock_init(&c, &c_config, others, memory.data(), memory.size()) == BITFLOCK_BAD_CONFIG);
  REQUIRE(bitflock_init(&c, &c_config, bitflock_all_stages, memory.data(), memory.size()) == BITFLOCK_OK);
  BITFLOCK_BUFFER(ring, BITFLOCK_FRAME_QUEUE_BYTES(kChannels, 70));
  bitflock_queue queue;
  REQUIRE(bitflock_queue_init_frames(&queue, kChannels, ring, sizeof ring) == BITFLOCK_OK);
  CHECK(bitflock_push_frames(&c, frames.data(), 100, nullptr) == BITFLOCK_OK);
  for (std::uint32_t done = 100; done < kCount; done += 50) {
    CHECK(bitflock_queue_push_frames(&queue, frames.data() + done * kChannels, 50) == 50);
    CHECK(bitflock_drain(&c, &queue) == BITFLOCK_OK);
  }
  CHECK_FALSE(bitflock_queue_push(&queue, memory.data()));
  CHECK(bitflock_solve(&c) == BITFLOCK_OK);
  CHECK(bitflock_get_result(&c).samples == kCount);
  CHECK(bitflock_get_result(&c).evidence == direct.result().evidence);
}

TEST_CASE("frames give the same groups directly, and through a queue in C") {
  check_every_way_in<kValues>();
  check_every_way_in<kBits>();
}

TEST_CASE("draining frames never interrupts a sliced solve, and loses none") {
  const Frames frames = two_signals(kChannels, 2 * kCount);
  for (const Config& config : {kValues, kBits}) {
    OwnedDetector detector(config);
    FrameQueue queue(kChannels, 64);
    std::uint32_t solves = 0;
    for (std::uint32_t done = 0; done < 2 * kCount; done += 7) {
      queue.push(frames.data() + done * kChannels, 7);
      must(detector.drain(queue));
      const Status status = detector.step(5000);
      REQUIRE((status == Status::ok || status == Status::in_progress));
      solves += status == Status::ok ? 1U : 0U;
    }
    while (detector.solving()) static_cast<void>(detector.step(5000));
    must(detector.drain(queue));
    must(detector.solve());
    CHECK(solves > 1);
    CHECK(detector.result().samples == 2 * kCount);
    CHECK(detector.misplaced({0, 1, 0, 1, 0, 1, 0, 1, 0, 1}) == 0);
  }
}

}  // namespace
}  // namespace bitflock::test
