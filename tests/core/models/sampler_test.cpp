#include <doctest/doctest.h>

#include <algorithm>
#include <limits>

#include "bitflock/ising_sampler.hpp"
#include "bitflock/truth.hpp"
#include "support/carved.hpp"

namespace bitflock::test {
namespace {

TEST_CASE("Ising samples have the exact moments") {
  constexpr std::uint32_t kChannels = 10;
  constexpr int kSamples = 4000;
  std::uint8_t labels[kChannels];
  plant_split(labels, kChannels, 0, 1);
  Carved<IsingSampler> memory(kChannels);
  IsingSampler sampler;
  REQUIRE(sampler.start(labels, kChannels, -0.7F, 1.3F, 1, memory.workspace) == Status::ok);
  int squares = 0;
  int products = 0;
  int stray_bits = 0;
  for (int i = 0; i < kSamples; ++i) {
    std::uint8_t sample[2] = {0xFF, 0xFF};
    sampler.draw(sample);
    int sums[2] = {};
    for (std::uint32_t c = 0; c < kChannels; ++c) sums[labels[c]] += 2 * (sample[c / 8] >> c % 8 & 1) - 1;
    squares += sums[0] * sums[0] + sums[1] * sums[1] - 10;
    products += sums[0] * sums[1];
    stray_bits |= sample[1] >> 2;
  }
  CHECK(stray_bits == 0);
  CHECK(__builtin_fabsf(static_cast<float>(squares) / (40 * kSamples) - 0.27765F) < 0.02F);
  CHECK(__builtin_fabsf(static_cast<float>(products) / (25 * kSamples) + 0.23225F) < 0.02F);
}

TEST_CASE("Ising samples depend on the seed, and not on how they are asked for") {
  constexpr std::uint32_t kChannels = 70;
  constexpr std::size_t kBytes = sample_bytes(kChannels);
  std::uint8_t labels[kChannels];
  plant_split(labels, kChannels, 20, 2);
  Carved<IsingSampler> memory(kChannels);
  IsingSampler sampler;
  std::uint8_t bulk[8 * kBytes];
  std::uint8_t single[8 * kBytes];
  REQUIRE(sampler.start(labels, kChannels, 0, 3, 5, memory.workspace) == Status::ok);
  sampler.draw(bulk, 8);
  for (const std::uint32_t seed : {5U, 6U}) {
    REQUIRE(sampler.start(labels, kChannels, 0, 3, seed, memory.workspace) == Status::ok);
    for (std::size_t i = 0; i < 8; ++i) sampler.draw(single + i * kBytes);
    CHECK(std::equal(bulk, bulk + sizeof bulk, single) == (seed == 5));
  }
}

TEST_CASE("the Ising sampler freezes at the strongest couplings, and refuses what is past them") {
  std::uint8_t labels[16];
  plant_split(labels, 16);
  Carved<IsingSampler> memory(16U);
  IsingSampler sampler;
  REQUIRE(sampler.start(labels, 16, -kMaxCoupling, kMaxCoupling, 1, memory.workspace) == Status::ok);
  CHECK(sampler.start(labels, 16, 0, 2 * kMaxCoupling, 1, memory.workspace) == Status::bad_config);
  CHECK(sampler.start(labels, 16, std::numeric_limits<float>::quiet_NaN(), 1, 1, memory.workspace) ==
        Status::bad_config);
  CHECK(sampler.start(labels, 0, 0, 1, 1, memory.workspace) == Status::bad_config);
  labels[3] = 2;
  CHECK(sampler.start(labels, 16, 0, 1, 1, memory.workspace) == Status::bad_config);
  for (int i = 0; i < 20; ++i) {
    std::uint8_t sample[2];
    sampler.draw(sample);
    CHECK(sample[0] + sample[1] == 0xFF);
    CHECK(sample[0] * sample[1] == 0);
  }
}

}  // namespace
}  // namespace bitflock::test
