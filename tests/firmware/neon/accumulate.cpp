// Instructions a sample with the NEON kernel and with the plain one.

#include "bitflock/counts.hpp"
#include "bitflock/random.hpp"
#include "kernels/count_kernel.hpp"
#include "measure.hpp"

namespace {

using namespace bitflock;

constexpr std::uint32_t kChannels = 64, kBatch = 256;

alignas(kBufferAlignment) unsigned char memory[16 * 1024];
std::uint8_t samples[kBatch * kChannels / 8];

// Returns one of the counts, or 0 after a refusal.
std::uint32_t measure_kernel(const char* name, const kernels::CountKernel& kernel) {
  const StreamSettings settings = {kChannels, 0, 0, kBatch};
  Arena arena(memory);
  CountAccumulator counts;
  Status status = counts.init(settings, CountAccumulator::carve(arena, settings), &kernel);
  const auto push = [&] {
    if (status == Status::ok) status = counts.push_bits(samples, kBatch);
  };
  push();
  push();
  test::measure(name, kBatch, push);
  return status == Status::ok ? counts.differences(kChannels - 1, 0) : 0;
}

}  // namespace

int main() {
  Random random;
  for (std::uint8_t& byte : samples) byte = static_cast<std::uint8_t>(random.next());
  const std::uint32_t plain = measure_kernel("accumulate_p64_plain", kernels::kPlainCounts);
  return plain != 0 && measure_kernel("accumulate_p64_neon", kernels::kNeonCounts) == plain ? 0 : 1;
}
