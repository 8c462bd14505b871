#pragma once

#include <cstdint>

// Instruction counts under QEMU. Each file in measure/ (Cortex-M) or neon/ (ARM Linux) is a program whose main() calls
// measure() and returns 0 if its results were right. tools/measure.py runs them and holds them to baselines/.
namespace bitflock::test {

void start_counting();
// Instructions since start_counting(), to within two. Always 0 on Linux, where the runner counts from QEMU's trace.
std::uint64_t stop_counting();

// Prints `name value`, the value being instructions / items, rounded.
void report(const char* name, std::uint64_t instructions, std::uint32_t items = 1);

// Keeps the compiler from dropping or moving the work that made `value`.
template <class T>
void keep(const T& value) {
  asm volatile("" : : "r"(&value) : "memory");
}

template <class Work>
std::uint64_t count_instructions(Work&& work) {
  keep(work);
  start_counting();
  work();
  return stop_counting();
}

// Runs `work` once and reports its instructions for each of `items`.
template <class Work>
void measure(const char* name, std::uint32_t items, Work&& work) {
  report(name, count_instructions(work), items);
}

}  // namespace bitflock::test
