// Without arguments, a self-test. Given the path of a CSV file on the host, finds the groups in that.

#include "board.hpp"
#include "demo.hpp"
#include "semihosting.hpp"

int main() {
  if constexpr (board::kRamBytes >= demo::kTableRamBytes) {
    static char line[4096];
    const char* path = board::arguments(line, sizeof line);
    if (path == nullptr) return demo::fail("the command line is too long");
    if (*path != '\0') return demo::detect_in_table(path);
  }
  return demo::self_test();
}
