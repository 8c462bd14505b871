// The SDP solver's last stage: from unit vectors to two groups.

#include <algorithm>

#include "bitflock/sdp.hpp"
#include "kernels/vector.hpp"
#include "support/resumable.hpp"
#include "support/scalar.hpp"

namespace bitflock {

// Power iteration on U'U, from the first coordinate, which is where the rank-one stage left its split.
bool SdpSolver::find_scores(Budget& budget) {
  constexpr std::uint8_t kMaxSteps = 32;
  const std::uint32_t rank = sweep_.rank;
  float* axis = sweep_.rank_scratch;
  float* next = axis + rank;
  float* scores = slack_.border;
  BITFLOCK_BEGIN(stage_resume_);
  if (!kMicrocontroller && rank == 1) {  // Only a short cut.
    kernels::scale(scores, 1, sweep_.rows, size_);
    BITFLOCK_FINISH;
  }
  kernels::fill(next, 0.01F, rank);
  next[0] = 1;
  for (step_ = 0; step_ < kMaxSteps; ++step_) {
    kernels::scale(axis, 1 / square_root(kernels::dot(next, next, rank)), next, rank);
    kernels::fill(next, 0, rank);
    for (index_ = 0; index_ < size_; ++index_) {
      BITFLOCK_SPEND(2 * kernels::pass_cost(rank));
      scores[index_] = kernels::dot(axis, row(index_), rank);
      kernels::axpy(next, scores[index_], row(index_), rank);
    }
    if (square(kernels::dot(axis, next, rank)) > 0.9995F * kernels::dot(next, next, rank)) break;
  }
  BITFLOCK_END;
}

// Bisection finds the median. Scores that it leaves between low_ and high_ are tied, and the first count_ go below.
bool SdpSolver::split_scores(Budget& budget) {
  const float* scores = slack_.border;
  BITFLOCK_BEGIN(stage_resume_);
  count_ = settings_.balanced && settings_.weights == nullptr ? size_ / 2 : 0;
  low_ = count_ != 0 ? -2 : 0;
  high_ = -low_;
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
