#include <bitflock/detector.hpp>
#include <bitflock/random.hpp>

namespace {

constexpr bitflock::Config kConfig{8};
bitflock::Storage<kConfig> storage;

}  // namespace

int main() {
  bitflock::Detector detector;
  if (detector.init(storage) != bitflock::Status::ok) return 1;
  bitflock::Random random;
  for (int time = 0; time < 2000; ++time) {
    // Each half of the byte follows a coin, and a quarter of the bits are flipped.
    const std::uint32_t bits = random.next();
    const auto sample = static_cast<std::uint8_t>((bits & 0x11) * 0x0F ^ (bits >> 8 & bits >> 16));
    if (detector.push(&sample) != bitflock::Status::ok) return 2;
  }
  if (detector.solve() != bitflock::Status::ok) return 3;
  for (std::uint32_t channel = 0; channel < kConfig.channels; ++channel) {
    if ((detector.channel(channel).group == detector.channel(0).group) != (channel < 4)) return 4;
  }
  return 0;
}
