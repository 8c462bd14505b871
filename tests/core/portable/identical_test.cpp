// The same stream must leave the same state, byte for byte, on every target.

#include <doctest/doctest.h>

#include <vector>

#include "bitflock/detector.hpp"
#include "bitflock/snapshot.hpp"
#include "support/memory.hpp"
#include "support/two_coins.hpp"

namespace bitflock {
namespace {

constexpr std::uint32_t kChannels = 45;
constexpr std::uint32_t kSamples = 2500;

std::uint32_t hash_of_snapshot(CountAccumulator& counts) {
  const auto add = [](void* context, std::uint64_t /*offset*/, const void* data, std::size_t bytes) {
    auto& hash = *static_cast<std::uint32_t*>(context);
    for (std::size_t at = 0; at < bytes; ++at) hash = Random::mix(hash + static_cast<const std::uint8_t*>(data)[at]);
    return true;
  };
  std::uint32_t hash = 1;
  CHECK(save_snapshot(counts, {add, &hash}) == Status::ok);
  return hash;
}

TEST_CASE("counts and clear groups are the same on every target") {
  std::vector<std::uint8_t> samples(kSamples * sample_bytes(kChannels));
  Random random;
  test::draw_two_coins(random, kChannels, samples.data(), kSamples);

  // The hashes were taken on x86-64. The accumulator's own tests check that the counts are right.
  struct Case {
    std::uint32_t half_life;
    std::uint32_t hash;
  };
  for (const Case& known : {Case{0, 577875079}, Case{700, 367199241}}) {
    Config config{kChannels};
    config.half_life = known.half_life;
    test::Memory memory(bytes_needed(config));
    Detector detector;
    REQUIRE(detector.init(config, memory.data(), memory.size()) == Status::ok);
    CHECK(detector.push(samples.data(), kSamples) == Status::ok);
    CHECK(hash_of_snapshot(*detector.counts()) == known.hash);

    CHECK(detector.solve() == Status::ok);
    CHECK(detector.result().verdict == Verdict::settled);
    for (std::uint32_t channel = 0; channel < kChannels; ++channel)
      CHECK(detector.channel(channel).group == channel % 2);
  }
}

}  // namespace
}  // namespace bitflock
