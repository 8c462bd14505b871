// The least that a program does with a Detector, so that its image shows what each configuration links.

#include "bitflock/detector.hpp"

namespace {

constexpr bitflock::Config kConfig{32, 2, bitflock::Input::INPUT, bitflock::Method::METHOD};
bitflock::Storage<kConfig> storage;
std::uint8_t sample[bitflock::sample_bytes(kConfig.channels)];

}  // namespace

int main() {
  bitflock::Detector detector;
  if (detector.init(storage) != bitflock::Status::ok || detector.push(sample) != bitflock::Status::ok) return 1;
  while (detector.step(1000) == bitflock::Status::in_progress) continue;
  return detector.channel(0).group + static_cast<int>(detector.result().verdict);
}
