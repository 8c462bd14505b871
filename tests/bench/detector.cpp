// Whole solves through the Detector, verdict included, and its two costliest settings.

#include <algorithm>

#include "bench.hpp"
#include "support/planted_streams.hpp"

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

[[maybe_unused]] const bool registered = [] {
  for (const std::uint32_t channels : {64U, 256U, 1024U}) {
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
