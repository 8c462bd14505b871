// Detector::poll(): the solves and checks that follow a stream. Only a program that polls links them.

#include <algorithm>
#include <cstring>

#include "confirm/group_sums.hpp"
#include "detector/stream_solve.hpp"
#include "track/check.hpp"
#include "track/strengths.hpp"

namespace bitflock {
namespace detail {
namespace {

// If more than one channel in this many has changed, so have the groups.
constexpr std::uint32_t kFewChanged = 8;

}  // namespace

class Following {
 public:
  static std::uint64_t samples_until_due(const Engine& engine);
  static void begin(Engine& engine);

 private:
  // The last solve, if it has left what a check needs.
  static StreamSolve* last_solve(const Engine& engine) {
    return engine.solve != nullptr && engine.solve->followed() ? static_cast<StreamSolve*>(engine.solve) : nullptr;
  }

  // The two plans.
  static bool solve(StreamSolve& solve, Budget& budget);
  static bool check(StreamSolve& solve, Budget& budget);

  static bool shortcut(StreamSolve& solve, Budget& budget);
  static bool rule_out_groups(StreamSolve& solve);
  static void plan_next_solve(StreamSolve& solve);
  static bool still_holds(StreamSolve& solve, const GroupCheck::Result& found);
};

std::uint64_t Following::samples_until_due(const Engine& engine) {
  if (engine.solving) return 0;
  if (engine.accumulator == nullptr) return engine.graph != nullptr && engine.solve == nullptr ? 0 : ~std::uint64_t{0};
  const StreamSolve* const last = last_solve(engine);
  const std::uint64_t samples = engine.accumulator->samples();
  const std::uint64_t looked = engine.published.samples <= samples ? engine.published.samples : 0;  // Or cleared.
  const std::uint32_t gap =
      last != nullptr && looked != 0 ? last->pacing_.look_gap : gap_to_first_look(engine.config, looked);
  return samples - looked >= gap ? 0 : gap - (samples - looked);
}

void Following::begin(Engine& engine) {
  StreamSolve* const last = last_solve(engine);
  // After a clear() the difference wraps.
  if (last != nullptr && last->channels_ != 0 &&
      engine.accumulator->samples() - engine.published.samples < last->pacing_.solve_gap) {
    last->plan_ = check;
    last->phase_ = Solve::Phase::flushing;
    last->unread_ = engine.solving = true;
    last->ended_ = engine.caught_up = false;
    return;
  }
  const bool after_check = engine.solve == nullptr && engine.confirmed;
  static_cast<void>(engine.begin_solve());  // Work is due only where there are data.
  if (engine.accumulator == nullptr) return;
  auto& fresh = static_cast<StreamSolve&>(*engine.solve);
  fresh.plan_ = solve;
  fresh.followed_ = true;
  // A check has just found nearly all the channels as they were, so the evidence that there are groups stands.
  if (after_check) fresh.beyond_signal_.value = engine.published.evidence;
}

bool Following::solve(StreamSolve& solve, Budget& budget) {
  BITFLOCK_BEGIN(solve.plan_resume_);
  if (solve.engine_.steps.split == nullptr && solve.config().refine) BITFLOCK_AWAIT(shortcut(solve, budget));
  if (!solve.concluded_) BITFLOCK_AWAIT(solve.solve(budget));
  plan_next_solve(solve);
  BITFLOCK_END;
}

// Two kinds of stream need no new proposal: one that has had no groups and still shows no sign of any, and one whose
// groups were confirmed and have changed little.
bool Following::shortcut(StreamSolve& solve, Budget& budget) {
  const Engine& engine = solve.engine_;
  BITFLOCK_BEGIN(solve.run_resume_);
  if (!engine.confirmed && engine.published.verdict != Verdict::none) BITFLOCK_FINISH;
  BITFLOCK_AWAIT(solve.take_census(budget));
  if (solve.channels_ == 0 || solve.reserved_ != 0) BITFLOCK_FINISH;
  if (engine.confirmed) {
    solve.recall_groups();
    for (std::uint32_t channel = 0; channel < solve.partition_.size; ++channel) {
      if (solve.partition_.labels[channel] < kMaxGroups)
        solve.partition_.groups =
            std::max<std::uint32_t>(solve.partition_.groups, solve.partition_.labels[channel] + 1U);
    }
    BITFLOCK_AWAIT(solve.confirm(true, budget));
  } else {
    BITFLOCK_AWAIT(solve.survey(budget));
    BITFLOCK_AWAIT(solve.test_whole(budget));
    BITFLOCK_AWAIT(solve.test_whole_further(budget));
    if (!rule_out_groups(solve)) {
      // The pattern that was found shortens the search for a proposal.
      if (solve.whole_is_ample()) {
        group_pattern(solve.partition_, solve.tests().pattern, 0);
        group_the_rest(solve.partition_, 1);
      }
      BITFLOCK_FINISH;
    }
    solve.start<GroupSums>(*solve.fitted_.matrix, solve.partition_, solve.fitted_.sums, solve.memory().scratch);
    BITFLOCK_AWAIT(solve.stage<GroupSums>().run(budget));
    std::fill_n(solve.memory().judging.standings, solve.partition_.size, Standing{});
  }
  BITFLOCK_AWAIT(solve.finish(budget));
  solve.concluded_ = true;
  BITFLOCK_END;
}

// The noise is taken to be the least that it can be, so no proposal could make the evidence greater.
bool Following::rule_out_groups(StreamSolve& solve) {
  solve.findings_.misfit.drift = solve.whole_drifts_;
  solve.findings_.evidence =
      larger(solve.beyond_signal_.evidence(1), solve.whole_pairs_.evidence(1, solve.fitted_.strictness.proof));
  return solve.findings_.evidence <= 1 && solve.signal_.evidence(1) <= 1;
}

void Following::plan_next_solve(StreamSolve& solve) {
  const Result& result = solve.result_;
  solve.engine_.confirmed = result.verdict == Verdict::settled;
  // Checks cannot compare pairs that the model had to complete.
  const bool checks_suffice = solve.engine_.confirmed && solve.fits_ == 1;
  solve.pacing_.solve_gap = gap_to_next_solve(solve.config(), result.samples, checks_suffice);
  solve.pacing_.compared = solve.pacing_.read;
  const Haste haste = result.obstacle == Obstacle::moving ? Haste::urgent : Haste::calm;
  solve.pacing_.look_gap = gap_to_next_look(solve.config(), result.samples, haste);
  if (haste == Haste::urgent) solve.pacing_.solve_gap = 0;
}

// A check that fails ends as an interrupted solve does, with no result, and the next look is a solve.
bool Following::check(StreamSolve& solve, Budget& budget) {
  const HealthSteps* const health = solve.engine_.steps.health;
  const DetectorMemory& memory = solve.memory();
  const Block& sums = solve.fitted_.sums;
  const Block fresh = solve.tests().fresh_sums();
  const Block& usable = solve.fits_ == 1 ? fresh : sums;  // Fresh sums lack the pairs that the model completed.
  BITFLOCK_BEGIN(solve.plan_resume_);
  if (health != nullptr) BITFLOCK_AWAIT(health->examine(budget, solve));
  solve.start<GroupSums>(*solve.matrix_, solve.partition_, fresh, memory.scratch);
  BITFLOCK_AWAIT(solve.stage<GroupSums>().run(budget));
  solve.start<GroupCheck>(
      solve.fitted_,
      GroupCheck::Terms{usable, solve.pacing_.compared / solve.pacing_.surveyed,
                        solve.pacing_.read / solve.pacing_.surveyed,
                        health != nullptr ? &memory.health->left_out : nullptr, memory.aside, memory.scratch},
      memory.records, memory.judging.tracker);
  BITFLOCK_AWAIT(solve.stage<GroupCheck>().run(budget));
  if (!still_holds(solve, solve.stage<GroupCheck>().result())) {
    solve.status_ = Status::interrupted;
    BITFLOCK_FINISH;
  }
  // The sums of a young stream are noisy, and would hide a change.
  if (!solve.stage<GroupCheck>().result().uneasy && !solve.pacing_.changed && solve.fits_ == 1 &&
      solve.pacing_.read >= 2 * solve.pacing_.compared) {
    std::memcpy(sums.data, fresh.data, sizeof(float) * sums.stride * sums.width);
    solve.pacing_.compared = solve.pacing_.read;
  }
  solve.start<Strengths>(solve.partition_, usable, memory.judging.tracker, solve.tests().strengths);
  BITFLOCK_AWAIT(solve.stage<Strengths>().run(budget));
  if (health != nullptr) BITFLOCK_AWAIT(health->restore(budget, solve));
  BITFLOCK_END;
}

// Brings the result up to date, unless it is time for a solve. That waits while a few channels are between two groups,
// since checks can follow them and no solve could settle. It waits one look for any other small change, which may turn
// out to be such a move.
bool Following::still_holds(StreamSolve& solve, const GroupCheck::Result& found) {
  Pacing& pacing = solve.pacing_;
  Result& result = solve.result_;
  const HealthMemory* const health = solve.memory().health;
  if (found.changed > std::max<std::uint32_t>(solve.channels_ / kFewChanged, 1)) solve.engine_.confirmed = false;
  const bool may_wait = solve.engine_.confirmed && !solve.named_model();
  if ((found.changed != 0 && !may_wait) || (health != nullptr && health->switched)) return false;

  const std::uint64_t passed = result.samples - solve.engine_.published.samples;
  pacing.solve_gap -= static_cast<std::uint32_t>(std::min<std::uint64_t>(passed, pacing.solve_gap));
  if (found.changed != 0 && !pacing.changed) {
    pacing.changed = true;
    pacing.solve_gap = remembered(solve.config(), result.samples);
  }
  const bool unexplained = pacing.changed && (found.in_transit == 0 || found.in_transit != found.changed);
  if (unexplained && pacing.unexplained) return false;
  pacing.unexplained = unexplained;
  const Haste haste = found.about_to_move                                ? Haste::urgent
                      : unexplained || (found.uneasy && !pacing.changed) ? Haste::uneasy
                                                                         : Haste::calm;
  pacing.look_gap = gap_to_next_look(solve.config(), result.samples, haste);

  result.moved = found.moved;
  result.firm -= found.unfirmed;
  if (!pacing.changed) return true;
  result.verdict = Verdict::tentative;
  result.obstacle = found.in_transit != 0 ? Obstacle::moving : Obstacle::unsure_channels;
  result.doubt = 1;
  return true;
}

}  // namespace detail

Status Detector::poll(std::uint32_t budget) {
  if (engine_ == nullptr) return Status::not_initialised;
  if (!engine_->solving) {
    if (detail::Following::samples_until_due(*engine_) != 0) return Status::idle;
    detail::Following::begin(*engine_);
  }
  const Status status = engine_->advance(budget, fault_);
  return status == Status::interrupted ? Status::in_progress : status;
}

std::uint64_t Detector::samples_until_due() const {
  return engine_ != nullptr ? detail::Following::samples_until_due(*engine_) : ~std::uint64_t{0};
}

}  // namespace bitflock
