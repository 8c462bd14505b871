#include "bitflock/queue.hpp"

#include <algorithm>

#include "support/streams.hpp"

namespace bitflock::test {
namespace {

TEST_CASE("a queue keeps samples in order, and counts those that do not fit") {
  for (const std::uint32_t channels : {1U, 20U, 64U, 100U, 128U}) {
    CAPTURE(channels);
    const Bits bits = random_bits(channels, 600, channels);
    const std::size_t size = sample_bytes(channels);
    Bytes buffer(SampleQueue::bytes_needed(channels, 7) + channels % 3), accepted, received;
    SampleQueue queue;
    REQUIRE(queue.init(channels, buffer.data() + channels % 3, buffer.size() - channels % 3) == Status::ok);
    CHECK(queue.capacity() == 7);
    Random random(channels);
    std::uint32_t offered = 0, dropped = 0, held = 0;
    while (offered + 10 < bits.count) {
      const std::uint32_t count = random.below(2) == 0 ? 1 : random.below(10);
      const std::uint32_t taken =
          count == 1 ? std::uint32_t{queue.push(bits.at(offered))} : queue.push(bits.at(offered), count);
      CHECK(taken == std::min(count, 7 - held));
      accepted.insert(accepted.end(), bits.at(offered), bits.at(offered + taken));
      offered += count, dropped += count - taken, held += taken;

      const SampleQueue::Run run = queue.peek();
      CHECK((run.count == 0) == (held == 0));
      const std::uint32_t used = random.below(run.count + 1);
      received.insert(received.end(), run.samples, run.samples + used * size);
      queue.release(used);
      held -= used;
      CHECK(queue.size() == held);
    }
    CHECK(dropped > 0);
    CHECK(queue.dropped() == dropped);
    accepted.resize(accepted.size() - held * size);
    CHECK(received == accepted);
  }
}

TEST_CASE("a queue refuses a bad buffer, and drops everything until it has one") {
  std::uint8_t buffer[16] = {};
  SampleQueue queue;
  CHECK(queue.init(0, buffer, 16) == Status::bad_config);
  CHECK(queue.init(64, buffer, 15) == Status::buffer_too_small);
  CHECK(queue.init(64, nullptr, 16) == Status::buffer_too_small);
  CHECK_FALSE(queue.push(buffer));
  CHECK(queue.push(buffer, 2) == 0);
  CHECK(queue.dropped() == 3);
  CHECK(queue.push(buffer, 0xFFFFFFFF) == 0);
  CHECK(queue.dropped() == 0xFFFFFFFF);
  CHECK(queue.peek().count == 0);
}

}  // namespace
}  // namespace bitflock::test
