#pragma once

#include <vector>

// max <C, V> over diag(V) = 1, V positive semidefinite, by three interior-point solvers, each to a relative gap of 1e-4
// and without printing. They return the optimum.

namespace bitflock::bench {

struct Entry {
  int row, column;  // From 0, with row >= column, in order of rows.
  double value;
};

struct Triangle {
  int size = 0;
  std::vector<Entry> entries;
};

double solve_with_dsdp(const Triangle& matrix);
double solve_with_csdp(const Triangle& matrix);
double solve_with_sdpa(const Triangle& matrix);

}  // namespace bitflock::bench
