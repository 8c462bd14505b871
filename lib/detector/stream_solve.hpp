#pragma once

#include "confirm/membership.hpp"
#include "confirm/pair_scan.hpp"
#include "confirm/pattern_test.hpp"
#include "confirm/revision.hpp"
#include "detector/pacing.hpp"
#include "detector/solve.hpp"

namespace bitflock::detail {

// A solve on a stream's correlations: propose groups, then confirm them against the model, revising them as it asks.
class StreamSolve : public Solve {
 public:
  bool residual(Residual& residual) override;

  // For the optional steps.
  // The live ones, or their copy, before any change of signs.
  const Operator& correlations() const {
    return memory().copy != nullptr ? first_in<DenseMatrix>(memory().copy) : live_correlations();
  }
  virtual const Operator& live_correlations() const = 0;
  // Makes a channel's live correlations 0, until the next view().
  virtual void leave_out(std::uint32_t channel) const = 0;
  virtual void copy_overlaps(std::uint32_t /*channel*/, std::uint16_t* /*overlaps*/) const {}
  virtual void read_copy(const CopyMemory& copy) { fitted_.noise.summaries.copied = copy.summaries; }
  bool judge_by_model(Budget& budget) {
    return judge_by_table(fitted_.noise.root_samples, fitted_.noise.inflation, budget);
  }

 protected:
  explicit StreamSolve(Engine& engine);
  ~StreamSolve() = default;

  // These two make live_correlations() those of the flushed accumulator.
  virtual void start_view() = 0;
  virtual bool view(Budget& budget) = 0;
  // A stream with gaps corrects fitted_.noise, may replace the matrix and fits_, and later sets channels aside.
  virtual bool allow_for_gaps(Budget& /*budget*/) { return true; }
  virtual bool check_gaps(Budget& /*budget*/) { return true; }

  const StreamTestMemory& tests() const { return memory().tests.stream; }

  Fitted fitted_;
  std::uint8_t fits_ = 1;  // The times that each fit is repeated.

 private:
  friend class Following;
  friend class Upkeep;

  // What is done once the totals have been read.
  using Plan = bool(StreamSolve& solve, Budget& budget);

  bool run(Budget& budget) override;
  bool read(Budget& budget);
  bool take_in();
  bool solve(Budget& budget);
  bool take_census(Budget& budget);
  bool finish(Budget& budget);
  bool measure_strengths(Budget& budget);
  bool confirm(bool may_revise, Budget& budget);
  bool survey(Budget& budget);
  bool test_whole(Budget& budget);
  bool test_whole_further(Budget& budget);
  bool search(Budget& budget);
  bool refine(Budget& budget);
  bool examine(Budget& budget);
  bool examine_set(Budget& budget);
  bool fit(Budget& budget);
  bool scan(Budget& budget);
  bool judge(Budget& budget);

  void start_pattern_test(PatternTest::Subject subject, std::uint32_t set);
  void keep_survey(const NoiseSurvey::Result& survey);
  bool whole_is_ample() const;
  bool means_drift(float squares) const;
  float evidence(Glitches glitches) const;
  bool give_up_a_group(Thrift thrift);
  void allow_additions();
  bool may_add() const { return may_add_ && next_group_ < most_groups(); }
  void examine_the_rest();
  void examine_pair();

  // One for each depth of the calls above.
  ResumePoint read_resume_ = 0, plan_resume_ = 0, run_resume_ = 0, confirm_resume_ = 0, search_resume_ = 0,
              round_resume_ = 0, leaf_resume_ = 0;
  bool unread_ = true, took_in_ = false, concluded_ = false;
  bool may_revise_ = false, may_add_ = false, shed_ = false, whole_drifts_ = false;
  std::uint8_t round_ = 0, sweep_ = 0, fit_ = 0;
  std::uint8_t most_found_ = 0, patience_ = 0;    // See allow_additions().
  std::uint8_t set_ = 0, next_group_ = 0;         // While the sets are examined.
  PatternTest::Strength signal_, beyond_signal_;  // That all the channels share, and what it leaves.
  float caution_ = 1;                             // The most that the inflation is likely to be.
  TightPairs whole_pairs_, pairs_;                // That one signal leaves, and that the groups leave.
  Prior prior_;
  float most_inflation_ = 1, drift_ = 0, absence_ = 0;  // From the NoiseSurvey.
  Plan* plan_ = nullptr;                                // If null, solve().
  Pacing pacing_;
};

}  // namespace bitflock::detail
