#include "detector/solve.hpp"

#include <algorithm>
#include <cstring>

#include "cluster/kmeans.hpp"
#include "confirm/table_standings.hpp"
#include "track/tracker.hpp"

namespace bitflock::detail {

Solve::Solve(Engine& engine)
    : engine_(engine),
      partition_{engine.memory.labels, engine.config.channels, 0},
      phase_(engine.accumulator != nullptr ? Phase::flushing : Phase::detached) {}

bool Solve::flush(Budget& budget) {
  if (phase_ != Phase::flushing) return true;
  if (!engine_.accumulator->flush(budget)) return false;
  phase_ = Phase::reading;
  revision_ = engine_.accumulator->revision();
  result_.samples = engine_.accumulator->samples();
  return true;
}

void Solve::publish() {
  std::memcpy(memory().records, memory().judging.tracker.drafts, partition_.size * sizeof(ChannelRecord));
  if (memory().strengths != nullptr)
    std::memcpy(memory().strengths, memory().tests.stream.strengths, partition_.size * sizeof(Strength));
  engine_.published = result_;
  engine_.confirmed &= followed_;
}

void Solve::note(Status status) {
  if (status == Status::not_finite) status_ = status;
  if (status == Status::not_converged) findings_.misfit.unexplained = true;
}

void Solve::recall_groups() const {
  for (std::uint32_t channel = 0; channel < partition_.size; ++channel) {
    const std::uint8_t last = memory().records[channel].label;
    if (partition_.takes_part(channel) && last < kMaxGroups) partition_.labels[channel] = last;
  }
}

bool Solve::cluster(std::uint32_t count, std::uint32_t fewer_dimensions, Budget& budget) {
  BITFLOCK_BEGIN(step_resume_);
  partition_.groups = std::min(count, channels_);
  BITFLOCK_RUN(Embedding, *matrix_, partition_, std::max<std::uint32_t>(partition_.groups - fewer_dimensions, 1),
               config().seed, memory().cluster.embedding, memory().scratch);
  note(stage<Embedding>().status());
  if (status_ != Status::ok) return false;
  BITFLOCK_RUN(KMeans, stage<Embedding>().points(), partition_, config().seed, memory().cluster.kmeans);
  partition_.groups = stage<KMeans>().groups();
  BITFLOCK_END;
}

bool Solve::judge_by_table(const Rough* root_samples, float inflation, Budget& budget) {
  const bool free_size = config().size == 0 && config().model != Model::dense_subgraph;
  BITFLOCK_BEGIN(step_resume_);
  BITFLOCK_RUN(TableStandings, GroupTable(*matrix_, partition_, memory().judging.table, memory().scratch),
               TableStandings::Terms{config().model, free_size, root_samples, inflation, 1 - config().confidence,
                                     memory().aside},
               memory().judging.separations, memory().judging.standings);
  findings_.headcount = stage<TableStandings>().headcount();
  BITFLOCK_END;
}

bool Solve::conclude(Budget& budget) {
  BITFLOCK_BEGIN(step_resume_);
  findings_.asked = config().auto_groups ? 0 : most_groups();
  findings_.channels = channels_;
  findings_.open_stream = engine_.accumulator != nullptr && !named_model();
  BITFLOCK_RUN(Tracker, partition_, memory().judging.standings, memory().records,
               Tracker::Terms{config().groups, reserved_, findings_.show_groups(), findings_.ample_evidence(),
                              named_model(), config().model == Model::dense_subgraph},
               memory().judging.tracker);
  findings_.firm = stage<Tracker>().firm();
  findings_.moving = stage<Tracker>().holding();
  result_.moved = stage<Tracker>().moved();
  give_verdict(findings_, config().confidence, result_);
  BITFLOCK_END;
}

}  // namespace bitflock::detail
