#include "detector/stream_solve.hpp"

#include <algorithm>

#include "confirm/allowances.hpp"
#include "confirm/common_signal.hpp"
#include "confirm/group_sums.hpp"
#include "confirm/model_fit.hpp"
#include "confirm/stream_standings.hpp"
#include "kernels/vector.hpp"
#include "track/strengths.hpp"

namespace bitflock::detail {
namespace {

// Bounds on loops that only noise drives so far.
constexpr std::uint32_t kMaxSweeps = 10;
constexpr std::uint32_t max_rounds(std::uint32_t groups) { return 4 * groups + 8; }
// Groups that are added on suspicion may not hold. After this many rounds that gained none, no more are tried.
constexpr std::uint8_t kPatience = 3;
// What is left of a group that falls apart stands for the group only while it is clearly the larger part.
constexpr float kClearMajority = 0.6F;

}  // namespace

StreamSolve::StreamSolve(Engine& engine)
    : Solve(engine),
      fitted_{{partition_, engine.memory.tests.stream.model},
              {{engine.accumulator, nullptr, nullptr, engine.config.model == Model::ising},
               engine.memory.tests.stream.root_samples,
               engine.memory.tests.stream.skewness},
              nullptr,
              engine.memory.tests.stream.sums,
              Strictness::at(engine.config.confidence)} {}

bool StreamSolve::run(Budget& budget) {
  do {
    if (unread_ && !read(budget)) return false;
    if (plan_ != nullptr ? plan_(*this, budget) : solve(budget)) return true;
  } while (unread_);
  return false;
}

// Brings the correlations up to date.
bool StreamSolve::read(Budget& budget) {
  BITFLOCK_BEGIN(read_resume_);
  BITFLOCK_AWAIT(flush(budget));
  pacing_.read = engine_.accumulator->retention().samples;
  start_view();
  BITFLOCK_AWAIT(view(budget));
  if (engine_.steps.health != nullptr) BITFLOCK_AWAIT(engine_.steps.health->leave_out(budget, *this));
  BITFLOCK_AWAIT(take(engine_.steps.copy, budget));
  if (matrix_ == nullptr) matrix_ = &correlations();
  unread_ = false;
  BITFLOCK_END;
}

// A solve for poll() awaits this between its tests, so that a slow core need not hold a whole solve's samples. Each
// test then sees all the samples of those before it, and is held to their noise. False has run() read the totals again.
bool StreamSolve::take_in() {
  const Accumulator& totals = *engine_.accumulator;
  took_in_ = !took_in_ && followed_ && phase_ == Phase::reading && totals.samples() - result_.samples > totals.room();
  if (!took_in_) return true;
  phase_ = Phase::flushing;
  unread_ = true;
  return false;
}

bool StreamSolve::solve(Budget& budget) {
  const Steps& steps = engine_.steps;
  BITFLOCK_BEGIN(run_resume_);
  if (channels_ == 0) BITFLOCK_AWAIT(take_census(budget));
  if (channels_ != 0) {
    recall_groups();
    BITFLOCK_AWAIT(take_in());
    if (!named_model()) BITFLOCK_AWAIT(cluster(first_count(), 0, budget));
    // The SDP splits the groups again, so it has to wait until their number is known.
    if (steps.split != nullptr && config().auto_groups) BITFLOCK_AWAIT(confirm(true, budget));
    BITFLOCK_AWAIT(take(steps.split, budget));
    BITFLOCK_AWAIT(
        confirm(!named_model() && (config().refine || (config().auto_groups && steps.split == nullptr)), budget));
  }
  BITFLOCK_AWAIT(finish(budget));
  BITFLOCK_END;
}

// Finds the channels that take part, and their signs.
bool StreamSolve::take_census(Budget& budget) {
  BITFLOCK_BEGIN(confirm_resume_);
  BITFLOCK_RUN(Census, fitted_.noise.summaries, partition_,
               memory().health != nullptr ? &memory().health->left_out : nullptr);
  channels_ = stage<Census>().channels();
  if (channels_ != 0 && signs_ == nullptr) BITFLOCK_AWAIT(take(engine_.steps.orient, budget));
  fitted_.noise.summaries.signs = signs_;
  BITFLOCK_END;
}

// From the channels' standings to the drafts of all that is published.
bool StreamSolve::finish(Budget& budget) {
  const HealthSteps* const health = engine_.steps.health;
  BITFLOCK_BEGIN(confirm_resume_);
  BITFLOCK_AWAIT(take(engine_.steps.mark_inverted, budget));
  if (health != nullptr) BITFLOCK_AWAIT(health->examine(budget, *this));
  BITFLOCK_AWAIT(conclude(budget));
  BITFLOCK_AWAIT(measure_strengths(budget));
  if (health != nullptr) BITFLOCK_AWAIT(health->restore(budget, *this));
  BITFLOCK_END;
}

bool StreamSolve::measure_strengths(Budget& budget) {
  BITFLOCK_BEGIN(leaf_resume_);
  BITFLOCK_RUN(Strengths, partition_, fitted_.sums, memory().judging.tracker, tests().strengths);
  BITFLOCK_END;
}

bool StreamSolve::confirm(bool may_revise, Budget& budget) {
  BITFLOCK_BEGIN(confirm_resume_);
  may_revise_ = may_revise;
  findings_ = {};
  BITFLOCK_AWAIT(take_in());
  BITFLOCK_AWAIT(survey(budget));
  // The whole does not depend on the proposal, so an ample answer from earlier in this solve stands.
  if (!whole_is_ample()) {
    BITFLOCK_AWAIT(test_whole(budget));
    BITFLOCK_AWAIT(test_whole_further(budget));
  }
  findings_.misfit.drift = whole_drifts_;
  fitted_.model.partition = partition_;
  BITFLOCK_AWAIT(search(budget));
  partition_ = fitted_.model.partition;
  BITFLOCK_AWAIT(check_gaps(budget));
  BITFLOCK_AWAIT(take_in());
  // The searches have overwritten the sums.
  BITFLOCK_RUN(GroupSums, *fitted_.matrix, partition_, fitted_.sums, memory().scratch);
  BITFLOCK_AWAIT(named_model() ? engine_.steps.judge_by_model(budget, *this) : judge(budget));
  BITFLOCK_END;
}

// Measures the noise.
bool StreamSolve::survey(Budget& budget) {
  BITFLOCK_BEGIN(search_resume_);
  fitted_.model.partition = partition_.whole();
  fitted_.matrix = matrix_;
  fitted_.noise.inflation = 1;
  memory().aside.clear(partition_.size);
  BITFLOCK_RUN(NoiseSurvey, fitted_.noise, partition_);
  keep_survey(stage<NoiseSurvey>().result());
  BITFLOCK_AWAIT(allow_for_gaps(budget));
  BITFLOCK_END;
}

// Asks whether one signal explains all the channels.
bool StreamSolve::test_whole(Budget& budget) {
  BITFLOCK_BEGIN(search_resume_);
  BITFLOCK_AWAIT(fit(budget));
  start_pattern_test(PatternTest::Subject::residual, 0);
  BITFLOCK_AWAIT(stage<PatternTest>().run(budget));
  note(stage<PatternTest>().status());
  beyond_signal_ = stage<PatternTest>().result().strength;
  whole_drifts_ = stage<PatternTest>().result().drifting;
  BITFLOCK_END;
}

// However the noise turns out.
bool StreamSolve::whole_is_ample() const {
  return beyond_signal_.evidence(most_inflation_, Glitches::discount) > kAmpleEvidence;
}

// The two other kinds of evidence, which are not needed if the first is ample.
bool StreamSolve::test_whole_further(Budget& budget) {
  BITFLOCK_BEGIN(search_resume_);
  whole_pairs_ = {};
  signal_ = {};
  if (whole_is_ample()) BITFLOCK_FINISH;
  BITFLOCK_AWAIT(take_in());
  BITFLOCK_RUN(PairScan, fitted_, tests().scan, memory().scratch, means_drift(0));
  whole_pairs_ = stage<PairScan>().pairs();
  whole_drifts_ |= means_drift(stage<PairScan>().squares());
  start_pattern_test(PatternTest::Subject::signal, 0);
  BITFLOCK_AWAIT(stage<PatternTest>().run(budget));
  signal_ = stage<PatternTest>().result().strength;
  BITFLOCK_END;
}

void StreamSolve::keep_survey(const NoiseSurvey::Result& survey) {
  result_.effective_samples = survey.independent;
  pacing_.surveyed = pacing_.read;
  fitted_.noise.presence = survey.presence;
  most_inflation_ = survey.most_inflation;
  drift_ = survey.drift;
  absence_ = survey.absence;
}

// Each round fits the groups, and then makes one kind of change to them, until none is called for.
bool StreamSolve::search(Budget& budget) {
  BITFLOCK_BEGIN(search_resume_);
  most_found_ = 0;
  patience_ = kPatience;
  for (round_ = 0;; ++round_) {
    BITFLOCK_AWAIT(refine(budget));
    BITFLOCK_SPEND(2 * GroupTests::kCost * fitted_.model.partition.sets() * fitted_.model.partition.sets());
    findings_.evidence = evidence(Glitches::count);
    findings_.glitch_evidence = findings_.evidence - evidence(Glitches::discount);
    if (!(findings_.evidence > 1)) break;
    if (give_up_a_group(config().auto_groups ? Thrift::only_shown : Thrift::keep_guesses)) continue;
    allow_additions();
    BITFLOCK_AWAIT(examine(budget));
    if (next_group_ != fitted_.model.partition.groups) {
      fitted_.model.partition.groups = next_group_;
    } else if (!(may_add_ && findings_.misfit.unexplained && give_up_a_group(Thrift::make_room))) {
      break;
    }
  }
  BITFLOCK_END;
}

// Fits the model and moves channels, in turn, until none moves. It ends with a fit, and with the noise measured.
bool StreamSolve::refine(Budget& budget) {
  BITFLOCK_BEGIN(round_resume_);
  BITFLOCK_AWAIT(fit(budget));
  if (round_ == 0) BITFLOCK_AWAIT(scan(budget));
  for (sweep_ = 0; may_revise_ && sweep_ < kMaxSweeps; ++sweep_) {
    BITFLOCK_RUN(PriorFit, fitted_);
    prior_ = stage<PriorFit>().result();
    BITFLOCK_RUN(Reassignment, fitted_, prior_, GroupTests(fitted_).shown(), sweep_);
    if (!stage<Reassignment>().moved()) break;
    BITFLOCK_AWAIT(fit(budget));
  }
  if (round_ != 0 || sweep_ != 0) BITFLOCK_AWAIT(scan(budget));
  BITFLOCK_END;
}

bool StreamSolve::fit(Budget& budget) {
  BITFLOCK_BEGIN(leaf_resume_);
  if (fitted_.model.partition.groups != 0) BITFLOCK_AWAIT(take_in());
  for (fit_ = 0; fit_ < fits_; ++fit_) {
    BITFLOCK_RUN(GroupSums, *fitted_.matrix, fitted_.model.partition, fitted_.sums, memory().scratch);
    BITFLOCK_RUN(LinkFit, fitted_, tests().fit);
    BITFLOCK_RUN(CommonSignalFit, fitted_.model, stage<LinkFit>().scatter(), tests().fit.vectors);
    BITFLOCK_RUN(ChannelFit, fitted_, tests().fit);
  }
  BITFLOCK_END;
}

bool StreamSolve::scan(Budget& budget) {
  BITFLOCK_BEGIN(leaf_resume_);
  BITFLOCK_RUN(PairScan, fitted_, tests().scan, memory().scratch, means_drift(0));
  pairs_ = stage<PairScan>().pairs();
  fitted_.noise.inflation = stage<PairScan>().inflation(most_inflation_, -1);
  caution_ = stage<PairScan>().inflation(most_inflation_, 1);
  findings_.misfit.drift |= means_drift(stage<PairScan>().squares());
  BITFLOCK_END;
}

// The sum of the squared correlations only raises the limit, so it is not worth finding unless 0 gives true.
bool StreamSolve::means_drift(float squares) const {
  const auto channels = static_cast<float>(channels_);
  return drifts(drift_, channels, larger(squares, channels), fitted_.strictness.proof);
}

// There are groups if one signal does not explain the channels, or if it does but misses some of them.
float StreamSolve::evidence(Glitches glitches) const {
  const float lone =
      named_model() ? 0 : smaller(signal_.evidence(caution_, glitches), GroupTests(fitted_).lone_group(absence_));
  const float pairs = whole_pairs_.glitch && glitches == Glitches::discount
                          ? 0
                          : whole_pairs_.evidence(caution_, fitted_.strictness.proof);
  return larger(larger(beyond_signal_.evidence(caution_, glitches), pairs), lone);
}

bool StreamSolve::give_up_a_group(Thrift thrift) {
  return may_revise_ && round_ < max_rounds(config().groups) && prune(fitted_.model, GroupTests(fitted_), thrift);
}

void StreamSolve::allow_additions() {
  if (fitted_.model.partition.groups > most_found_) {
    most_found_ = static_cast<std::uint8_t>(fitted_.model.partition.groups);
  } else if (patience_ != 0) {
    --patience_;
  }
  may_add_ = may_revise_ && patience_ != 0 && round_ < max_rounds(config().groups);
}

// Looks in each set for what the model misses. That becomes a new group if it may, and is set aside otherwise. New
// groups count as no group until the next fit, so the channels without one are examined first.
bool StreamSolve::examine(Budget& budget) {
  BITFLOCK_BEGIN(round_resume_);
  memory().aside.clear(partition_.size);
  findings_.misfit.more_groups = findings_.misfit.unexplained = false;
  set_ = next_group_ = static_cast<std::uint8_t>(fitted_.model.partition.groups);
  BITFLOCK_AWAIT(examine_set(budget));
  examine_the_rest();
  for (set_ = 0; set_ < fitted_.model.partition.groups; ++set_) BITFLOCK_AWAIT(examine_set(budget));
  examine_pair();
  BITFLOCK_END;
}

// A group that falls apart, and cannot be split, sheds its smaller side until the rest holds together.
bool StreamSolve::examine_set(Budget& budget) {
  const auto found = [this]() -> const PatternTest::Result& { return stage<PatternTest>().result(); };
  BITFLOCK_BEGIN(leaf_resume_);
  for (shed_ = false;; shed_ = true) {
    BITFLOCK_AWAIT(take_in());
    start_pattern_test(PatternTest::Subject::suspect, set_);
    BITFLOCK_AWAIT(stage<PatternTest>().run(budget));
    BITFLOCK_SPEND(12 * kernels::pass_cost(partition_.size));
    note(stage<PatternTest>().status());
    findings_.misfit.drift |= found().drifting;
    // The loadings were fitted to the whole group, and understate the signal of what is left of it.
    if (found().share <= (shed_ ? 2 : 1) * kSmallShare) break;
    const bool proved = found().strength.evidence(fitted_.noise.inflation) > 1;
    if (named_model() && !proved) break;  // It takes more than a suspicion to overrule the user's word.
    findings_.misfit.unexplained = true;
    findings_.misfit.more_groups |= proved;
    if (may_add() && found().beyond_gaps) {
      group_pattern(partition_, tests().pattern, next_group_++);
      break;
    }
    if (set_ == fitted_.model.partition.groups) break;
    const std::uint32_t left = set_aside_minority(tests().pattern, partition_.size, memory().aside);
    if (static_cast<float>(left) <= kClearMajority * fitted_.model.set(set_).size) {
      partition_.add_members(set_, memory().aside);
      break;
    }
  }
  BITFLOCK_END;
}

// The channels without a group may together be one, which no pattern among them would show.
void StreamSolve::examine_the_rest() {
  if (findings_.misfit.unexplained || !GroupTests(fitted_).rest_is_group()) return;
  findings_.misfit.unexplained = findings_.misfit.more_groups = true;
  if (may_add()) group_the_rest(partition_, next_group_++);
}

void StreamSolve::examine_pair() {
  if (!pairs_.best_holds(fitted_.noise.inflation, fitted_.strictness.proof)) return;
  findings_.misfit.unexplained = findings_.misfit.more_groups = true;
  memory().aside.add(pairs_.first);
  memory().aside.add(pairs_.second);
  if (may_add() && next_group_ == fitted_.model.partition.groups) {
    partition_.labels[pairs_.first] = partition_.labels[pairs_.second] = next_group_++;
  }
}

void StreamSolve::start_pattern_test(PatternTest::Subject subject, std::uint32_t set) {
  start<PatternTest>(fitted_, subject, set, memory().aside, config().seed, tests().pattern, memory().scratch);
}

bool StreamSolve::judge(Budget& budget) {
  BITFLOCK_BEGIN(search_resume_);
  // The search leaves the prior of the final model and noise only if its first fit stood.
  if (!may_revise_ || round_ != 0 || sweep_ != 0) {
    BITFLOCK_RUN(PriorFit, fitted_);
    prior_ = stage<PriorFit>().result();
  }
  BITFLOCK_RUN(StreamStandings, fitted_,
               StreamStandings::Terms{prior_, 1 - config().confidence, memory().aside, findings_.misfit.drift},
               memory().judging.standings);
  findings_.headcount = stage<StreamStandings>().headcount();
  BITFLOCK_END;
}

bool StreamSolve::residual(Residual& residual) {
  if (static_cast<float>(channels_) < PatternTest::kFewest) return false;
  followed_ = false;  // This overwrites what a check would need.
  Budget unlimited;
  survey(unlimited);
  test_whole(unlimited);
  residual = {&stage<PatternTest>().residual(), beyond_signal_.proof.at(caution_), 0};
  return true;
}

}  // namespace bitflock::detail
