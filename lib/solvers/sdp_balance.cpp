// What the SDP solver needs only under the balance constraint.

#include <algorithm>
#include <cmath>

#include "bitflock/sdp.hpp"
#include "kernels/vector.hpp"
#include "support/resumable.hpp"

namespace bitflock {
namespace {

// Unit vectors can cancel unless one weight outweighs all the others.
bool can_balance(const float* weights, std::uint32_t size) {
  if (weights == nullptr) return size > 1;
  const float half = 0.5F * kernels::sum_abs(weights, size);
  for (std::uint32_t i = 0; i < size; ++i) {
    if (std::fabs(weights[i]) > half) return false;
  }
  return half > 0 && std::isfinite(half);
}

}  // namespace

struct SdpSolver::Balancer {
  static bool prepare(SdpSolver& solver, Budget& budget) { return solver.prepare_weights(budget); }
  static bool renew(SdpSolver& solver, Budget& budget) { return solver.renew_border(budget); }
  static bool split(SdpSolver& solver, Budget& budget) { return solver.split_in_halves(budget); }
  static constexpr Balance kSteps{prepare, renew, split};
};

Status SdpSolver::start(const Operator& matrix, const Workspace& workspace, const SdpSettings& settings) {
  if (settings.balanced && matrix.size() != 0 && !can_balance(settings.weights, matrix.size()))
    return Status::bad_config;
  SdpSettings unbalanced = settings;
  unbalanced.balanced = false;
  const Status status = start_unbalanced(matrix, workspace, unbalanced);
  if (status != Status::ok || !settings.balanced) return status;
  settings_.balanced = true;
  balance_ = &Balancer::kSteps;
  balance_resume_ = 0;
  sweep_.overshoot = 0;
  sweep_.weights = slack_.weights = vector(kWeights);
  slack_.image = vector(kImage);
  return Status::ok;
}

bool SdpSolver::prepare_weights(Budget& budget) {
  float* weights = vector(kWeights);
  float* signs = vector(kBorder);
  BITFLOCK_BEGIN(balance_resume_);
  BITFLOCK_SPEND(5 * kernels::pass_cost(size_));
  for (std::uint32_t i = 0; i < size_; ++i) {
    weights[i] = settings_.weights != nullptr ? settings_.weights[i] : 1;
    signs[i] = std::copysign(1.0F, weights[i]);
  }
  index_ = 0;
  BITFLOCK_AWAIT(multiply(signs, vector(kImage), budget));
  weight_norm_ = kernels::dot(weights, weights, size_);
  if (settings_.start != SdpStart::given) centre(sweep_.rows);
  BITFLOCK_END;
}

// The border of the slack matrix acts as both multiplier and penalty. Sweeps only ascend while it stands still, and a
// stiff penalty makes them ring. So the more they overshoot, the softer it is and the less often it is renewed.
bool SdpSolver::renew_border(Budget& budget) {
  BITFLOCK_BEGIN(balance_resume_);
  BITFLOCK_SPEND(6 * kernels::pass_cost(size_));
  rebalance_at_ = age_ + 1 + std::min(age_, std::uint32_t{200}) / 8;
  slack_.set_border(static_cast<float>(4 * (1 + restarts_)) * (1 - 2 * sweep_.overshoot) * sweep_.mass /
                    static_cast<float>(size_));
  kernels::fill(sweep_.imbalance, 0, 2 * workspace_.rank);  // And the multiplier.
  for (index_ = 0; index_ < size_; ++index_) {
    BITFLOCK_SPEND(2 * kernels::pass_cost(sweep_.rank));
    kernels::axpy(sweep_.imbalance, sweep_.weights[index_], row(index_), sweep_.rank);
    kernels::axpy(sweep_.multiplier, sweep_.border[index_], row(index_), sweep_.rank);
  }
  BITFLOCK_END;
}

// Bisection finds the median. Scores that it leaves between low_ and high_ are tied, and the first count_ go below.
bool SdpSolver::split_in_halves(Budget& budget) {
  const float* scores = slack_.border;
  BITFLOCK_BEGIN(balance_resume_);
  count_ = size_ / 2;
  low_ = -2;
  high_ = 2;
  for (step_ = 0; step_ < 32 && count_ != 0; ++step_) {
    BITFLOCK_SPEND(2 * kernels::pass_cost(size_));
    const float middle = 0.5F * (low_ + high_);
    const auto below =
        static_cast<std::uint32_t>(std::count_if(scores, scores + size_, [=](float score) { return score < middle; }));
    (below <= size_ / 2 ? low_ : high_) = middle;
    if (below <= size_ / 2) count_ = size_ / 2 - below;
  }
  BITFLOCK_SPEND(3 * kernels::pass_cost(size_));
  for (std::uint32_t i = 0; i < size_; ++i) {
    const bool tied = count_ != 0 && scores[i] >= low_ && scores[i] < high_;
    count_ -= tied ? 1 : 0;
    workspace_.groups[i] = scores[i] < low_ || tied ? 1 : 0;
  }
  BITFLOCK_END;
}

}  // namespace bitflock
