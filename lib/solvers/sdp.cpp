#include "bitflock/sdp.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/sdp.hpp"
#include "kernels/vector.hpp"
#include "support/resumable.hpp"
#include "support/scalar.hpp"

namespace bitflock {
namespace {

constexpr std::uint32_t kFirstRank = 8;
// Up to this size a failed proof costs less than a test of the rank.
constexpr std::uint32_t kSmall = 128;
constexpr std::uint8_t kMaxProofs = 8;  // At one rank, each after ten times stricter sweeps.
constexpr std::uint8_t kMaxRestarts = 3;
constexpr std::uint32_t kRowWork = 40;  // A row's update takes as long as this many of its entries.

// Values of strictness_. The dual converges more slowly than the objective, so a proof needs more sweeps.
constexpr float kRoughly = 30, kWithoutProof = 1, kBeforeProof = 0.03F;
// Shares of the mean eigenvalue of U'U. A least eigenvalue above them shows the rank to be too low.
constexpr float kClearlyCrowded = 0.25F, kCrowded = 0.02F;

// Of the duals' mass. The objective itself is known only to a tenth of this.
constexpr float kFinestGap = 1e-6F;

}  // namespace

Status SdpSolver::start_unbalanced(const Operator& matrix, const Workspace& workspace, const SdpSettings& settings) {
  const std::uint32_t size = matrix.size();
  if (size == 0) return Status::no_data;
  if (workspace.rows == nullptr || workspace.size < size) return Status::buffer_too_small;
  if (settings.balanced || workspace.rank < 2 || workspace.rank > kMaxRank || !(settings.tolerance > 0) ||
      (settings.start == SdpStart::random && settings.max_sweeps == 0) ||
      (settings.start == SdpStart::given && settings.groups == nullptr)) {
    return Status::bad_config;
  }

  resume_ = stage_resume_ = sweep_resume_ = 0;
  proof_.reset();
  has_bound_ = done_ = false;
  restarts_ = 0;
  sweeps_ = 0;
  if (!kMicrocontroller) work_ = 0;
  shift_scale_ = 1;

  status_ = Status::in_progress;
  size_ = size;
  workspace_ = workspace;
  settings_ = settings;
  random_ = Random(settings.seed);
  slack_.matrix = &matrix;

  slack_.factor = workspace.factor;
  sweep_.diagonal = vector(kDiagonal);
  sweep_.border = slack_.border = vector(kBorder);
  sweep_.row_scratch = slack_.scratch = vector(kScratch);
  sweep_.weights = slack_.weights = nullptr;
  slack_.dual = sweep_.dual = workspace.dual;
  sweep_.rows = workspace.rows;
  sweep_.imbalance = workspace.small;
  sweep_.multiplier = sweep_.imbalance + workspace.rank;
  sweep_.rank_scratch = sweep_.multiplier + workspace.rank;
  return Status::ok;
}

Status SdpSolver::solve() {
  Budget budget;
  run(budget);
  return status_;
}

bool SdpSolver::run(Budget& budget) {
  if (status_ != Status::in_progress) return true;
  const bool provable = workspace_.factor != nullptr, large = !kMicrocontroller && size_ > kSmall;
  const float strict = provable ? kBeforeProof : kWithoutProof;
  const auto has_room = [&] { return sweep_.rank < workspace_.rank; };
  const auto rough = [&] { return large && strictness_ == kRoughly && sweeps_ < settings_.max_sweeps; };
  BITFLOCK_BEGIN(resume_);
  BITFLOCK_AWAIT(prepare(budget));
  BITFLOCK_AWAIT(!settings_.balanced || balance_->prepare(*this, budget));
  BITFLOCK_AWAIT(try_rank_one(budget));
  if (!std::isfinite(objective_)) {
    status_ = Status::not_finite;
    BITFLOCK_FINISH;
  }
  // On a microcontroller's small matrices a failed proof costs less than the flash to foresee it.
  if (provable && locally_optimal_ && (kMicrocontroller || worth_proving())) BITFLOCK_AWAIT(prove(budget));

  while (!done_ && sweeps_ < settings_.max_sweeps) {
    // At the full rank only a balanced solve can gain from a shake, since its multipliers may have stuck.
    if (!has_room() && (!settings_.balanced || ++restarts_ > kMaxRestarts)) break;
    BITFLOCK_AWAIT(grow(budget));
    // A large problem takes a first look at its rank after rough sweeps.
    strictness_ = large && has_room() ? kRoughly : strict;
    for (proofs_ = 0; !done_ && proofs_ < kMaxProofs; ++proofs_) {
      BITFLOCK_AWAIT(ascend(budget));
      BITFLOCK_AWAIT(rough() || measure(budget));
      if (sweeps_ >= settings_.max_sweeps) break;
      if (has_room() ? large || !provable || proofs_ != 0 : proofs_ >= 3) {
        BITFLOCK_AWAIT(test_rank(budget));
        if (crowding_ > (rough() || !has_room() ? kClearlyCrowded : kCrowded)) break;
      }
      if (rough()) {
        strictness_ = strict;
        continue;
      }
      done_ = !provable;
      if (provable) BITFLOCK_AWAIT(prove(budget));
      strictness_ *= 0.1F;
    }
  }

  // Short of the optimum, some larger shift still gives a bound.
  for (proofs_ = 0; provable && !has_bound_ && proofs_ < 60; ++proofs_) {
    shift_scale_ *= 4;
    BITFLOCK_AWAIT(prove(budget));
  }
  BITFLOCK_AWAIT(find_scores(budget));
  BITFLOCK_AWAIT(!settings_.balanced || settings_.weights != nullptr || balance_->split(*this, budget));
  status_ = done_ ? Status::ok : Status::not_converged;
  BITFLOCK_END;
}

float SdpSolver::allowed_gap() const {
  const auto size = static_cast<float>(std::fabs(objective_ * precise(sweep_.unit)));
  return std::max(settings_.tolerance * size, kFinestGap * sweep_.mass + 1e-13F);
}

// `pull` is what the balance's terms took from the duals.
void SdpSolver::total_objective(float pull) {
  dual_sum_ = std::accumulate(sweep_.dual, sweep_.dual + size_, Precise{0});
  objective_ = (dual_sum_ + precise(pull)) / precise(sweep_.unit) + trace_;
}

// Doubles the rank if there is room. The rows widen in place, last first, and are shaken off the saddle they were on.
bool SdpSolver::grow(Budget& budget) {
  const std::uint32_t old = sweep_.rank, rank = std::min(std::max(2 * old, kFirstRank), workspace_.rank);
  BITFLOCK_BEGIN(stage_resume_);
  for (index_ = size_; index_-- > 0;) {
    BITFLOCK_SPEND(8 * kernels::pass_cost(rank));
    const float* from = row(index_);
    float* to = sweep_.rows + std::size_t{index_} * rank;
    float squared = 0;
    for (std::uint32_t k = rank; k-- > 0;) {
      to[k] = (k < old ? from[k] : 0) + 0.5F * random_.uniform() - 0.25F;
      squared += square(to[k]);
    }
    const float factor = 1 / square_root(squared);
    for (std::uint32_t k = 0; k < rank; ++k) to[k] *= factor;
  }
  sweep_.rank = rank;
  age_ = rebalance_at_ = 0;
  BITFLOCK_END;
}

bool SdpSolver::sweep(Budget& budget) {
  BITFLOCK_BEGIN(sweep_resume_);
  if (settings_.balanced && (!sweep_.moves || age_ >= rebalance_at_)) BITFLOCK_AWAIT(balance_->renew(*this, budget));
  sweep_.mass = 0;
  for (index_ = 0; index_ < size_; index_ = count_) {
    BITFLOCK_PAUSE();
    count_ = budget.unlimited() ? size_ : std::min(index_ + kernels::kSweepPanel, size_);
    const std::uint32_t entries = kernels::sweep(sweep_, *slack_.matrix, index_, count_);
    budget.spend((30 + 5 * sweep_.rank) * (entries + 16));
    if (!kMicrocontroller) work_ += std::uint64_t{sweep_.rank} * (entries + kRowWork * (count_ - index_));
  }
  BITFLOCK_SPEND(2 * kernels::pass_cost(size_));
  total_objective(settings_.balanced ? 2 * kernels::dot(sweep_.multiplier, sweep_.imbalance, sweep_.rank) : 0);
  BITFLOCK_END;
}

// Whether both the imbalance's worth and what more sweeps may gain, judging by the last, are small.
bool SdpSolver::settled() const {
  const float allowed = allowed_gap();
  if (settings_.balanced) {
    const float imbalance = kernels::dot(sweep_.imbalance, sweep_.imbalance, sweep_.rank);
    const float worth = 2 * square_root(imbalance * kernels::dot(sweep_.multiplier, sweep_.multiplier, sweep_.rank)) +
                        sweep_.mass * imbalance / weight_norm_;
    if (worth > 0.1F * std::max(1.0F, strictness_) * allowed) return false;
  }
  // While the sweeps have cost less than a large proof, it pays to make surer of it.
  const bool cheap =
      !kMicrocontroller && strictness_ <= kBeforeProof && 3 * work_ / size_ < std::uint64_t{size_} * size_;
  constexpr float kRoundingNoise = 5e-14F;  // Overshooting amplifies it.
  return 0.25F * sweep_.progress * static_cast<float>((settings_.balanced ? sweeps_ : age_) + 2) <=
             (cheap ? 0.1F : 1) * strictness_ * allowed ||
         sweep_.progress * (1 - 2 * sweep_.overshoot) <= kRoundingNoise * sweep_.mass;
}

bool SdpSolver::ascend(Budget& budget) {
  BITFLOCK_BEGIN(stage_resume_);
  sweep_.moves = true;
  while (sweeps_ < settings_.max_sweeps) {
    // Over-relaxation climbs from 1.08 to 1.97, since only a problem that needs many sweeps gains from much of it.
    sweep_.overshoot = 2 * std::min(static_cast<float>(age_), 200.0F) + 1;
    sweep_.overshoot /= 2 * sweep_.overshoot + 12;
    sweep_.progress = 0;
    BITFLOCK_AWAIT(sweep(budget));
    ++sweeps_;
    // Meshes need a soft penalty and near-splits a stiff one, so a long balanced solve goes through the range again.
    if (++age_ > 100 + sweeps_ / 4 && settings_.balanced) age_ = rebalance_at_ = 0;
    if (settled()) break;
  }
  BITFLOCK_END;
}

// The duals and the objective of the rows as they stand.
bool SdpSolver::measure(Budget& budget) {
  sweep_.moves = false;
  return sweep(budget);
}

// A local optimum that leaves a dimension unused is the global one.
bool SdpSolver::test_rank(Budget& budget) {
  const std::uint32_t rank = sweep_.rank;
  float* gram = sweep_.rank_scratch + 2 * workspace_.rank;
  BITFLOCK_BEGIN(stage_resume_);
  kernels::fill(gram, 0, rank * rank);
  for (index_ = 0; index_ < size_; ++index_) {
    BITFLOCK_SPEND(rank * kernels::pass_cost(rank));
    for (std::uint32_t k = 0; k < rank; ++k) kernels::axpy(gram + k * rank, row(index_)[k], row(index_), rank);
  }
  for (jacobi_.reset(); jacobi_.step(gram, rank);) BITFLOCK_SPEND(20 * rank + 60);
  crowding_ = gram[rank * rank - 1] * static_cast<float>(rank) / static_cast<float>(size_);
  BITFLOCK_END;
}

// Tries the shift that would use up most of the allowed gap, times shift_scale_.
bool SdpSolver::prove(Budget& budget) {
  const auto size = static_cast<Precise>(size_);
  const Precise allowed = precise(allowed_gap()), unit = precise(sweep_.unit);
  BITFLOCK_BEGIN(stage_resume_);
  BITFLOCK_AWAIT(!settings_.balanced || balance_->renew(*this, budget));
  // Until a proof has shown what rounding takes, this guesses generously.
  if (!has_bound_) allowance_ = 8 * detail::Proof::rounding(size_) * precise(sweep_.mass);
  slack_.shift = precise(0.75F * shift_scale_) * std::max(allowed - allowance_, allowed / 16) / size;
  BITFLOCK_AWAIT(proof_.run(slack_, budget));
  if (proof_.holds()) {
    const Precise shifts = size * slack_.shift;
    const Precise summed = precise(sweep_.mass) + shifts + trace_mass_ * unit;
    allowance_ = proof_.allowance() + detail::Proof::rounding(size_) * summed;
    upper_bound_ = (dual_sum_ + shifts + allowance_) / unit + trace_;
    has_bound_ = true;
    if (allowance_ > allowed) settings_.max_sweeps = 0;  // No sweep can mend that.
    done_ = shift_scale_ == 1 && (upper_bound_ - objective_) * unit <= allowed;
  }
  BITFLOCK_END;
}

}  // namespace bitflock
