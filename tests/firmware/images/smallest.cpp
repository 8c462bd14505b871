// A 64-channel detector, verdict included, in the micro:bit's 16 KB. The linker script sees to room for the stack.

#include "planted.hpp"

namespace {

using namespace bitflock;

constexpr Config kConfig = [] {
  Config config{64};
  config.batch = 32;
  return config;
}();
Storage<kConfig> storage;

}  // namespace

int main() {
  Detector detector;
  test::require(detector.init(storage));
  Random random;
  for (int time = 0; time < 1024; ++time) {
    std::uint8_t sample[sample_bytes(kConfig.channels)];
    test::draw_two_coins(random, kConfig.channels, sample, 1);
    test::require(detector.push(sample));
  }
  test::require(detector.solve());
  test::require_two_coins(detector);
  test::require(detector.result().verdict == Verdict::settled, "settled");
  return 0;
}
