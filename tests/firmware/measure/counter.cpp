// Checks the counter itself against loops of known length, the longer of which outlasts several SysTick periods.

#include "measure.hpp"

namespace {

bool counts_loop(std::uint32_t rounds) {
  const std::uint64_t counted = bitflock::test::count_instructions([rounds] {
    std::uint32_t left = rounds;
    asm volatile(".syntax unified\n 1: subs %0, #1\n bne 1b" : "+l"(left) : : "cc");
  });
  const std::uint64_t expected = 2 * std::uint64_t{rounds};
  return counted + 2 >= expected && counted <= expected + 6 + expected / 100'000;
}

}  // namespace

int main() { return counts_loop(10) && counts_loop(1000) && counts_loop(10'000'000) ? 0 : 1; }
