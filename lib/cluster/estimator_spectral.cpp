#include <new>

#include "bitflock/estimator.hpp"
#include "support/resumable.hpp"
#include "support/strict_float.hpp"

namespace bitflock {

// With g the degrees less their mean d, P A P = A - (g 1' + 1 g' + d J) / p, and its trace is -d.
std::uint32_t detail::CentredProduct::multiply(const float* x, float* y, std::uint32_t cursor, Budget& budget) const {
  cursor = problem_->multiply(x, y, cursor, budget);
  if (cursor != 0) return cursor;
  const float* const degrees = problem_->degrees;
  const auto count = static_cast<Precise>(size_);
  Precise sum_x = 0;
  Precise sum_y = 0;
  for (std::uint32_t i = 0; i < size_; ++i) {
    sum_x += static_cast<Precise>(x[i]);
    sum_y += static_cast<Precise>(y[i]);
  }
  const auto mean_x = static_cast<float>(sum_x / count);
  const auto mean_degree = static_cast<float>(problem_->mean_degree);
  const float shift = static_cast<float>(sum_y / count) + mean_x * mean_degree / static_cast<float>(size_ - 1);
  for (std::uint32_t i = 0; i < size_; ++i) y[i] -= mean_x * (degrees[i] - mean_degree) + shift;
  budget.spend(16 * size_);
  return 0;
}

void Estimator::start_eigensolver() {
  const detail::SpectralWorkspace& spectral = workspace_.spectral;
  EigenSettings settings;
  settings.seed = seed_;
  if (refine_) settings.tolerance = 1e-2F;  // The swaps settle the channels that are near the border.
  const auto* const matrix = new (spectral.matrix) detail::CentredProduct(problem_);
  auto* const solver = new (spectral.solver) EigenSolver;
  static_cast<void>(solver->start(*matrix, {workspace_.scores, 1, problem_.channels}, spectral.memory, settings));
}

bool Estimator::run_spectral(Estimator& estimator, Budget& budget) {
  // An eigenvector's sign is arbitrary, and a small dense group shows sooner in the degrees.
  const std::uint32_t candidates = estimator.problem_.is_bisection()                                ? 1
                                   : estimator.model_ == Model::dense_subgraph && estimator.refine_ ? 3
                                                                                                    : 2;
  BITFLOCK_BEGIN(estimator.method_resume_);
  estimator.start_eigensolver();
  BITFLOCK_AWAIT(estimator.workspace_.spectral.solver->run(budget));
  BITFLOCK_PAUSE();
  BITFLOCK_AWAIT(estimator.make_split(candidates, budget));
  BITFLOCK_END;
}

}  // namespace bitflock
