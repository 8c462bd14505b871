// The least that a program does to follow a stream, so that its image shows what that links.

#include "../support/followed.hpp"

namespace {

using namespace bitflock;

constexpr Config kConfig = test::followed_config(HEALTH);
Storage<kConfig> storage;
std::uint8_t ring[SampleQueue::bytes_needed(test::kPins, test::kQueued)], sample[sample_bytes(test::kPins)];

}  // namespace

int main() {
  Detector detector;
  SampleQueue queue;
  if (detector.init(storage) != Status::ok || queue.init(test::kPins, ring, sizeof ring) != Status::ok) return 1;
  while (queue.push(sample) && detector.drain(queue) == Status::ok && detector.poll(test::kSlice) != Status::ok)
    continue;
  return detector.channel(0).group + static_cast<int>(detector.result().verdict);
}
