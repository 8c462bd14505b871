// Runs a doctest suite on a Cortex-M, with newlib's semihosted console. Options come from QEMU's -append.

#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstring>
#include <iostream>
#include <vector>

#include "semihosting.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier): newlib expects these from the start files, which the port replaces.
extern "C" {
void* __dso_handle = nullptr;
void _fini() {}
void initialise_monitor_handles();
}
// NOLINTEND(bugprone-reserved-identifier)

int main() {
  initialise_monitor_handles();
  char line[1024];
  std::vector<const char*> words = {"tests"};
  for (char* word = std::strtok(board::arguments(line, sizeof line), " "); word != nullptr;
       word = std::strtok(nullptr, " ")) {
    words.push_back(word);
  }
  const int status = doctest::Context(static_cast<int>(words.size()), words.data()).run();
  std::cout.flush();
  return status;
}
