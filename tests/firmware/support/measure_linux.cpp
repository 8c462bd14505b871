// QEMU's user mode has no counter, so tools/measure.py adds up its trace between these two functions.

#include <cstdio>

#include "measure.hpp"

namespace bitflock::test {

void start_counting() {}

std::uint64_t stop_counting() { return 0; }

void report(const char* name, std::uint64_t /*instructions*/, std::uint32_t items) {
  std::printf("%s /%u\n", name, items);
}

}  // namespace bitflock::test
