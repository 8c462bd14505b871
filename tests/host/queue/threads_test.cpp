// Meant for ThreadSanitizer, which sees a missing ordering that x86 would forgive.

#include <doctest/doctest.h>

#include <atomic>
#include <cstring>
#include <thread>
#include <vector>

#include "bitflock/queue.hpp"
#include "bitflock/random.hpp"

namespace bitflock {
namespace {

struct Sample {
  std::uint32_t number;
  std::uint32_t check;
};

TEST_CASE("samples cross from one thread to another whole and in order, or are counted as dropped") {
  constexpr std::uint32_t kSamples = 100000;
  std::vector<std::uint8_t> buffer(SampleQueue::bytes_needed(64, 61));
  SampleQueue queue;
  REQUIRE(queue.init(64, buffer.data(), buffer.size()) == Status::ok);

  std::atomic<bool> finished = false;
  std::thread producer([&] {
    Random random;
    for (std::uint32_t number = 0; number < kSamples;) {
      Sample run[4];
      const std::uint32_t count = std::min(1 + random.below(4), kSamples - number);
      for (std::uint32_t index = 0; index < count; ++index, ++number) run[index] = {number, Random::mix(number)};
      const auto* bytes = reinterpret_cast<const std::uint8_t*>(run);
      if (count == 1 ? !queue.push(bytes) : queue.push(bytes, count) < count) std::this_thread::yield();
    }
    finished = true;
  });

  std::uint32_t received = 0, damaged = 0, next = 0;
  while (!finished || queue.size() != 0) {
    const SampleQueue::Run run = queue.peek();
    for (std::uint32_t index = 0; index < run.count; ++index, ++received) {
      Sample sample;
      std::memcpy(&sample, run.samples + index * sizeof sample, sizeof sample);
      damaged += sample.number >= next && sample.check == Random::mix(sample.number) ? 0U : 1U;
      next = sample.number + 1;
    }
    queue.release(run.count);
    if (run.count == 0) std::this_thread::yield();
  }
  producer.join();
  CHECK(damaged == 0);
  CHECK(received >= 61);
  CHECK(received + queue.dropped() == kSamples);
}

}  // namespace
}  // namespace bitflock
