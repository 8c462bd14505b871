#include "interior_point.hpp"

#include <csdp/declarations.h>
#include <dsdp/dsdp5.h>
#include <sdpa_call.h>

#include <cmath>
#include <cstdlib>

namespace {

constexpr double kGap = 1e-4;

// CSDP frees what it is given, and counts from 1.
template <class T>
T* from_one(int count) {
  return static_cast<T*>(std::calloc(static_cast<std::size_t>(count) + 1, sizeof(T)));
}

}  // namespace

// Stands in for CSDP's own, which can only read a file. Apart from the tolerances these are its defaults.
extern "C" void initparams(paramstruc* params, int* print_level) {
  *params = {kGap, kGap, kGap, 1e8, 1e8, 100, 0.9, 0.97, 1e-8, 1e-8, 1, 0, 0, 1, 0};
  *print_level = 0;
}

namespace bitflock::bench {

// DSDP minimises. A diagonally dominant dual start and these settings halve its time.
double solve_with_dsdp(const Triangle& matrix) {
  const auto size = static_cast<std::size_t>(matrix.size);
  std::vector<int> places, diagonal;
  std::vector<double> values, start(size, -1e-3);
  for (const Entry& entry : matrix.entries) {
    places.push_back(entry.row * (entry.row + 1) / 2 + entry.column);
    values.push_back(-entry.value);
    start[static_cast<std::size_t>(entry.row)] -= std::abs(entry.value);
    start[static_cast<std::size_t>(entry.column)] -= std::abs(entry.value);
  }
  for (int i = 0; i < matrix.size; ++i) diagonal.push_back(i * (i + 3) / 2);

  DSDP solver;
  SDPCone cone;
  DSDPCreate(matrix.size, &solver);
  DSDPCreateSDPCone(solver, 1, &cone);
  SDPConeSetBlockSize(cone, 0, matrix.size);
  const auto count = static_cast<int>(values.size());
  if (values.size() == size * (size + 1) / 2) {
    SDPConeSetADenseVecMat(cone, 0, 0, matrix.size, 1, values.data(), count);
  } else {
    SDPConeSetASparseVecMat(cone, 0, 0, matrix.size, 1, 0, places.data(), values.data(), count);
  }
  const double one = 1;
  for (std::size_t i = 0; i < size; ++i) {
    const int variable = static_cast<int>(i) + 1;
    DSDPSetDualObjective(solver, variable, 1);
    SDPConeSetASparseVecMat(cone, 0, variable, matrix.size, 1, 0, &diagonal[i], &one, 1);
    DSDPSetY0(solver, variable, start[i]);
  }
  DSDPSetR0(solver, 0);
  DSDPSetGapTolerance(solver, kGap);
  DSDPSetPotentialParameter(solver, 5);
  DSDPReuseMatrix(solver, 2);
  DSDPSetup(solver);
  DSDPSolve(solver);
  double objective = 0;
  DSDPGetDObjective(solver, &objective);
  DSDPDestroy(solver);
  return -objective;
}

double solve_with_csdp(const Triangle& matrix) {
  const int size = matrix.size;
  blockmatrix cost{1, from_one<blockrec>(1)};
  auto* values = from_one<double>(size * size);
  cost.blocks[1] = {{values}, MATRIX, size};
  for (const Entry& entry : matrix.entries) {
    values[entry.row * size + entry.column] = values[entry.column * size + entry.row] = entry.value;
  }
  auto* ones = from_one<double>(size);
  auto* constraints = from_one<constraintmatrix>(size);
  for (int i = 1; i <= size; ++i) {
    sparseblock* block = constraints[i].blocks = from_one<sparseblock>(0);
    *block = {nullptr, nullptr, from_one<double>(1), from_one<int>(1), from_one<int>(1), 1, 1, size, i, 1};
    ones[i] = block->entries[1] = 1;
    block->iindices[1] = block->jindices[1] = i;
  }
  blockmatrix primal, slack;
  double *dual = nullptr, primal_value = 0, dual_value = 0;
  initsoln(size, size, cost, ones, constraints, &primal, &dual, &slack);
  easy_sdp(size, size, cost, ones, constraints, 0, &primal, &dual, &slack, &primal_value, &dual_value);
  free_prob(size, size, cost, ones, constraints, primal, dual, slack);
  return dual_value;  // NOLINT(clang-analyzer-unix.Malloc): free_prob() took it all.
}

double solve_with_sdpa(const Triangle& matrix) {
  SDPA solver;
  solver.setParameterType(SDPA::PARAMETER_UNSTABLE_BUT_FAST);
  solver.setParameterEpsilonStar(kGap);
  solver.setParameterEpsilonDash(kGap);
  solver.setParameterUpperBound(1e12);
  solver.setParameterLowerBound(-1e12);
  solver.setDisplay(nullptr);
  solver.setNumThreads(1);
  solver.inputConstraintNumber(matrix.size);
  solver.inputBlockNumber(1);
  solver.inputBlockSize(1, matrix.size);
  solver.inputBlockType(1, SDPA::SDP);
  solver.initializeUpperTriangleSpace();
  for (const Entry& entry : matrix.entries) solver.inputElement(0, 1, entry.column + 1, entry.row + 1, entry.value);
  for (int i = 1; i <= matrix.size; ++i) {
    solver.inputCVec(i, 1);
    solver.inputElement(i, 1, i, i, 1);
  }
  solver.initializeUpperTriangle();
  solver.initializeSolve();
  solver.solve();
  return solver.getPrimalObj();
}

}  // namespace bitflock::bench
