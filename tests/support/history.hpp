#pragma once

#include <cstring>
#include <vector>

#include "support/owned_detector.hpp"
#include "support/streams.hpp"

namespace bitflock::test {

// A stream in which channel 0 changes group every kPeriod samples. Groups that were numbered afresh would follow it.
// Stored snapshots were made from it, so its draws must not change.
class History {
 public:
  static constexpr std::uint32_t kPeriod = 300;

  struct Traits {
    std::uint32_t groups = 2;
    std::uint32_t noise_percent = 10;
    bool gaps = false;      // This and the next need Input::real.
    bool wild = false;      // Error codes in channel 1, and peaks that recur in channel 2.
    bool inverted = false;  // Channel 3 is.
    bool stuck = false;     // The last channel is.
  };

  History(const Traits& traits, std::uint32_t seed) : traits_(traits), random_(seed) {}

  void feed(Detector& detector, std::uint32_t samples) {
    const std::uint32_t channels = detector.config().channels;
    std::vector<float> values(channels);
    for (; samples != 0; --samples, ++time_) {
      Bits bits(channels, 1), present(channels, 1);
      const std::uint32_t coins = random_.next();
      for (std::uint32_t channel = 0; channel < channels; ++channel) {
        const bool on = draw_bit(channel, coins) || (traits_.stuck && channel + 1 == channels);
        bits.set(0, channel, on);
        values[channel] = traits_.stuck && channel + 1 == channels ? 1 : draw_value(channel, on);
        present.set(0, channel, !traits_.gaps || random_.below(10) != 0);
      }
      must(detector.config().input == Input::binary ? detector.push(bits.at(0))
                                                    : detector.push(values.data(), 1, present.at(0)));
    }
  }

 private:
  bool draw_bit(std::uint32_t channel, std::uint32_t coins) {
    const std::uint32_t group = (channel == 0 ? time_ / kPeriod : channel) % traits_.groups;
    const bool flipped = random_.below(100) < traits_.noise_percent;
    return ((coins >> group & 1) != 0) != (flipped != (traits_.inverted && channel == 3));
  }

  // In sixteenths, so that every target draws the same floats.
  float draw_value(std::uint32_t channel, bool on) {
    const auto ordinary = static_cast<std::int32_t>(320 + (on ? 16 : 0) + random_.below(8));
    const bool outlier = traits_.wild && (channel == 1 || channel == 2) && random_.below(150) == 0;
    return static_cast<float>(!outlier ? ordinary : 16 * (channel == 1 ? -9999 : ordinary)) / 16;
  }

  Traits traits_;
  Random random_;
  std::uint32_t time_ = 0;
};

inline std::uint64_t bits_of(float number) { return __builtin_bit_cast(std::uint32_t, number); }

// Everything that result() and channel() say, bit for bit.
inline std::vector<std::uint64_t> report_of(const Detector& detector) {
  const Result& r = detector.result();
  std::vector<std::uint64_t> all = {static_cast<std::uint64_t>(r.verdict),
                                    static_cast<std::uint64_t>(r.obstacle),
                                    r.groups,
                                    r.supported_groups,
                                    r.more_groups,
                                    r.drift,
                                    r.avoiding,
                                    r.certified,
                                    r.unique,
                                    r.assigned,
                                    r.moved,
                                    r.firm,
                                    bits_of(r.evidence),
                                    bits_of(r.doubt),
                                    bits_of(r.effective_samples),
                                    r.samples,
                                    r.wild_values,
                                    r.faulty};
  for (std::uint32_t index = 0; index < detector.config().channels; ++index) {
    const ChannelResult c = detector.channel(index);
    all.insert(all.end(),
               {c.group, static_cast<std::uint64_t>(c.reason), c.moved, c.inverted, bits_of(c.margin), c.firm,
                c.wild_values, bits_of(c.strength), static_cast<std::uint64_t>(c.health), c.flagged, c.off});
  }
  return all;
}

// Solves every 50 samples, and returns how many moves that reported.
inline std::uint32_t follow(Detector& detector, History& history, std::uint32_t samples) {
  constexpr std::uint32_t kInterval = 50;
  std::uint32_t moves = 0;
  for (; samples >= kInterval; samples -= kInterval) {
    history.feed(detector, kInterval);
    must(detector.solve());
    moves += detector.result().moved;
  }
  return moves;
}

// A detector that has seen channel 0 leave group 0 for group 1, and the stream that it follows.
struct Veteran {
  static constexpr std::uint32_t kChannels = 8, kHalfLife = 60, kSamples = 2 * History::kPeriod - 50;

  static constexpr Config config(Input input) {
    Config config{kChannels, 2, input};
    config.half_life = kHalfLife;
    config.batch = 32;  // The same on every target.
    return config;
  }

  explicit Veteran(Input input)
      : detector(config(input)), history({2, 5, input == Input::real, input == Input::real}, 1) {
    REQUIRE(follow(detector, history, kSamples) == 1);
    REQUIRE(detector.groups() == numbers());
  }

  static Labels numbers() { return {1, 1, 0, 1, 0, 1, 0, 1}; }

  OwnedDetector detector;
  History history;
};

}  // namespace bitflock::test
