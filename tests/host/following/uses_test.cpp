// Strengths, correlations, representatives and signals, each against what the rig really did.

#include <doctest/doctest.h>

#include <Eigen/Core>

#include "support/rig.hpp"

namespace bitflock::test {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

double correlation(const VectorXd& one, const VectorXd& other) {
  return (one.array() - one.mean()).matrix().normalized().dot((other.array() - other.mean()).matrix().normalized());
}

// A rig of unequal sensors, with a record of its samples and signals.
struct Recorded {
  static constexpr std::uint32_t kSamples = 4000;

  Recorded(Rig::Reading reading, std::uint32_t seed)
      : rig({20 + seed % 13, 2 + seed % 2, reading}, seed), detector(config_for(rig, seed)) {
    Random random(seed);
    for (Rig::Sensor& sensor : rig.sensors) {
      sensor.strength = 0.35F + 0.6F * random.uniform();
      sensor.inverted = detector.config().ignore_polarity && &sensor == &rig.sensors[5];
    }
    values.resize(kSamples, rig.traits.channels);
    signals.resize(kSamples, rig.traits.groups);
    for (std::uint32_t time = 0; time < kSamples; ++time) {
      rig.follow(detector, 1);
      for (std::uint32_t index = 0; index < rig.traits.channels; ++index)
        values(time, index) = rig.has_bits() ? (rig.values[index] > 0 ? 1 : -1) : rig.values[index];
      for (std::uint32_t group = 0; group < rig.traits.groups; ++group) signals(time, group) = rig.signal(group);
    }
    if (seed % 2 == 0) must(detector.solve());
  }

  static Config config_for(const Rig& rig, std::uint32_t seed) {
    Config config = rig.config(0);
    config.ignore_polarity = seed % 3 == 0;
    config.keep_wild = true;
    config.copy = seed % 4 == 0;
    return config;
  }

  Rig rig;
  OwnedDetector detector;
  MatrixXd values, signals;
};

TEST_CASE("a strength is the channel's correlation with its group's signal") {
  for (std::uint32_t seed = 1; seed <= 12; ++seed) {
    const Recorded run(Rig::Reading::numbers, seed);
    for (std::uint32_t index = 0; index < run.rig.traits.channels; ++index) {
      const double truth = correlation(run.values.col(index), run.signals.col(run.rig.sensors[index].group));
      CHECK(std::fabs(run.detector.channel(index).strength - std::fabs(truth)) < 0.04);
    }
  }
}

TEST_CASE("the correlations are those of the samples") {
  for (std::uint32_t seed = 2; seed <= 12; seed += 2) {
    Recorded run(seed % 4 == 0 ? Rig::Reading::numbers : Rig::Reading::rare_bits, seed);
    const std::uint32_t channels = run.rig.traits.channels;
    std::vector<float> row(channels);
    for (std::uint32_t index = 0; index < channels; ++index) {
      must(run.detector.correlations(index, row.data()));
      for (std::uint32_t other = 0; other < channels; ++other)
        CHECK(std::fabs(row[other] - correlation(run.values.col(index), run.values.col(other))) < 1e-4);
    }
    CHECK(run.detector.correlations(channels, row.data()) == Status::bad_index);
    for (int time = 0; time < 3000; ++time) run.rig.push(run.detector);
    CHECK(run.detector.correlations(0, row.data()) == (run.detector.config().copy ? Status::ok : Status::no_data));
  }
}

TEST_CASE("representatives are the strongest members, in order") {
  for (std::uint32_t seed = 1; seed <= 8; ++seed) {
    const Recorded run(Rig::Reading::numbers, seed);
    const std::uint32_t channels = run.rig.traits.channels;
    for (std::uint32_t group = 0; group < run.rig.traits.groups; ++group) {
      std::vector<std::uint32_t> members, found(channels);
      for (std::uint32_t index = 0; index < channels; ++index) {
        if (run.detector.channel(index).group == group) members.push_back(index);
      }
      std::sort(members.begin(), members.end(), [&](std::uint32_t one, std::uint32_t other) {
        return run.detector.channel(one).strength > run.detector.channel(other).strength;
      });
      for (const std::uint32_t most : {0U, 1U, 3U, channels}) {
        const std::uint32_t count = run.detector.representatives(group, found.data(), most);
        REQUIRE(count == std::min<std::size_t>(most, members.size()));
        CHECK(std::equal(found.begin(), found.begin() + count, members.begin()));
      }
    }
    CHECK(run.detector.representatives(kUnassigned, nullptr, 3) == 0);
  }
}

TEST_CASE("a group's signal follows the true one better than any channel, at its scale") {
  for (std::uint32_t seed = 1; seed <= 12; ++seed) {
    CAPTURE(seed);
    const bool has_bits = seed % 4 == 1;
    Recorded run(has_bits        ? Rig::Reading::bits
                 : seed % 4 == 2 ? Rig::Reading::numbers_with_gaps
                                 : Rig::Reading::numbers,
                 seed);
    Rig& rig = run.rig;
    std::vector<SignalTerm> terms(rig.traits.channels);
    must(run.detector.signal_terms(terms.data()));
    for (std::uint32_t group = 0; group < rig.traits.groups; ++group) {
      VectorXd found(3000), truth(found.size());
      for (Eigen::Index time = 0; time < found.size(); ++time) {
        rig.draw();
        float signals[3];
        has_bits ? group_signals(terms.data(), rig.traits.channels, rig.bits.data(), nullptr, signals, 3)
                 : group_signals(terms.data(), rig.traits.channels, rig.values.data(), rig.present.data(), signals, 3);
        found[time] = signals[run.detector.channel(group).group];
        truth[time] = rig.signal(group);
      }
      double best = 0;
      for (std::uint32_t index = 0; index < rig.traits.channels; ++index)
        best = std::max(best, correlation(run.values.col(index), run.signals.col(group)));
      CHECK(correlation(found, truth) > best - 0.005);
      CHECK(std::fabs(found.mean()) < 0.1);
      CHECK(std::fabs(found.dot(truth) / truth.squaredNorm() - 1) < 0.12);
    }
  }
}

TEST_CASE("frames give signals too, as values and as bits") {
  for (const Input input : {Input::real, Input::binary}) {
    Rig rig({16, 2, Rig::Reading::numbers}, 1);
    for (Rig::Sensor& sensor : rig.sensors) sensor.scale *= 100;
    Config config = rig.config(0);
    config.input = input;
    config.frames = true;
    OwnedDetector detector(config);
    std::vector<std::int16_t> frame(16);
    const auto draw = [&] {
      rig.draw();
      std::transform(rig.values.begin(), rig.values.end(), frame.begin(),
                     [](float value) { return static_cast<std::int16_t>(value); });
    };
    while (rig.time < 3000) draw(), must(detector.push(frame.data()));
    must(detector.solve());
    SignalTerm terms[16];
    must(detector.signal_terms(terms));
    VectorXd found(2000), truth(found.size());
    for (Eigen::Index time = 0; time < found.size(); ++time) {
      draw();
      float signals[2];
      group_signals(terms, 16, frame.data(), nullptr, signals, 2);
      found[time] = signals[detector.channel(1).group];
      truth[time] = rig.signal(1);
    }
    CHECK(correlation(found, truth) > 0.85);
    CHECK(std::fabs(found.mean()) < 0.2);
  }
}

}  // namespace
}  // namespace bitflock::test
