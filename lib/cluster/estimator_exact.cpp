// With x the indicator of group 1, z' A z rises with x' A x + outside * degrees' x.

#include <algorithm>
#include <limits>

#include "bitflock/estimator.hpp"
#include "cluster/estimator_rows.hpp"
#include "support/resumable.hpp"
#include "support/strict_float.hpp"

namespace bitflock {
namespace detail {

// Takes the next choice of a member at the present depth, or at the last depth all of them. False when none is left.
bool Enumeration::step(const SplitProblem& problem, const Workspace& workspace, std::uint8_t* labels) {
  const std::uint32_t channels = problem.channels;
  std::uint8_t* const members = workspace.members;
  const Precise* const values = workspace.values + depth_ * channels;
  const std::uint32_t member = members[depth_];
  const bool room_left = member + problem.size - depth_ <= channels;
  if (room_left && depth_ + 1 < problem.size) {
    const Precise gain = values[member] - (depth_ == 0 ? 0 : (values - channels)[members[depth_ - 1]]);
    const float* const links = workspace.matrix + member * channels;
    Precise* const next = workspace.values + (depth_ + 1) * channels;
    for (std::uint32_t i = member + 1; i < channels; ++i)
      next[i] = values[i] + gain + 2 * static_cast<Precise>(links[i]);
    members[++depth_] = static_cast<std::uint8_t>(member + 1);
    return true;
  }
  if (room_left) {
    const Precise* const top = std::max_element(values + member, values + channels);
    if (*top > best_) {
      best_ = *top;
      std::fill_n(labels, channels, 0);
      for (std::uint32_t depth = 0; depth < depth_; ++depth) labels[members[depth]] = 1;
      labels[top - values] = 1;
    }
  }
  // A bisection without channel 0 is the mirror of one with it.
  if (depth_ <= (problem.is_bisection() ? 1U : 0U)) return false;
  ++members[--depth_];
  return true;
}

bool Enumeration::run(const SplitProblem& problem, const Workspace& workspace, std::uint8_t* labels, Budget& budget) {
  const std::uint32_t channels = problem.channels;
  BITFLOCK_BEGIN(resume_);
  for (depth_ = 0; depth_ < channels; ++depth_) {
    std::fill_n(workspace.matrix + depth_ * channels, channels, 0.0F);
    for_each_link(problem.row(depth_), depth_,
                  [&](std::uint32_t column, float value) { workspace.matrix[depth_ * channels + column] = value; });
    workspace.values[depth_] = static_cast<Precise>(problem.outside * problem.degrees[depth_]);
    BITFLOCK_SPEND(40 * channels);
  }
  depth_ = 0;
  workspace.members[0] = 0;
  best_ = std::numeric_limits<Precise>::lowest();
  while (step(problem, workspace, labels)) BITFLOCK_SPEND(80);
  BITFLOCK_END;
}

}  // namespace detail

bool Estimator::run_exact(Estimator& estimator, Budget& budget) {
  return estimator.enumeration_.run(estimator.problem_, estimator.workspace_.exact, estimator.labels_, budget);
}

}  // namespace bitflock
