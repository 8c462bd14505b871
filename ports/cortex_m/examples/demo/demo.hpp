#pragma once

#include <cstddef>

#include "semihosting.hpp"

// Each function returns the program's exit status.
namespace demo {

// Draws samples from a planted Ising blockmodel, prints the groups found, and succeeds only if they are the planted
// ones.
int self_test();

// Reads a table of binary samples from the host, and prints `name,group` for each channel. Needs kTableRamBytes.
int detect_in_table(const char* path);
inline constexpr std::size_t kTableRamBytes = 2 << 20;

template <class... Parts>
int fail(Parts... parts) {
  board::print("error: ", parts..., "\n");
  return 1;
}

}  // namespace demo
