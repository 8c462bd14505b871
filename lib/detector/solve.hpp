#pragma once

#include <new>

#include "bitflock/detector.hpp"
#include "confirm/verdict.hpp"
#include "support/partition.hpp"
#include "support/resumable.hpp"
#include "support/strict_float.hpp"

namespace bitflock::detail {

// Makes an object in memory that was set aside for it. Out of line, so that the arguments leave the stack before it
// runs.
template <class Object, class Room, class... Arguments>
[[gnu::noinline]] Object* make_in(Room* room, Arguments&&... arguments) {
  static_assert(sizeof(Object) <= sizeof(Room) && std::is_trivially_destructible_v<Object>);
  return new (room) Object(static_cast<Arguments&&>(arguments)...);
}

template <class Object>
Object& object_in(void* room) {
  return *std::launder(static_cast<Object*>(room));
}

// One solve, from its input to the drafts of the channels' records. It runs the stages in order, one at a time, and
// hands each the results of those before. The optional steps of parts.hpp are its friends.
class Solve {
 public:
  // How it stands to the accumulator.
  enum class Phase : std::uint8_t { flushing, reading, detached };

  // True once it has ended. It stays so.
  bool advance(Budget& budget) {
    ended_ = ended_ || run(budget) || status_ != Status::ok;
    return ended_;
  }

  // ok, or not_finite with its place.
  Status status() const { return status_; }
  virtual Fault fault() const { return {}; }
  const Result& result() const { return result_; }
  const Operator* matrix() const { return matrix_; }
  Phase phase() const { return ended_ ? Phase::detached : phase_; }
  // Whether the totals have changed since it began to read them.
  bool overtaken() const { return phase_ == Phase::reading && engine_.accumulator->revision() != revision_; }
  // Goes on with the flush that begins a stream's solve. True once that is done.
  bool flush(Budget& budget);

  // Whether poll() began it.
  bool followed() const { return followed_; }
  // After the end: gives the detector its result.
  void publish();

  // After the end: repeats the test for groups, unsliced. False if there was nothing to test.
  virtual bool residual(Residual& residual) = 0;

 protected:
  explicit Solve(Engine& engine);
  ~Solve() = default;

  friend class Following;
  friend class Upkeep;
  friend Step copy_correlations, orient_channels, mark_inverted, split_pairs_by_sdp, split_by_model;

  virtual bool run(Budget& budget) = 0;

  const Config& config() const { return engine_.config; }
  const DetectorMemory& memory() const { return engine_.memory; }
  bool named_model() const { return config().model != Model::general; }
  // The number of groups that is proposed first.
  std::uint32_t first_count() const { return config().auto_groups ? 2 : most_groups(); }
  std::uint32_t most_groups() const { return config().groups - count_bits(reserved_); }
  bool take(Step* step, Budget& budget) { return step == nullptr || step(*this, budget); }
  // Keeps a solver's failure. One that has merely not converged leaves the question open, and so bars `settled`.
  void note(Status status);

  template <class Stage, class... Arguments>
  void start(Arguments&&... arguments) {
    make_in<Stage>(&room_, static_cast<Arguments&&>(arguments)...);
  }
  template <class Stage>
  Stage& stage() {
    return object_in<Stage>(&room_);
  }

  // Labels the channels that take part with the groups of the last solve, for the next proposal to start from.
  void recall_groups() const;
  // Splits the channels into at most `count` groups, by `count - fewer_dimensions` eigenvectors.
  bool cluster(std::uint32_t count, std::uint32_t fewer_dimensions, Budget& budget);
  // Margins from the rows of the matrix, for a graph or a named model.
  bool judge_by_table(const Rough* root_samples, float inflation, Budget& budget);
  // Drafts the records, and gives the verdict.
  bool conclude(Budget& budget);

  Engine& engine_;
  const Operator* matrix_ = nullptr;  // With a zero diagonal, and entries of at most about 1.
  const float* signs_ = nullptr;      // With ignore_polarity, what the matrix has multiplied each channel by.
  Partition partition_;
  std::uint32_t channels_ = 0;  // That take part.
  std::uint32_t revision_ = 0;
  std::uint32_t reserved_ = 0;   // A bit for the number of each group that is switched off.
  std::uint32_t cursor_ = 0;     // Of an optional step.
  ResumePoint step_resume_ = 0;  // Of an optional step, or of one of the three above.
  Phase phase_;
  Status status_ = Status::ok;
  bool ended_ = false, followed_ = false;
  Findings findings_;
  Result result_;

 private:
  StageRoom room_;
};

}  // namespace bitflock::detail

// In a sliced member of a Solve: starts a stage with these arguments, and pauses until it has run.
#define BITFLOCK_RUN(Stage, ...)                \
  do {                                          \
    start<Stage>(__VA_ARGS__);                  \
    BITFLOCK_AWAIT(stage<Stage>().run(budget)); \
  } while (false)
