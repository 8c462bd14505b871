#include "board.hpp"
#include "measure.hpp"
#include "semihosting.hpp"
#include "ticks.hpp"

namespace bitflock::test {
namespace {

// Under -icount shift=7 an instruction takes 128 ns, which is at least two ticks on every board.
constexpr std::uint64_t kNanosecondsPerInstruction = 128;
constexpr std::uint64_t kTicksPerMillionInstructions = board::kTicksPerSecond / 1000 * kNanosecondsPerInstruction;

std::uint64_t started = 0;
std::uint64_t overhead = 0;

[[gnu::constructor]] void calibrate() {
  board::start_ticks();
  overhead = count_instructions([] {});
}

}  // namespace

[[gnu::noinline]] void start_counting() { started = board::ticks(); }

[[gnu::noinline]] std::uint64_t stop_counting() {
  const std::uint64_t ticks = board::ticks() - started;
  const std::uint64_t total = (ticks * 1'000'000 + kTicksPerMillionInstructions / 2) / kTicksPerMillionInstructions;
  return total > overhead ? total - overhead : 0;
}

void report(const char* name, std::uint64_t instructions, std::uint32_t items) {
  board::print(name, " ", static_cast<std::uint32_t>((instructions + items / 2) / items), "\n");
}

}  // namespace bitflock::test
