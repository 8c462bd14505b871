// Frames that become bits against their running levels.

#include <cmath>

#include "support/forged.hpp"
#include "support/frames.hpp"
#include "support/owned_detector.hpp"

namespace bitflock::test {
namespace {

using Frames = std::vector<std::int16_t>;

constexpr double kPi = 3.14159265358979;

template <class Value>
Frames frames_of(std::uint32_t channels, std::uint32_t count, Value value_at) {
  Frames frames;
  for (std::uint32_t frame = 0; frame < count; ++frame) {
    for (std::uint32_t channel = 0; channel < channels; ++channel)
      frames.push_back(saturated(value_at(frame, channel)));
  }
  return frames;
}

struct Bitwise : OwnedDetector {
  explicit Bitwise(const Config& config) : OwnedDetector(config) {}
  explicit Bitwise(std::uint32_t channels) : OwnedDetector(frame_config(channels, Input::binary)) {}

  CountAccumulator& add(const Frames& frames, std::size_t first = 0, std::size_t end = SIZE_MAX) {
    const std::uint32_t channels = config().channels;
    must(push(frames.data() + first * channels, std::min<std::size_t>(end, frames.size() / channels) - first));
    Budget unlimited;
    counts()->flush(unlimited);
    return *counts();
  }
};

double rate(const CountAccumulator& counts, std::uint32_t channel) {
  return static_cast<double>(counts.ones(channel)) / counts.weight();
}

TEST_CASE("the bits of normal channels have the correlation that the arcsine law gives, at any level and scale") {
  constexpr std::uint32_t kChannels = 6, kCount = 8000;
  const std::int32_t levels[kChannels] = {0, -30000, 30000, 2048, -5, 0},
                     gains[kChannels] = {4, 9, 60, 256, 2000, 8000};
  Random random(1);
  std::int32_t signals[2] = {};
  Bitwise detector(kChannels);
  const CountAccumulator& counts = detector.add(frames_of(kChannels, kCount, [&](std::uint32_t, std::uint32_t channel) {
    if (channel < 2) signals[channel] = bell(random);
    return levels[channel] + ((signals[channel % 2] + bell(random)) * gains[channel] >> 8);
  }));
  std::vector<double> expected;
  for (std::uint32_t i = 0; i < kChannels; ++i) {
    CHECK(std::fabs(rate(counts, i) - 0.5) < 0.07);
    for (std::uint32_t j = 0; j < kChannels; ++j)
      expected.push_back(i != j && i % 2 == j % 2 ? 2 / kPi * std::asin(0.5) : 0);
  }
  CHECK(largest_error(correlations(counts), expected) < 3.5 / std::sqrt(kCount));
}

TEST_CASE("a few hundred frames are enough to find groups, even after a converter's first wrong readings") {
  constexpr std::uint32_t kChannels = 16, kCount = 400;
  for (const std::uint32_t wrong : {0U, 1U, 5U}) {
    Random random(wrong);
    Frames frames(kChannels * kCount);
    draw_two_signals(random, kChannels, frames.data(), kCount);
    std::fill_n(frames.begin(), wrong * kChannels, INT16_MIN);
    Bitwise detector(kChannels);
    CHECK(std::fabs(rate(detector.add(frames), 3) - 0.5) < 0.1);
    must(detector.solve());
    CHECK(detector.result().verdict != Verdict::none);
    CHECK(detector.misplaced({0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1}) == 0);
  }
}

TEST_CASE("independent channels stay independent, however quiet, and through glitches that hit them all") {
  constexpr std::uint32_t kChannels = 16, kCount = 4000;
  // In 256ths of a step, the deviation is 37, 74, 148 or 1,480.
  for (const std::int32_t quarters : {1, 2, 4, 40}) {
    for (const bool glitches : {false, true}) {
      INFO("quarters ", quarters, ", glitches ", glitches);
      Random random(static_cast<std::uint32_t>(quarters));
      Bitwise detector(kChannels);
      const CountAccumulator& counts =
          detector.add(frames_of(kChannels, kCount, [&](std::uint32_t frame, std::uint32_t channel) {
            const auto fraction = static_cast<std::int32_t>(channel) * 16;
            return glitches && frame % 1000 == 700 ? 0 : 20000 + ((fraction + bell(random) * quarters / 4) >> 8);
          }));
      // As covariances, because the correlation of two bits that are seldom on has long tails.
      std::vector<float> matrix = correlations(counts);
      for (std::uint32_t entry = 0; entry < matrix.size(); ++entry) {
        matrix[entry] *=
            std::sqrt(counts.summary(entry / kChannels).variance * counts.summary(entry % kChannels).variance);
      }
      CHECK(largest_error(matrix, std::vector<float>(matrix.size())) < 4 / std::sqrt(kCount));
      must(detector.solve());
      CHECK(detector.result().verdict == Verdict::none);
    }
  }
}

TEST_CASE("a slow drift that all channels share makes no groups of those that cross their steps together") {
  constexpr std::uint32_t kChannels = 16, kCount = 20000;
  for (const std::int32_t halves : {2, 3}) {
    Random random(static_cast<std::uint32_t>(halves));
    Bitwise detector(kChannels);
    // In 256ths of a step. The drift is five steps in all, and the noise under one.
    const CountAccumulator& counts =
        detector.add(frames_of(kChannels, kCount, [&](std::uint32_t frame, std::uint32_t channel) {
          return (static_cast<std::int32_t>(channel % 2 * 128 + frame / 16) + bell(random) * halves / 2) >> 8;
        }));
    const std::vector<float> matrix = correlations(counts);
    float contrast = 0;
    for (std::uint32_t entry = 0; entry < matrix.size(); ++entry) {
      contrast += (entry / kChannels + entry) % 2 == 0 ? matrix[entry] : -matrix[entry];
    }
    CHECK(std::fabs(contrast) / (kChannels * kChannels) < 0.003F);
    must(detector.solve());
    CHECK(detector.result().verdict == Verdict::none);
  }
}

TEST_CASE("channels of two values keep their bits, and constant ones are constant") {
  Random random(3);
  std::uint32_t ones = 0;
  bool coin = false;
  Bitwise detector(8);
  const CountAccumulator& counts = detector.add(frames_of(8, 3000, [&](std::uint32_t frame, std::uint32_t channel) {
    if (channel == 0) ones += coin = random.below(2) == 0;
    const std::int32_t values[8] = {coin ? INT16_MAX : INT16_MIN,
                                    coin ? INT16_MAX : INT16_MAX - 1,
                                    coin ? INT16_MIN + 1 : INT16_MIN,
                                    frame % 2 != 0 ? INT16_MAX : INT16_MIN,
                                    frame % 50 == 49 ? 8 : 7,
                                    INT16_MAX,
                                    INT16_MIN,
                                    0};
    return values[channel];
  }));
  CHECK(ones - counts.ones(0) < 5);
  CHECK(counts.differences(0, 1) < 100);
  CHECK(counts.differences(0, 2) < 100);
  CHECK(1500 - counts.ones(3) < 5);
  CHECK((counts.ones(4) >= 60 && counts.ones(4) < 1500));
  must(detector.solve());
  for (const std::uint32_t channel : {5U, 6U, 7U}) CHECK(detector.channel(channel).reason == Reason::constant);
}

TEST_CASE("a level follows a jump across the whole range, as fast as `detrend` asks") {
  for (const std::uint32_t memory : {0U, 64U}) {
    const std::uint32_t length = memory != 0 ? memory : detail::Levels::kDefaultMemory;
    // The jump is e^10 times the noise, and the limit on a block's pull takes some blocks to give way.
    const std::uint32_t jump = 4096, settled = jump + 12 * length + 1000;
    Random random(4);
    const Frames frames = frames_of(2, settled + 1000, [&](std::uint32_t frame, std::uint32_t channel) {
      return ((frame < jump) == (channel == 0) ? -32000 : 32000) + bell(random) / 32;
    });
    Config config = frame_config(2, Input::binary);
    config.detrend = memory;
    Bitwise detector(config);
    const CountAccumulator& counts = detector.add(frames, 0, settled);
    const std::uint32_t before[2] = {counts.ones(0), counts.ones(1)};
    detector.add(frames, settled);
    for (const std::uint32_t channel : {0U, 1U}) CHECK(std::fabs(counts.ones(channel) - before[channel] - 500.0) < 120);
  }
}

TEST_CASE("the bits depend neither on the cuts of the pushes, nor on a snapshot in between") {
  Random random(5);
  for (std::uint32_t round = 0; round < 12; ++round) {
    const std::uint32_t channels = 1 + random.below(40), count = 100 + random.below(700);
    const Frames frames = frames_of(
        channels, count, [&](std::uint32_t, std::uint32_t channel) { return bell(random) * (1 << channel % 16) >> 8; });
    const Config config = frame_config(channels, Input::binary, random.below(2) * 300);
    Bitwise whole(config), cut(config), resumed(config);
    whole.add(frames);
    for (std::uint32_t done = 0, run = 0; done < count; done += run) {
      run = std::min(random.below(2) == 0 ? 1 : random.below(70), count - done);
      must(cut.push(frames.data() + done * channels, run));
    }
    const Bytes expected = snapshot_of(whole);
    CHECK(expected.size() == snapshot_bytes(config));
    CHECK(snapshot_of(cut) == expected);

    const std::uint32_t pause = round < 4 ? round : random.below(count);
    cut.counts()->clear();
    cut.add(frames, 0, pause);
    resumed.add(frames, 7, 50);
    REQUIRE(load_snapshot(resumed, reader_of(snapshot_of(cut))) == Status::ok);
    resumed.add(frames, pause);
    CHECK(snapshot_of(resumed) == expected);
  }
}

TEST_CASE("the section of levels is optional, checked, and left alone by a merge") {
  constexpr std::uint32_t kChannels = 4, kCount = 70;
  constexpr std::size_t kLevels =
      kHeaderBytes + kTimelineBytes + 32 * kChannels + 2 * kChannels * (kChannels - 1) + 72 + 4 * kChannels;
  Random random(6);
  const Frames frames = frames_of(kChannels, 2 * kCount, [&](std::uint32_t, std::uint32_t) { return bell(random); });
  Bitwise detector(kChannels), other(kChannels);
  detector.add(frames, 0, kCount);
  const Bytes good = snapshot_of(detector);
  CHECK(word_at(good, kLevels) == 3);
  CHECK(word_at(good, kLevels + 8) == kCount);
  // The length, a level, a sum of more frames than the block has had, and two spreads.
  const std::pair<std::size_t, std::uint32_t> forgeries[] = {
      {4, 12}, {12, 1U << 29}, {16, (kCount % 32) << 15}, {20, ~0U}, {20, 1U << 30}};
  for (const auto& [offset, word] : forgeries) {
    CHECK(load_snapshot(detector, reader_of(forged(good, kLevels + offset, word))) == Status::snapshot_corrupt);
  }
  CHECK(snapshot_of(detector) == good);

  other.add(frames, 20, 30);
  REQUIRE(merge_snapshot(other, reader_of(good)) == Status::ok);
  CHECK(word_at(snapshot_of(other), kLevels + 8) == 10);

  // A detector of pins passes over the levels, and one of frames finds them anew.
  OwnedDetector pins(Config{kChannels});
  REQUIRE(load_snapshot(pins, reader_of(good)) == Status::ok);
  CHECK(totals(*pins.counts()) == totals(*detector.counts()));
  Bitwise fresh(kChannels);
  REQUIRE(load_snapshot(fresh, reader_of(snapshot_of(pins))) == Status::ok);
  CHECK(std::fabs(rate(fresh.add(frames, kCount), 0) - 0.5) < 0.15);

  // The count of frames does not wrap to that of a new stream.
  REQUIRE(load_snapshot(detector, reader_of(forged(good, kLevels + 8, kCount % 32 - 32))) == Status::ok);
  detector.add(frames, 0, 32);
  CHECK(word_at(snapshot_of(detector), kLevels + 8) == (1U << 31) + kCount % 32);
}

}  // namespace
}  // namespace bitflock::test
