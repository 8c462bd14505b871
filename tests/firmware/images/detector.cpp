// The least that a program does with a Detector, so that its image shows what each configuration links.

#include "bitflock/detector.hpp"

#include <type_traits>

namespace {

constexpr bitflock::Config kConfig = [] {
  bitflock::Config config{32, 2, bitflock::Input::INPUT, bitflock::Method::METHOD};
  config.frames = FRAMES;
  return config;
}();
bitflock::Storage<kConfig> storage;
std::conditional_t<kConfig.frames, std::int16_t, std::uint8_t> sample[kConfig.channels];

}  // namespace

int main() {
  bitflock::Detector detector;
  if (detector.init(storage) != bitflock::Status::ok || detector.push(sample) != bitflock::Status::ok) return 1;
  while (detector.step(1000) == bitflock::Status::in_progress) continue;
  return detector.channel(0).group + static_cast<int>(detector.result().verdict);
}
