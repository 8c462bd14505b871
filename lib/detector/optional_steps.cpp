// The steps of a solve that only some configurations take, and only those link.

#include "cluster/pair_split.hpp"
#include "cluster/polarity.hpp"
#include "detector/stream_solve.hpp"
#include "kernels/vector.hpp"
#include "operators/rows.hpp"

namespace bitflock::detail {
namespace {

template <class Memory>
Memory part_in(void* buffer, const Config& config) {
  Arena arena(buffer);
  return Memory::carve(arena, config);
}

// These three are out of line, so that their large frames are not on the stack during the solve.

[[gnu::noinline]] void start_pair_split(const Engine& engine, const Operator& matrix, const Partition& partition) {
  const auto part = part_in<PairSplitMemory>(engine.memory.split, engine.config);
  make_in<PairSplit>(part.object, matrix, partition, engine.config.seed, part.workspace, engine.memory.scratch);
}

[[gnu::noinline]] void start_estimator(const Engine& engine, const Operator& matrix) {
  const auto part = part_in<ModelMemory>(engine.memory.split, engine.config);
  make_in<Estimator>(part.estimator)->start(matrix, engine.config, part.workspace, part.sides, engine.steps.estimator);
}

[[gnu::noinline]] void take_sides(const Engine& engine, const Partition& partition) {
  const std::uint8_t* const sides = part_in<ModelMemory>(engine.memory.split, engine.config).sides;
  if (sides == nullptr) __builtin_unreachable();  // Only an arena that counts gives null.
  for (std::uint32_t channel = 0; channel < partition.size; ++channel) {
    if (partition.takes_part(channel)) partition.put(channel, sides[channel]);
  }
}

}  // namespace

bool copy_correlations(Solve& solve, Budget& budget) {
  auto& stream = static_cast<StreamSolve&>(solve);
  const auto part = part_in<CopyMemory>(solve.memory().copy, solve.config());
  const std::uint32_t size = solve.partition_.size, stride = target::stride_for(size);
  while (solve.cursor_ < size) {
    const std::uint32_t channel = solve.cursor_++;
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): only an arena that is counting hands out null.
    part.summaries[channel] = solve.engine_.accumulator->summary(channel);
    const Row row = stream.live_correlations().row(channel, solve.memory().scratch);
    kernels::scale(part.values + std::size_t{channel} * stride, 1, row.values, size);
    stream.copy_overlaps(channel, part.overlaps);
    if (budget.exhaust(Summaries::kCost + 2 * row_cost(row))) return false;
  }
  solve.cursor_ = 0;
  make_in<DenseMatrix>(part.matrix, part.values, size, stride);
  stream.read_copy(part);
  solve.phase_ = Solve::Phase::detached;
  return true;
}

bool orient_channels(Solve& solve, Budget& budget) {
  const auto part = part_in<PolarityMemory>(solve.memory().polarity, solve.config());
  BITFLOCK_BEGIN(solve.step_resume_);
  solve.start<Orientation>(*solve.matrix_, part.signs, solve.memory().scratch);
  BITFLOCK_AWAIT(solve.stage<Orientation>().run(budget));
  solve.matrix_ =
      make_in<AdjustedMatrix>(part.matrix, *solve.matrix_, Adjustment{part.signs, nullptr, {}, nullptr}, part.scratch);
  solve.signs_ = part.signs;
  BITFLOCK_END;
}

bool mark_inverted(Solve& solve, Budget& budget) {
  while (solve.cursor_ < solve.partition_.groups) {
    mark_inversions(solve.partition_, solve.cursor_++, solve.signs_, solve.memory().judging.standings);
    if (budget.exhaust(4 * kernels::pass_cost(solve.partition_.size))) return false;
  }
  solve.cursor_ = 0;
  return true;
}

bool split_pairs_by_sdp(Solve& solve, Budget& budget) {
  BITFLOCK_BEGIN(solve.step_resume_);
  start_pair_split(solve.engine_, *solve.matrix_, solve.partition_);
  BITFLOCK_AWAIT(first_in<PairSplit>(solve.memory().split).run(budget));
  solve.result_.certified = first_in<PairSplit>(solve.memory().split).certified();
  BITFLOCK_END;
}

// The model's sizes count every channel, so the estimator labels even those that take no part.
bool split_by_model(Solve& solve, Budget& budget) {
  BITFLOCK_BEGIN(solve.step_resume_);
  start_estimator(solve.engine_, *solve.matrix_);
  BITFLOCK_AWAIT(first_in<Estimator>(solve.memory().split).run(budget));
  solve.result_.certified = first_in<Estimator>(solve.memory().split).certified();
  solve.result_.unique = first_in<Estimator>(solve.memory().split).unique();
  solve.partition_.groups = 2;
  take_sides(solve.engine_, solve.partition_);
  budget.spend(16 * solve.partition_.size);
  BITFLOCK_END;
}

bool judge_stream_by_model(Budget& budget, Solve& solve) {
  return static_cast<StreamSolve&>(solve).judge_by_model(budget);
}

}  // namespace bitflock::detail
