#include <cstdint>

#include "bitflock/detector.hpp"
#include "bitflock/ising_sampler.hpp"
#include "bitflock/truth.hpp"
#include "board.hpp"
#include "demo.hpp"

namespace demo {
namespace {

using bitflock::Status;

constexpr bitflock::Config kConfig{board::kRamBytes > 16 << 10 ? 64 : 32};
constexpr std::uint32_t kSamples = 4000;
constexpr float kAcross = 0;
constexpr float kWithin = 1.5F;

constexpr std::size_t sampler_bytes() {
  bitflock::Arena counting;
  bitflock::IsingSampler::carve(counting, kConfig.channels);
  return static_cast<std::size_t>(counting.used());
}

bitflock::Storage<kConfig> storage;
alignas(bitflock::kBufferAlignment) unsigned char sampler_buffer[sampler_bytes()];
std::uint8_t planted[kConfig.channels];

// Out of line, so that the sampler is off the stack during the solve.
[[gnu::noinline]] Status feed(bitflock::Detector& detector) {
  constexpr std::uint32_t kSeed = 1;
  bitflock::plant_split(planted, kConfig.channels, 0, kSeed);
  bitflock::Arena arena(sampler_buffer);
  bitflock::IsingSampler sampler;
  Status status = sampler.start(planted, kConfig.channels, kAcross, kWithin, kSeed,
                                bitflock::IsingSampler::carve(arena, kConfig.channels));
  for (std::uint32_t drawn = 0; drawn < kSamples && status == Status::ok; ++drawn) {
    std::uint8_t sample[bitflock::sample_bytes(kConfig.channels)];
    sampler.draw(sample);
    status = detector.push(sample);
  }
  return status;
}

}  // namespace

int self_test() {
  bitflock::Detector detector;
  Status status = detector.init(storage);
  if (status == Status::ok) status = feed(detector);
  if (status == Status::ok) status = detector.solve();
  if (status != Status::ok) return fail(describe(status));

  board::print(kConfig.channels, " channels, ", kSamples, " samples: ", describe(detector.result().verdict), "\n");
  std::uint32_t right = 0;
  for (std::uint32_t group = 0; group < kConfig.groups; ++group) {
    board::print("group ", group, ":");
    for (std::uint32_t channel = 0; channel < kConfig.channels; ++channel) {
      if (detector.channel(channel).group != group) continue;
      board::print(" ", channel);
      right += (group == detector.channel(0).group) == (planted[channel] == planted[0]);
    }
    board::print("\n");
  }
  if (right != kConfig.channels) return fail(kConfig.channels - right, " channels are misplaced");
  if (detector.result().verdict == bitflock::Verdict::none) return fail("the verdict missed the groups");
  board::print("these are the planted groups\n");
  return 0;
}

}  // namespace demo
