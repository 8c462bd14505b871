#include "bitflock/eigensolver.hpp"
#include "bitflock/matrix.hpp"
#include "bitflock/sdp.hpp"
#include "c_api/handles.hpp"
#include "support/strict_float.hpp"

using namespace bitflock;
using namespace bitflock::c_api;

struct bitflock_eigen : EigenSolver {};
struct bitflock_sdp : SdpSolver {};

namespace {

static_assert(std::is_same_v<bitflock_precise, Precise>);

template <class Matrix, class... Arrays>
bitflock_status init_matrix(bitflock_matrix* handle, bitflock_fault* c_fault, Arrays... arrays) {
  Matrix matrix;
  Fault fault;
  const Status status = matrix.init(arrays..., &fault);
  if (status == Status::ok) {
    place(handle, matrix);
  } else if (c_fault != nullptr) {
    *c_fault = to_c(fault);
  }
  return to_c(status);
}

// Lays out the solver and then its workspace in the buffer, and lets `begin` start it.
template <class Solver, class Begin>
bitflock_status start(Solver** handle, void* buffer, std::size_t bytes, std::uint32_t size, std::uint32_t width,
                      Begin begin) {
  Arena counting;
  counting.take<Solver>(1);
  Solver::carve(counting, size, width);
  Status status = check_buffer(buffer, bytes, counting.used());
  if (status != Status::ok) return to_c(status);
  Arena arena(buffer);
  auto* solver = new (arena.take<Solver>(1)) Solver;
  status = begin(*solver, Solver::carve(arena, size, width));
  if (status == Status::ok) *handle = solver;
  return to_c(status);
}

template <class Solver>
bitflock_status step(Solver& solver, std::uint32_t units) {
  Budget budget(units);
  solver.run(budget);
  return to_c(solver.status());
}

}  // namespace

bitflock_status bitflock_dense_matrix(bitflock_matrix* matrix, const float* values, uint32_t size,
                                      bitflock_fault* fault) {
  return init_matrix<DenseMatrix>(matrix, fault, values, size);
}

bitflock_status bitflock_sparse_matrix(bitflock_matrix* matrix, const uint32_t* offsets, const uint32_t* columns,
                                       const float* values, uint32_t size, bitflock_fault* fault) {
  return init_matrix<SparseMatrix>(matrix, fault, offsets, columns, values, size);
}

bitflock_eigen_settings bitflock_default_eigen_settings() {
  constexpr EigenSettings kDefaults;
  return {kDefaults.tolerance, kDefaults.max_iterations, kDefaults.patience, kDefaults.seed, kDefaults.warm};
}

bitflock_status bitflock_eigen_start(bitflock_eigen** solver, const bitflock_matrix* matrix, float* vectors,
                                     uint32_t count, const bitflock_eigen_settings* settings, void* buffer,
                                     size_t bytes) {
  EigenSettings chosen;
  if (settings != nullptr) {
    chosen.tolerance = settings->tolerance;
    chosen.max_iterations = settings->max_iterations;
    chosen.patience = settings->patience;
    chosen.seed = settings->seed;
    chosen.warm = settings->warm;
  }
  const Operator& product = inside<Operator>(matrix);
  return start(solver, buffer, bytes, product.size(), count, [&](EigenSolver& placed, const auto& workspace) {
    return placed.start(product, {vectors, count, product.size()}, workspace, chosen);
  });
}

bitflock_status bitflock_eigen_step(bitflock_eigen* solver, uint32_t budget) { return step(*solver, budget); }

float bitflock_eigen_value(const bitflock_eigen* solver, uint32_t index) { return solver->value(index); }

bitflock_sdp_settings bitflock_default_sdp_settings() {
  constexpr SdpSettings kDefaults;
  return {kDefaults.balanced, kDefaults.tolerance, kDefaults.max_sweeps, kDefaults.seed};
}

bitflock_status bitflock_sdp_start(bitflock_sdp** solver, const bitflock_matrix* matrix, uint32_t rank,
                                   const bitflock_sdp_settings* settings, void* buffer, size_t bytes) {
  SdpSettings chosen;
  if (settings != nullptr) {
    chosen.balanced = settings->balanced;
    chosen.tolerance = settings->tolerance;
    chosen.max_sweeps = settings->max_sweeps;
    chosen.seed = settings->seed;
  }
  const Operator& objective = inside<Operator>(matrix);
  return start(solver, buffer, bytes, objective.size(), rank,
               [&](SdpSolver& placed, const auto& workspace) { return placed.start(objective, workspace, chosen); });
}

bitflock_status bitflock_sdp_step(bitflock_sdp* solver, uint32_t budget) { return step(*solver, budget); }

bitflock_sdp_result bitflock_sdp_get_result(const bitflock_sdp* solver) {
  return {solver->objective(), solver->upper_bound(), solver->has_bound(), solver->certified(),
          solver->rank(),      solver->sweeps(),      solver->scores(),    solver->groups()};
}
