// A detector that is saved and loaded goes on as one that never stopped.

#include <memory>

#include "c_api/handles.hpp"
#include "support/flash_model.hpp"
#include "support/forged.hpp"
#include "support/history.hpp"

namespace bitflock::test {
namespace {

#if defined(__arm__) || defined(__aarch64__)
constexpr std::uint32_t kTrials = 12;  // Under emulation.
#else
constexpr std::uint32_t kTrials = 600;
#endif

enum class Route : std::uint8_t { detector, accumulator, flash, accumulator_flash, c, c_flash, routes };

template <class Call>
Status with_accumulator(Detector& detector, Call call) {
  return detector.counts() != nullptr ? call(*detector.counts()) : call(*detector.moments());
}

// A C handle holds a Detector, which is itself a handle to the buffer.
template <class Medium, class Call>
Status call_c(Detector& detector, const Medium& medium, Call for_counts, Call for_moments) {
  bitflock_detector handle;
  c_api::place(&handle, detector);
  return static_cast<Status>((detector.counts() != nullptr ? for_counts : for_moments)(&handle, &medium));
}

void carry(Route route, Detector& from, Detector& to) {
  const auto size = static_cast<std::size_t>(snapshot_bytes(from.config()));
  FlashModel flash({route == Route::flash ? 256U : 0U}, size);
  Bytes bytes;
  const SnapshotWriter writer = writer_to(bytes);
  if (route == Route::detector) {
    REQUIRE(save_snapshot(from, writer) == Status::ok);
    REQUIRE(bytes.size() == size);
    REQUIRE(load_snapshot(to, reader_of(bytes)) == Status::ok);
  } else if (route == Route::accumulator) {
    REQUIRE(with_accumulator(from, [&](auto& totals) { return save_snapshot(totals, writer); }) == Status::ok);
    REQUIRE(with_accumulator(to, [&](auto& totals) { return load_snapshot(totals, reader_of(bytes)); }) == Status::ok);
  } else if (route == Route::flash) {
    REQUIRE(save_to_flash(from, flash.slots()) == Status::ok);
    REQUIRE(load_from_flash(to, flash.slots()) == Status::ok);
  } else if (route == Route::accumulator_flash) {
    REQUIRE(with_accumulator(from, [&](auto& totals) { return save_to_flash(totals, flash.slots()); }) == Status::ok);
    REQUIRE(with_accumulator(to, [&](auto& totals) { return load_from_flash(totals, flash.slots()); }) == Status::ok);
  } else if (route == Route::c) {
    REQUIRE(call_c(from, bitflock_writer{writer.write, writer.context}, bitflock_save_counts, bitflock_save_moments) ==
            Status::ok);
    const SnapshotReader reader = reader_of(bytes);
    REQUIRE(call_c(to, bitflock_reader{reader.read, reader.context, reader.bytes}, bitflock_load_counts,
                   bitflock_load_moments) == Status::ok);
  } else {
    const auto slots = flash.slots<bitflock_flash>();
    REQUIRE(call_c(from, slots, bitflock_save_counts_to_flash, bitflock_save_moments_to_flash) == Status::ok);
    REQUIRE(call_c(to, slots, bitflock_load_counts_from_flash, bitflock_load_moments_from_flash) == Status::ok);
  }
}

struct Trial {
  explicit Trial(std::uint32_t seed) : random(seed, 1) {
    const bool real = chance(2);
    traits = {2 + random.below(2), chance(5) ? 50 : 5 + random.below(20),
              real && chance(2),   real && chance(2),
              chance(3),           chance(4)};
    config = {4 * traits.groups + random.below(6), traits.groups, real ? Input::real : Input::binary};
    config.half_life = chance(4) ? 0 : 40 + random.below(100);
    config.detrend = real && chance(3) ? 20 + random.below(100) : 0;
    config.keep_wild = chance(5);
    config.ignore_polarity = chance(3);
    config.refine = !chance(6);
    config.copy = chance(3);
    config.batch = 32 * random.below(3);
    config.method = chance(6) ? Method::sdp : Method::spectral;
    config.auto_groups = chance(3);
    if (config.auto_groups) config.groups += random.below(4);
    if (config.groups == 2 && !config.auto_groups && chance(3)) config.model = static_cast<Model>(1 + random.below(3));
  }

  bool chance(std::uint32_t one_in) { return random.below(one_in) == 0; }

  // A new detector, or one that is busy with another stream.
  std::unique_ptr<OwnedDetector> successor() {
    auto detector = std::make_unique<OwnedDetector>(config);
    if (chance(2)) return detector;
    History other(traits, random.next());
    follow(*detector, other, 50);
    other.feed(*detector, 1 + random.below(30));
    for (std::uint32_t steps = random.below(30); steps != 0; --steps) static_cast<void>(detector->step(2000));
    return detector;
  }

  Random random;
  History::Traits traits;
  Config config;
};

TEST_CASE("a detector that stops at random points gives the results, numbers and moves of one that never does") {
  std::uint32_t moves = 0, wild = 0, settled = 0;
  for (std::uint32_t seed = 0; seed < kTrials; ++seed) {
    CAPTURE(seed);
    Trial trial(seed);
    const auto route = static_cast<Route>(seed % static_cast<std::uint32_t>(Route::routes));
    OwnedDetector steady(trial.config);
    auto resumed = std::make_unique<OwnedDetector>(trial.config);
    History history(trial.traits, seed), same_history = history;
    const auto feed_both = [&](std::uint32_t samples) {
      history.feed(steady, samples);
      same_history.feed(*resumed, samples);
    };
    for (std::uint32_t round = 0; round < 12; ++round) {
      CAPTURE(round);
      if (trial.chance(2)) {
        feed_both(trial.chance(2) ? 0 : trial.random.below(60));
        // A save ends the batch. Counts do not depend on where batches end, but the rounding of moments does.
        Budget unlimited;
        if (steady.moments() != nullptr) steady.moments()->flush(unlimited);
        auto next = trial.successor();
        carry(route, *resumed, *next);
        resumed = std::move(next);
        CHECK(!resumed->solving());
        REQUIRE(report_of(*resumed) == report_of(steady));
      }
      feed_both(1 + trial.random.below(120));
      REQUIRE(steady.solve() == Status::ok);
      REQUIRE(resumed->solve() == Status::ok);
      REQUIRE(report_of(*resumed) == report_of(steady));
      moves += steady.result().moved;
      settled += steady.result().verdict == Verdict::settled ? 1U : 0U;
    }
    wild += steady.result().wild_values != 0 ? 1U : 0U;
    CHECK(snapshot_of(*resumed) == snapshot_of(steady));
  }
  // The trials had something to lose.
  CHECK(moves > kTrials / 4);
  CHECK(wild > kTrials / 20);
  CHECK(settled > kTrials / 2);
}

TEST_CASE("a save during a sliced solve holds the result before it") {
  for (const Input input : {Input::binary, Input::real}) {
    Veteran veteran(input);
    OwnedDetector loaded(Veteran::config(input));
    veteran.history.feed(veteran.detector, 20);
    REQUIRE(veteran.detector.step(100) == Status::in_progress);
    carry(Route::flash, veteran.detector, loaded);
    CHECK(loaded.result().samples == Veteran::kSamples);
    REQUIRE(veteran.detector.step(Budget::kUnlimited) == Status::ok);
    REQUIRE(loaded.solve() == Status::ok);
    CHECK(report_of(loaded) == report_of(veteran.detector));
  }
}

TEST_CASE("a refused load leaves the batch of moments, and a flush under way, to end as they would have") {
  Veteran steady(Input::real), disturbed(Input::real);
  // Its tracking is impossible, which a load finds only after it has been through all the totals.
  Bytes bytes = snapshot_of(steady.detector);
  const std::uint32_t totals_end = detail::essential_bytes(2, SnapshotKind::moments, {Veteran::kChannels}, 0) - 4;
  bytes = forged(bytes, totals_end + 8 + 4 * detail::outlier_words(Veteran::kChannels) + 8, ~0U);
  for (std::uint32_t steps = 0; steps < 12; ++steps) {
    for (Veteran* veteran : {&steady, &disturbed}) {
      veteran->history.feed(veteran->detector, 3);
      for (std::uint32_t step = 0; step < steps; ++step) static_cast<void>(veteran->detector.step(1));
    }
    CHECK(load_snapshot(disturbed.detector, reader_of(bytes)) == Status::snapshot_corrupt);
    CHECK(merge_snapshot(disturbed.detector, reader_of(bytes)) == Status::snapshot_corrupt);
    for (Veteran* veteran : {&steady, &disturbed}) follow(veteran->detector, veteran->history, 50);
    CHECK(snapshot_of(disturbed.detector) == snapshot_of(steady.detector));
  }
}

}  // namespace
}  // namespace bitflock::test
