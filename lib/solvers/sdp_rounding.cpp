// The SDP solver's last stage: from unit vectors to two groups.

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
  const auto set_score = [&](std::uint32_t index, float score) {
    slack_.border[index] = score;
    workspace_.groups[index] = score < 0 ? 1 : 0;
  };
  BITFLOCK_BEGIN(stage_resume_);
  if (!kMicrocontroller && rank == 1) {  // Only a short cut.
    for (std::uint32_t i = 0; i < size_; ++i) set_score(i, sweep_.rows[i]);
    BITFLOCK_FINISH;
  }
  kernels::fill(next, 0.01F, rank);
  next[0] = 1;
  for (step_ = 0; step_ < kMaxSteps; ++step_) {
    kernels::scale(axis, 1 / square_root(kernels::dot(next, next, rank)), next, rank);
    kernels::fill(next, 0, rank);
    for (index_ = 0; index_ < size_; ++index_) {
      BITFLOCK_SPEND(2 * kernels::pass_cost(rank));
      const float score = kernels::dot(axis, row(index_), rank);
      set_score(index_, score);
      kernels::axpy(next, score, row(index_), rank);
    }
    if (square(kernels::dot(axis, next, rank)) > 0.9995F * kernels::dot(next, next, rank)) break;
  }
  BITFLOCK_END;
}

}  // namespace bitflock
