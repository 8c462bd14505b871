#pragma once

#include <cstdint>

#include "bitflock/detector.hpp"
#include "bitflock/random.hpp"
#include "semihosting.hpp"
#include "support/two_coins.hpp"

namespace bitflock::test {

inline void require(bool condition, const char* what) {
  if (condition) return;
  board::print("failed: ", what, "\n");
  board::exit(1);
}

inline void require(Status status) { require(status == Status::ok, describe(status)); }

inline void require_two_coins(const Detector& detector) {
  require(detector.result().verdict != Verdict::none, "a verdict");
  for (std::uint32_t channel = 0; channel < detector.config().channels; ++channel) {
    require(detector.channel(channel).group == (detector.channel(0).group ^ channel % 2), "the planted groups");
  }
}

// A detector, and a stream of two coins for it.
class Planted {
 public:
  static constexpr std::uint32_t kSamples = 1024;
  static constexpr std::uint32_t kMaxChannels = 256;

  void start(const Config& config) {
    require(detector.init(config, buffer_, sizeof buffer_));
    random_ = Random();
    draw();
  }

  // Replaces `samples` with the next kSamples.
  void draw() { draw_two_coins(random_, detector.config().channels, samples, kSamples); }

  Detector detector;
  std::uint8_t samples[kSamples * sample_bytes(kMaxChannels)] = {};

 private:
  alignas(kBufferAlignment) unsigned char buffer_[512 << 10] = {};
  Random random_;
};

}  // namespace bitflock::test
