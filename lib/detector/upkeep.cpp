// What Config::health adds to a Detector: its steps, and the calls that concern single channels.

#include <algorithm>

#include "detector/stream_solve.hpp"
#include "track/health.hpp"

namespace bitflock {
namespace detail {

class Upkeep {
 public:
  static void open(Engine& engine);
  static bool leave_out(Budget& budget, Solve& any);
  static bool examine(Budget& budget, Solve& any);
  static bool restore(Budget& budget, Solve& any);

 private:
  static void choose_who_rests(StreamSolve& solve);
};

const HealthSteps kHealthSteps{Upkeep::open, Upkeep::leave_out, Upkeep::examine, Upkeep::restore};

void Upkeep::open(Engine& engine) {
  Arena arena(engine.memory.health);
  const HealthMemory fresh = HealthMemory::carve(arena, engine.config);
  new (engine.memory.health) HealthMemory(fresh);
  std::fill_n(fresh.vitals, engine.config.channels, Vitals{});
  fresh.left_out.clear(engine.config.channels);
}

// A group with fewer than two channels awake cannot be tested, so it rests as a whole and keeps its number. If that
// leaves fewer than two groups, there is nothing to tell apart, and every channel rests.
void Upkeep::choose_who_rests(StreamSolve& solve) {
  HealthMemory& health = *solve.memory().health;
  const std::uint32_t size = solve.partition_.size;
  const auto group_bit = [&](std::uint32_t channel) {
    const std::uint32_t label = solve.memory().records[channel].label;
    return label < kMaxGroups && solve.engine_.published.verdict != Verdict::none ? 1U << label : 0;
  };
  std::uint32_t resting = 0, awake = 0, awake_twice = 0;
  for (std::uint32_t channel = 0; channel < size; ++channel) {
    if (health.vitals[channel].resting) {
      resting |= group_bit(channel);
    } else {
      awake_twice |= awake & group_bit(channel);
      awake |= group_bit(channel);
    }
  }
  solve.reserved_ = resting & ~awake_twice;
  const bool all = solve.reserved_ != 0 && count_bits(awake & ~solve.reserved_) < 2;
  health.left_out.clear(size);
  for (std::uint32_t channel = 0; channel < size; ++channel) {
    if (all || health.vitals[channel].resting || (group_bit(channel) & solve.reserved_) != 0)
      health.left_out.add(channel);
  }
  health.switched = false;
}

bool Upkeep::leave_out(Budget& budget, Solve& any) {
  auto& solve = static_cast<StreamSolve&>(any);
  solve.memory().health->read = solve.engine_.accumulator->retention();
  if (solve.matrix_ == nullptr) choose_who_rests(solve);
  for (std::uint32_t channel = 0; channel < solve.partition_.size; ++channel) {
    if (solve.memory().health->left_out.has(channel)) solve.leave_out(channel);
  }
  budget.spend(48 * solve.partition_.size);
  return true;
}

bool Upkeep::examine(Budget& budget, Solve& any) {
  auto& solve = static_cast<StreamSolve&>(any);
  HealthMemory& health = *solve.memory().health;
  const std::uint32_t size = solve.partition_.size;
  const auto* const moments =
      solve.config().input == Input::real ? static_cast<const MomentAccumulator*>(solve.engine_.accumulator) : nullptr;
  BITFLOCK_BEGIN(solve.step_resume_);
  if (!begin_reading(health, solve.result_.samples)) BITFLOCK_FINISH;
  solve.start<HomeLinks>(solve.correlations(), solve.memory().records, solve.config().groups,
                         solve.config().ignore_polarity, health, solve.tests().fresh_sums()[0], solve.memory().scratch);
  BITFLOCK_AWAIT(solve.stage<HomeLinks>().run(budget));
  solve.start<Readout>(solve.fitted_.noise.summaries, moments, size, health);
  BITFLOCK_AWAIT(solve.stage<Readout>().run(budget));
  solve.start<Diagnosis>(size, health);
  BITFLOCK_AWAIT(solve.stage<Diagnosis>().run(budget));
  BITFLOCK_END;
}

// Gives the resting channels back what they had, and shows the faults that have been found.
bool Upkeep::restore(Budget& budget, Solve& any) {
  auto& solve = static_cast<StreamSolve&>(any);
  const DetectorMemory& memory = solve.memory();
  Result& result = solve.result_;
  if (solve.channels_ == 0 && solve.reserved_ != 0) {
    const Result now = result;
    result = solve.engine_.published;
    result.samples = now.samples;
    result.wild_values = now.wild_values;
    result.moved = 0;
  }
  result.assigned = result.firm = result.faulty = 0;
  std::uint32_t groups = 0;
  for (std::uint32_t channel = 0; channel < solve.partition_.size; ++channel) {
    ChannelRecord& draft = memory.judging.tracker.drafts[channel];
    if (memory.health->left_out.has(channel)) {
      draft = memory.records[channel];
      draft.moved = false;
      solve.tests().strengths[channel] = memory.strengths[channel];
    }
    if (draft.label < kMaxGroups) ++result.assigned, groups |= 1U << draft.label;
    result.firm += draft.firm;
    Vitals& vitals = memory.health->vitals[channel];
    vitals.flagged = vitals.found != vitals.health;
    vitals.health = vitals.found;
    if (vitals.health != Health::ok) ++result.faulty;
  }
  const std::uint32_t more = count_bits(groups) - std::min<std::uint32_t>(result.groups, count_bits(groups));
  result.groups = static_cast<std::uint8_t>(result.groups + more);
  if (result.verdict != Verdict::none)
    result.supported_groups = static_cast<std::uint8_t>(result.supported_groups + more);
  budget.spend(48 * solve.partition_.size);
  return true;
}

}  // namespace detail

namespace {

template <class Change>
Status change_vitals(detail::Engine* engine, std::uint32_t channel, Change change) {
  if (engine == nullptr) return Status::not_initialised;
  if (!engine->config.health) return Status::bad_config;
  if (channel >= engine->config.channels) return Status::bad_index;
  change(engine->memory.health->vitals[channel]);
  return Status::ok;
}

}  // namespace

Status Detector::clear_health(std::uint32_t channel) {
  return change_vitals(engine_, channel, [this](detail::Vitals& vitals) {
    if (vitals.health != Health::ok) --engine_->published.faulty;
    start_afresh(vitals);
  });
}

Status Detector::switch_off(std::uint32_t channel) {
  return change_vitals(engine_, channel, [this](detail::Vitals& vitals) {
    engine_->memory.health->switched |= !vitals.resting;
    vitals.off = vitals.was_off = vitals.resting = true;
    vitals.loss = vitals.stillness = detail::Rough(0);
  });
}

Status Detector::switch_on(std::uint32_t channel) {
  return change_vitals(engine_, channel, [](detail::Vitals& vitals) { vitals.off = false; });
}

}  // namespace bitflock
