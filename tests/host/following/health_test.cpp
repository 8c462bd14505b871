#include <doctest/doctest.h>

#include "bitflock/bitflock.h"
#include "support/history.hpp"
#include "support/rig.hpp"

namespace bitflock::test {
namespace {

constexpr std::uint32_t kHalfLife = 1000;

std::uint32_t count_flags(Rig& rig, Detector& detector, std::uint32_t samples) {
  std::uint32_t flags = 0;
  rig.follow(detector, samples, [&] {
    for (std::uint32_t index = 0; index < rig.traits.channels; ++index)
      flags += detector.channel(index).flagged ? 1 : 0;
  });
  return flags;
}

TEST_CASE("a fault is flagged within two half-lives, once, with its cause") {
  constexpr std::uint32_t kTrials = 16;
  for (const Health fault : {Health::stuck, Health::floating, Health::inverted, Health::weakened}) {
    for (const std::uint32_t channels : {16U, 64U}) {
      std::uint32_t late = 0, misnamed = 0;
      for (std::uint32_t seed = 1; seed <= kTrials; ++seed) {
        CAPTURE(seed);
        const FaultTrial trial(channels, fault, kHalfLife, seed % 2 != 0 ? 256 : 0, seed);
        CHECK(trial.flags == 1);
        CHECK(trial.false_flags == 0);
        late += trial.half_lives > 2 ? 1 : 0;
        misnamed += trial.cause != fault ? 1 : 0;
      }
      // A weakening lies between health and floating, so the noisiest rigs need longer, or get the other name.
      CHECK(late + misnamed <= (fault == Health::weakened ? 2 : 0));
    }
  }
}

TEST_CASE("millions of healthy samples raise no flag, though the signals swell and fade") {
  for (std::uint32_t seed = 1; seed <= 40; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Rig rig(Rig::draw_traits(seed % 4 == 0 ? 64 : 16, seed), seed);
    OwnedDetector detector(rig.config(seed % 5 == 0 ? 0 : 200U << random.below(5)));
    for (int spell = 0; spell < 25; ++spell) {
      CHECK(count_flags(rig, detector, 2000) == 0);
      if (seed % 2 == 0) rig.loudness = 1.5F * random.uniform();
    }
  }
}

TEST_CASE("rare events raise no flag, though a channel's first readings may hold none") {
  for (std::uint32_t seed = 1; seed <= 200; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Rig rig({64, 4, Rig::Reading::rare_bits, 0.8F + 0.1F * random.uniform(), 0.6F * random.uniform()}, seed);
    for (Rig::Sensor& sensor : rig.sensors) sensor.threshold += 0.5F * random.uniform();
    OwnedDetector detector(rig.config(kHalfLife));
    CHECK(count_flags(rig, detector, 3 * kHalfLife) == 0);
  }
}

TEST_CASE("a channel that moves to another group, or steps to another level, is not at fault") {
  for (std::uint32_t seed = 1; seed <= 30; ++seed) {
    CAPTURE(seed);
    Rig rig(Rig::draw_traits(seed % 2 == 0 ? 64 : 16, seed), seed);
    OwnedDetector detector(rig.config(kHalfLife));
    rig.follow(detector, 3 * kHalfLife + 37 * seed);
    rig.sensors[0].group = 1;
    rig.sensors[3].level += 3 * rig.sensors[3].scale;
    CHECK(count_flags(rig, detector, 6 * kHalfLife) == 0);
    CHECK(detector.channel(0).group == detector.channel(1).group);
    // It is then held to its new group.
    rig.sensors[0].coupling = 0;
    CHECK(count_flags(rig, detector, 2 * kHalfLife) == 1);
    CHECK(detector.channel(0).health == Health::floating);
  }
}

TEST_CASE("a flag stays until it is cleared, and the channel is then watched again") {
  Rig rig({}, 1);
  OwnedDetector detector(rig.config(kHalfLife));
  rig.follow(detector, 3 * kHalfLife);
  for (int round = 0; round < 2; ++round) {
    rig.sensors[5].stuck = true;
    CHECK(count_flags(rig, detector, 2 * kHalfLife) == 1);
    rig.sensors[5].stuck = false;
    CHECK(count_flags(rig, detector, 4 * kHalfLife) == 0);
    CHECK(detector.channel(5).health == Health::stuck);
    CHECK(detector.result().faulty == 1);
    REQUIRE(detector.clear_health(5) == Status::ok);
    CHECK(detector.channel(5).health == Health::ok);
    CHECK(detector.result().faulty == 0);
    CHECK(count_flags(rig, detector, 3 * kHalfLife) == 0);
  }
}

TEST_CASE("faults of other shapes are named too") {
  for (std::uint32_t seed = 1; seed <= 6; ++seed) {
    CAPTURE(seed);
    Rig rig({24, 2, Rig::Reading::numbers}, seed);
    Config config = rig.config(kHalfLife);
    config.ignore_polarity = seed % 2 == 0;
    config.copy = seed % 3 == 0;
    rig.sensors[8].inverted = config.ignore_polarity;
    OwnedDetector detector(config);
    rig.follow(detector, 3 * kHalfLife);
    rig.sensors[0].stuck = true;  // At the top of its range, where every value is wild.
    rig.sensors[0].last = 65535;
    rig.sensors[1].coupling = 0;  // An open input picks up far more than its signal.
    rig.sensors[1].scale *= 8;
    rig.sensors[2].scale *= 0.4F;  // Its amplifier has lost gain.
    rig.sensors[3].inverted = true;
    CHECK(count_flags(rig, detector, 2 * kHalfLife) == 4);
    CHECK(detector.channel(0).health == Health::stuck);
    CHECK(detector.channel(1).health == Health::floating);
    CHECK(detector.channel(2).health == Health::weakened);
    CHECK(detector.channel(3).health == Health::inverted);
  }
}

TEST_CASE("a whole group that stops is stuck") {
  for (std::uint32_t seed = 1; seed <= 6; ++seed) {
    Rig rig({16, 2, seed % 2 == 0 ? Rig::Reading::numbers : Rig::Reading::bits}, seed);
    OwnedDetector detector(rig.config(kHalfLife));
    rig.follow(detector, 3 * kHalfLife + 111 * seed);
    for (Rig::Sensor& sensor : rig.sensors) sensor.stuck = sensor.group == 0;
    CHECK(count_flags(rig, detector, 2 * kHalfLife) == 8);
    for (std::uint32_t index = 0; index < 16; ++index)
      CHECK(detector.channel(index).health == (index % 2 == 0 ? Health::stuck : Health::ok));
  }
}

TEST_CASE("health needs neither poll() nor a half-life") {
  Rig rig({}, 2);
  OwnedDetector detector(rig.config(0));
  for (int look = 0; look < 20; ++look) {
    CHECK(detector.result().faulty == (look > 14 ? 1 : look > 10 ? detector.result().faulty : 0));
    if (look == 10) rig.sensors[4].coupling = 0;
    for (int time = 0; time < 400; ++time) rig.push(detector);
    must(detector.solve());
  }
  CHECK(detector.channel(4).health == Health::floating);
}

TEST_CASE("channels that are switched off keep their groups, whatever they read") {
  for (std::uint32_t seed = 1; seed <= 48; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Rig rig(Rig::draw_traits(36, seed), seed);
    OwnedDetector detector(rig.config(500));
    rig.follow(detector, 3000);
    const Labels groups = detector.groups();
    REQUIRE(detector.misplaced(rig.truth()) == 0);
    const auto nothing_changes = [&] {
      REQUIRE(detector.groups() == groups);
      REQUIRE(detector.result().faulty + detector.result().moved == 0);
      REQUIRE(detector.result().verdict != Verdict::none);
      REQUIRE(detector.result().groups == rig.traits.groups);
    };
    // A few at random, a whole group, all but one of each group, or all.
    const std::uint32_t pattern = seed % 4;
    const bool masked = !rig.has_bits() && random.below(2) != 0;
    for (std::uint32_t index = 0; index < 36; ++index) {
      Rig::Sensor& sensor = rig.sensors[index];
      const bool off[] = {random.below(3) == 0, sensor.group == 0, index >= rig.traits.groups, true};
      if (!off[pattern]) continue;
      must(detector.switch_off(index));
      CHECK(detector.channel(index).off);
      sensor.stuck = true;
      sensor.missing = masked;
      sensor.last = rig.has_bits() ? -1 : sensor.level - 5 * sensor.scale;
    }
    rig.follow(detector, 300 + random.below(10000), nothing_changes);
    must(detector.solve());
    nothing_changes();
    for (std::uint32_t index = 0; index < 36; ++index) {
      must(detector.switch_on(index));
      rig.sensors[index].stuck = rig.sensors[index].missing = false;
    }
    rig.follow(detector, 7000, nothing_changes);
    // Every channel takes part again, and so can move.
    rig.sensors[35].group = (rig.sensors[35].group + 1) % rig.traits.groups;
    rig.follow(detector, 2500);
    CHECK(detector.channel(35).group == detector.channel(rig.sensors[35].group).group);
  }
}

TEST_CASE("a snapshot carries faults, switches and all that they rest on") {
  for (std::uint32_t seed = 1; seed <= 12; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Rig rig(Rig::draw_traits(16, seed), seed);
    OwnedDetector running(rig.config(400));
    const auto run = [](Rig& source, Detector& detector, std::uint32_t looks) {
      for (; looks != 0; --looks) {
        for (int time = 0; time < 120; ++time) source.push(detector);
        must(detector.solve());
      }
    };
    run(rig, running, 12);
    must(running.switch_off(2));
    rig.sensors[0].stuck = rig.sensors[2].stuck = true;
    run(rig, running, 10);
    rig.sensors[1].coupling = 0;
    run(rig, running, random.below(4));

    const Bytes saved = snapshot_of(running);
    CHECK(saved.size() == snapshot_bytes(running.config()));
    CHECK(saved.size() <=
          BITFLOCK_HEALTH_SNAPSHOT_BYTES(16) +
              (rig.has_bits() ? BITFLOCK_COUNTS_SNAPSHOT_BYTES(16) : BITFLOCK_MOMENTS_SNAPSHOT_BYTES(16, 0)));
    OwnedDetector resumed(running.config());
    must(load_snapshot(resumed, reader_of(saved)));
    CHECK(report_of(resumed) == report_of(running));
    CHECK(snapshot_of(resumed) == saved);
    Rig twin = rig;
    run(rig, running, 10);
    run(twin, resumed, 10);
    CHECK(report_of(resumed) == report_of(running));
    CHECK((resumed.channel(0).health == Health::stuck && resumed.channel(2).off));

    Config other = running.config();
    other.input = Input::real;
    OwnedDetector heir(other);
    must(copy_tracking(running, heir));
    CHECK((heir.result().faulty == running.result().faulty && heir.channel(2).off));
    other = running.config();
    other.health = false;
    OwnedDetector plain(other);
    must(load_snapshot(plain, reader_of(saved)));
    CHECK(plain.result().faulty == 0);
  }
}

TEST_CASE("the calls for health refuse what they cannot do") {
  CHECK(Detector().switch_off(0) == Status::not_initialised);
  OwnedDetector plain(Config{8});
  CHECK(plain.switch_off(0) == Status::bad_config);
  CHECK(plain.clear_health(0) == Status::bad_config);
  Config config{8};
  config.health = true;
  OwnedDetector watched(config);
  CHECK(watched.switch_on(8) == Status::bad_index);
  config.input = Input::graph;
  CHECK(check(config) == Status::bad_config);
}

}  // namespace
}  // namespace bitflock::test
