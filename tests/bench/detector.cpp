// Whole solves through the Detector, verdict included, its two costliest settings, and following a stream.

#include <algorithm>

#include "bench.hpp"
#include "support/planted_streams.hpp"
#include "support/rig.hpp"

namespace bitflock::bench {
namespace {

constexpr std::uint32_t kSamples = 4000;

// Each iteration starts from a copy of the detector as it was before its first solve, unless `warm`.
void add_solve(const std::string& name, Config config, std::uint32_t true_groups, bool warm = false) {
  add("Detector solve", "p = " + std::to_string(config.channels) + ", " + name, "bitflock",
      [=](benchmark::State& state) {
        test::Memory memory(bytes_needed(config));
        Detector detector;
        test::must(detector.init(config, memory.data(), memory.size()));
        test::SensorStream stream(std::vector<std::uint32_t>(true_groups, config.channels / true_groups),
                                  true_groups > 1 ? 0.25F : 0, 1);
        stream.feed(detector, kSamples);
        const std::vector<unsigned char> before(memory.data(), memory.data() + memory.size());
        while (state.KeepRunning()) {
          if (!warm) {
            state.PauseTiming();
            std::copy(before.begin(), before.end(), memory.data());
            state.ResumeTiming();
          }
          test::must(detector.solve());
        }
        if ((detector.result().verdict == Verdict::settled) != (true_groups > 1)) state.SkipWithError("wrong verdict");
      });
}

// The whole job for a half-life of samples, pushed one at a time: by poll(), or by a solve whenever that would look.
void add_following(std::uint32_t channels, bool health, bool polls) {
  constexpr std::uint32_t kHalfLife = 1000, kRecorded = 64 * kHalfLife;
  const std::string name = "p = " + std::to_string(channels) + (polls ? ", poll" : ", solves");
  add("Following 1,000 samples", name + (health ? ", health" : ""), "bitflock", [=](benchmark::State& state) {
    test::Rig rig({channels}, 1);
    std::vector<std::uint8_t> samples;
    while (rig.time < kRecorded) rig.draw(), samples.insert(samples.end(), rig.bits.begin(), rig.bits.end());
    Config config = rig.config(kHalfLife);
    config.health = health;
    test::OwnedDetector detector(config);
    std::size_t time = 0;
    const auto follow = [&] {
      for (const std::size_t end = time + kHalfLife; time < end; ++time) {
        test::must(detector.push(&samples[time % kRecorded * sample_bytes(channels)]));
        if (!polls && time % (3 * kHalfLife / 10) == 0) test::must(detector.solve());
        while (polls && detector.poll(Budget::kUnlimited) == Status::in_progress) continue;
      }
    };
    while (time < 4 * kHalfLife) follow();  // A young stream is looked at more often.
    while (state.KeepRunning()) follow();
    if (detector.result().verdict != Verdict::settled) state.SkipWithError("wrong verdict");
  });
}

[[maybe_unused]] const bool registered = [] {
  for (const std::uint32_t channels : {64U, 256U, 1024U}) {
    add_following(channels, false, false);
    add_following(channels, false, true);
    add_following(channels, true, true);
    Config config{channels};
    add_solve("two groups, in place", config, 2);
    config.copy = true;
    add_solve("two groups", config, 2);
    add_solve("two groups, again", config, 2, true);
    add_solve("noise", config, 1);
    config.method = Method::sdp;
    add_solve("two groups by SDP", config, 2);
    config.method = Method::spectral;
    config.groups = kMaxGroups;
    if (channels < 256) continue;
    add_solve("32 groups", config, kMaxGroups);
    config.auto_groups = true;
    add_solve("32 groups, number not given", config, kMaxGroups);
  }
  return true;
}();

}  // namespace
}  // namespace bitflock::bench
