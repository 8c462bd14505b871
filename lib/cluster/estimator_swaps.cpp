#include <algorithm>
#include <limits>

#include "bitflock/detail/estimator_parts.hpp"
#include "cluster/estimator_rows.hpp"
#include "support/resumable.hpp"
#include "support/strict_float.hpp"

namespace bitflock::detail {
namespace {

constexpr std::uint32_t kMaxPasses = 100;
constexpr float kRounding = 1e-5F;  // A smaller share of a field is no gain.

// The split, with the outsider of the highest field always at hand.
class Split {
 public:
  Split(const SplitProblem& problem, const SwapSearch::Workspace& workspace)
      : problem_(problem), z_(workspace.split), fields_(workspace.fields), tree_(workspace.tree) {}

  void rebuild() const {
    for (std::uint32_t i = 0; i < problem_.channels; ++i) tree_[problem_.channels + i] = leaf(i);
    for (std::uint32_t node = problem_.channels - 1; node > 0; --node) tree_[node] = winner(node);
  }

  // Moves a channel, whose row is given, to the other group. Returns the cost.
  std::uint32_t move(std::uint32_t channel, const Row& row) const {
    const float change = problem_.outside + 1 - 2 * z_[channel];
    z_[channel] += change;
    for_each_link(row, channel, [&](std::uint32_t column, float value) { fields_[column] += change * value; });
    if (8 * row.count > problem_.channels) {
      rebuild();
      return 40 * problem_.channels;
    }
    update(channel);
    for_each_link(row, channel, [&](std::uint32_t column, float) { update(column); });
    return 80 * (row.count + 1);
  }

  bool is_member(std::uint32_t channel) const { return z_[channel] > 0; }

  // Whether an outsider whose field rose by `rise` could beat this channel's.
  bool is_beaten(std::uint32_t channel, float rise) const {
    return tree_[1] + rise - fields_[channel] > kRounding * (problem_.magnitude + __builtin_fabsf(fields_[channel]));
  }

  std::uint32_t best_outsider() const {
    std::uint32_t node = 1;
    while (node < problem_.channels) node = 2 * node + (tree_[2 * node] == tree_[node] ? 0 : 1);
    return node - problem_.channels;
  }

 private:
  float leaf(std::uint32_t channel) const {
    return is_member(channel) ? std::numeric_limits<float>::lowest() : fields_[channel];
  }
  float winner(std::uint32_t node) const { return std::max(tree_[2 * node], tree_[2 * node + 1]); }

  void update(std::uint32_t channel) const {
    std::uint32_t node = problem_.channels + channel;
    tree_[node] = leaf(channel);
    for (node /= 2; node > 0 && tree_[node] != winner(node); node /= 2) tree_[node] = winner(node);
  }

  const SplitProblem& problem_;
  float* z_;
  float* fields_;
  float* tree_;
};

}  // namespace

// Each member in turn leaves group 1, and the outsider that is then drawn to it most takes its place. That is the best
// swap for this member, and it is the member itself if no swap gains.
bool SwapSearch::run(const SplitProblem& problem, const Workspace& workspace, bool improve, Budget& budget) {
  const Split split(problem, workspace);
  const float most_rise = (problem.outside - 1) * problem.least;
  BITFLOCK_BEGIN(resume_);
  for (pass_ = 0;; ++pass_) {
    cursor_ = 0;
    BITFLOCK_AWAIT((cursor_ = problem.multiply(workspace.split, workspace.fields, cursor_, budget)) == 0);
    BITFLOCK_PAUSE();
    if (!improve || pass_ == kMaxPasses) break;
    split.rebuild();
    swapped_ = false;
    budget.spend(24 * problem.channels);
    for (leaver_ = 0; leaver_ < problem.channels; ++leaver_) {
      BITFLOCK_SPEND(24);
      if (!split.is_member(leaver_) || !split.is_beaten(leaver_, most_rise)) continue;
      row_ = problem.row(leaver_);
      BITFLOCK_SPEND(links_cost(row_));
      BITFLOCK_SPEND(split.move(leaver_, row_));
      joiner_ = leaver_;
      if (split.is_beaten(leaver_, 0)) {
        swapped_ = true;
        joiner_ = split.best_outsider();
        row_ = problem.row(joiner_);
        BITFLOCK_SPEND(links_cost(row_));
      }
      budget.spend(split.move(joiner_, row_));
    }
    if (!swapped_) break;
  }
  BITFLOCK_END;
}

}  // namespace bitflock::detail
