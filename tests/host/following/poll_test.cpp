#include <doctest/doctest.h>

#include "bitflock/matrix.hpp"
#include "bitflock/queue.hpp"
#include "support/rig.hpp"

namespace bitflock::test {
namespace {

constexpr std::uint32_t kHalfLife = 1000;

Config plain_config(const Rig& rig, std::uint16_t pace, std::uint32_t half_life = kHalfLife) {
  Config config = rig.config(half_life);
  config.health = false;
  config.pace = pace;
  return config;
}

// The slices of work that following some samples takes.
std::uint32_t count_slices(Rig& rig, Detector& detector, std::uint32_t samples) {
  std::uint32_t slices = 0;
  for (; samples != 0; --samples) {
    rig.push(detector);
    while (detector.poll(1000) != Status::idle) ++slices;
  }
  return slices;
}

TEST_CASE("poll() is idle until samples are due, and says how many") {
  CHECK(Detector().poll(1) == Status::not_initialised);
  for (std::uint32_t seed = 1; seed <= 12; ++seed) {
    Random random(seed);
    Rig rig(Rig::draw_traits(16, seed), seed);
    OwnedDetector detector(plain_config(rig, static_cast<std::uint16_t>(random.below(2) * random.below(400)),
                                        random.below(2) * random.below(3000)));
    while (rig.time < 5000) {
      const std::uint64_t wait = detector.samples_until_due();
      REQUIRE(wait != 0);
      for (std::uint64_t sample = 0; sample < wait; ++sample) {
        REQUIRE(detector.poll(Budget::kUnlimited) == Status::idle);
        rig.push(detector);
      }
      Status status = Status::in_progress;
      while (status == Status::in_progress) status = detector.poll(random.below(20000));
      REQUIRE(status == Status::ok);
      REQUIRE(detector.result().samples == rig.time);
    }
  }
}

TEST_CASE("the budget of poll() changes no result") {
  for (std::uint32_t seed = 1; seed <= 8; ++seed) {
    Rig rig(Rig::draw_traits(32, seed), seed), twin = rig;
    OwnedDetector whole(rig.config(400)), sliced(rig.config(400));
    while (rig.time < 4000) {
      if (rig.time == 1500) rig.sensors[0].group = twin.sensors[0].group = 1;
      if (rig.time == 2500) rig.sensors[1].coupling = twin.sensors[1].coupling = 0;
      rig.follow(whole, 100);
      count_slices(twin, sliced, 100);
      REQUIRE(whole.result().doubt == sliced.result().doubt);
      for (std::uint32_t index = 0; index < 32; ++index) {
        const ChannelResult one = whole.channel(index), other = sliced.channel(index);
        REQUIRE((one.group == other.group && one.margin == other.margin && one.strength == other.strength &&
                 one.health == other.health));
      }
    }
  }
}

TEST_CASE("following a steady stream, or noise, takes a small part of solving at each look") {
  for (const float loudness : {1.0F, 0.0F}) {
    Rig rig({64}, 3);
    rig.loudness = loudness;
    OwnedDetector detector(plain_config(rig, 256));
    count_slices(rig, detector, 3000);
    const std::uint32_t following = count_slices(rig, detector, 40 * 512);
    CHECK(detector.result().verdict == (loudness != 0 ? Verdict::settled : Verdict::none));
    std::uint32_t solving = 0;
    while (detector.step(1000) == Status::in_progress) ++solving;
    CHECK(4 * following < 40 * solving);
  }
}

TEST_CASE("moves are reported once and soon, and the stream settles again") {
  for (std::uint32_t seed = 1; seed <= 40; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Rig::Traits traits = Rig::draw_traits(seed % 3 == 0 ? 16 : 64, seed);
    // Precise sensors under a dominant common signal differ by little.
    if (seed % 4 == 0) traits.strength = 0.94F, traits.common = 0.85F, traits.reading = Rig::Reading::numbers;
    Rig rig(traits, seed);
    Config config = plain_config(rig, seed % 2 != 0 ? 256 : 0);
    config.auto_groups = seed % 5 == 0;
    config.groups += config.auto_groups ? 2 : 0;
    config.copy = seed % 7 == 0;
    OwnedDetector detector(config);
    rig.follow(detector, 3000 + random.below(4000));
    const std::uint32_t movers = 1 + random.below(traits.channels / 16), start = rig.time;
    for (std::uint32_t mover = 0; mover < movers; ++mover) rig.sensors[mover * traits.groups].group = 1;
    std::uint32_t moves = 0, last_move = 0;
    rig.follow(detector, 6 * kHalfLife, [&] {
      moves += detector.result().moved;
      if (detector.result().moved != 0) last_move = rig.time;
      // After one half-life the totals favour the new group, so the old answer must no longer be vouched for.
      if (detector.result().verdict == Verdict::settled && rig.time > start + kHalfLife)
        CHECK(detector.misplaced(rig.truth()) == 0);
    });
    CHECK(moves == movers);
    CHECK(last_move - start < 2 * kHalfLife);
    CHECK(detector.misplaced(rig.truth()) == 0);
  }
}

TEST_CASE("checks notice every kind of change to the groups") {
  enum class Change : std::uint8_t { vanish, appear, merge, split, shuffle, wake, kinds };
  for (std::uint32_t seed = 0; seed < 6 * static_cast<std::uint32_t>(Change::kinds); ++seed) {
    CAPTURE(seed);
    const auto change = static_cast<Change>(seed % static_cast<std::uint32_t>(Change::kinds));
    Rig rig({48, 3, seed % 4 < 2 ? Rig::Reading::bits : Rig::Reading::numbers, 0.75F}, seed);
    Config config = plain_config(rig, 2048 / 8);  // Routine solves then come 8 half-lives apart.
    config.auto_groups = true;
    config.groups = 6;
    OwnedDetector detector(config);
    rig.loudness = change == Change::appear ? 0 : 1;
    rig.sensors[0].stuck = change == Change::wake;
    rig.follow(detector, 2500);
    rig.loudness = change == Change::vanish ? 0 : 1;
    rig.sensors[0].stuck = false;
    for (std::uint32_t index = 0; index < 48; ++index) {
      std::uint32_t& group = rig.sensors[index].group;
      if (change == Change::merge && group == 2) group = 1;
      if (change == Change::split && group == 2 && index < 24) group = 3;
      if (change == Change::shuffle) group = index / 16;
    }
    const std::uint32_t start = rig.time;
    rig.follow(detector, 10 * kHalfLife, [&] {
      if (rig.time < start + 2 * kHalfLife || detector.result().verdict != Verdict::settled) return;
      // What has ended lingers in the totals, for a solve too.
      if (change != Change::vanish && change != Change::merge) CHECK(detector.misplaced(rig.truth()) == 0);
      CHECK(detector.channel(0).reason != Reason::constant);
    });
    CHECK((detector.result().verdict == Verdict::none) == (change == Change::vanish));
    if (change != Change::vanish) CHECK(detector.misplaced(rig.truth()) == 0);
  }
}

TEST_CASE("a core that is slow beside its stream drops nothing, and no call does a whole solve") {
  for (std::uint32_t seed = 1; seed <= 6; ++seed) {
    CAPTURE(seed);
    Rig rig({64}, seed);
    Config config = plain_config(rig, 256);
    config.batch = 512;
    OwnedDetector detector(config);
    std::vector<std::uint8_t> ring(SampleQueue::bytes_needed(64, 256));
    SampleQueue queue;
    must(queue.init(64, ring.data(), ring.size()));
    // A solve then lasts for thousands of samples.
    std::uint32_t longest_solve = 0;
    for (std::uint32_t began = 0; rig.time < 8000;) {
      if (seed % 2 == 0) {
        rig.push(detector);
      } else {
        rig.draw();
        queue.push(rig.bits.data());
        must(detector.drain(queue));
      }
      const Status status = detector.poll(700);
      REQUIRE((status == Status::ok || status == Status::in_progress || status == Status::idle));
      longest_solve = std::max(longest_solve, rig.time - began);
      if (status != Status::in_progress) began = rig.time;
    }
    CHECK(longest_solve > 2 * config.batch);
    CHECK(queue.dropped() == 0);
    CHECK(detector.result().verdict == Verdict::settled);
    CHECK(detector.misplaced(rig.truth()) == 0);
  }
}

TEST_CASE("solve(), step() and clear() may come between any two polls") {
  for (std::uint32_t seed = 1; seed <= 10; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Rig rig({24}, seed);
    OwnedDetector detector(rig.config(300));
    for (int turn = 0; turn < 6000; ++turn) {
      rig.push(detector);
      static_cast<void>(detector.poll(random.below(3000)));
      const std::uint32_t choice = random.below(400);
      if (choice == 0 && turn < 3000) detector.counts()->clear(), rig.push(detector);
      Status status = choice == 1 ? detector.solve() : choice == 2 ? Status::in_progress : Status::idle;
      while (status == Status::in_progress) status = detector.step(5000);
      if (choice == 1) CHECK(detector.result().samples == detector.counts()->samples());
      CHECK(detector.result().faulty == 0);
    }
    CHECK(detector.misplaced(rig.truth()) == 0);
    CHECK(detector.result().samples + 600 > detector.counts()->samples());
  }
}

TEST_CASE("poll() solves a graph once") {
  std::vector<float> links(12 * 12);
  for (std::uint32_t entry = 0; entry < links.size(); ++entry) links[entry] = entry / 72 == entry % 12 / 6 ? 1 : 0;
  const DenseMatrix graph(links.data(), 12);
  OwnedDetector detector({12, 2, Input::graph});
  CHECK(detector.poll(1) == Status::idle);
  must(detector.set_graph(graph));
  CHECK(detector.poll(Budget::kUnlimited) == Status::ok);
  CHECK(detector.channel(0).group != detector.channel(11).group);
  CHECK(detector.poll(Budget::kUnlimited) == Status::idle);
}

}  // namespace
}  // namespace bitflock::test
