#include "bitflock/detector.hpp"

#include <algorithm>

#include "bitflock/queue.hpp"
#include "detector/solve.hpp"
#include "support/margin.hpp"
#include "track/tracker.hpp"

namespace bitflock {
namespace {

using detail::Engine;
using Phase = detail::Solve::Phase;

constexpr Config kNoConfig;
constexpr Result kNoResult;
// Small enough that little is done past the end of a phase.
constexpr std::uint32_t kCatchUpSlice = 1U << 14;

// Why a call cannot go ahead, or ok.
Status check_input(const Engine* engine, bool suits) {
  return engine == nullptr ? Status::not_initialised : suits ? Status::ok : Status::wrong_input;
}

Phase phase(const Engine& engine) { return engine.solving ? engine.solve->phase() : Phase::detached; }

// Samples that can be pushed at no cost to the solve under way.
std::uint32_t room(const Engine& engine) {
  return phase(engine) == Phase::detached ? ~0U : phase(engine) == Phase::reading ? engine.accumulator->room() : 0;
}

// Runs the solve under way until it has made room for some samples, or no longer reads the accumulator.
void catch_up(Engine& engine, std::size_t count) {
  while (phase(engine) != Phase::detached && room(engine) < count && !engine.solve->overtaken()) {
    Budget slice(kCatchUpSlice);
    engine.solve->advance(slice);
  }
  engine.caught_up = true;
}

// A push that overfills the batch changes the totals, and the solve that reads them must start again. So that a steady
// stream cannot do that for ever, such a push first finishes the reading, if that is only a copy, if the last solve
// was overtaken too, or if poll() began it.
void prepare_push(Engine& engine, std::size_t count) {
  if (phase(engine) == Phase::detached) return;
  Budget unlimited;
  engine.solve->flush(unlimited);
  if (count > room(engine) && (engine.crowded || engine.config.copy || engine.solve->followed()))
    catch_up(engine, count);
}

}  // namespace

void Engine::forget_groups() {
  std::fill_n(memory.records, config.channels, kNoRecord);
  if (memory.strengths != nullptr) std::fill_n(memory.strengths, config.channels, Strength{0});
  if (steps.health != nullptr) steps.health->open(*this);
}

Status Engine::begin_solve() {
  if (accumulator != nullptr ? accumulator->samples() == 0 : graph == nullptr) return Status::no_data;
  solve = steps.begin(*this);
  solving = true;
  caught_up = false;
  return Status::ok;
}

Status Engine::advance(std::uint32_t budget, Fault& fault) {
  if (phase(*this) == Phase::reading && solve->overtaken()) {
    drop_solve();
    crowded = true;
    return Status::interrupted;
  }
  Budget left(budget);
  if (!solve->advance(left)) return Status::in_progress;
  solving = false;
  crowded = caught_up;
  const Status status = solve->status();
  if (status == Status::ok) {
    solve->publish();
  } else {
    fault = solve->fault();
    solve = nullptr;
  }
  return status;
}

Status Detector::init(const Config& config, const detail::Parts& parts, void* buffer, std::size_t bytes) {
  Status status = check(config);
  if (status != Status::ok) return status;
  const detail::PartBytes part_bytes = detail::part_bytes(config, parts);
  const std::uint64_t needed = Engine::bytes_needed(config, part_bytes);
  status = check_buffer(buffer, bytes, needed);
  if (status != Status::ok) {
    fault_.bytes_needed = needed;
    return status;
  }
  engine_ = Engine::make(buffer, config, part_bytes, detail::steps_for(config, parts));
  if (parts.source.open != nullptr) engine_->own(parts.source.open(config, engine_->memory.source));
  return Status::ok;
}

Status Detector::push(const std::uint8_t* samples, std::size_t count, const std::uint8_t* present) {
  if (engine_ == nullptr) return Status::not_initialised;
  if (engine_->accumulator == nullptr || engine_->config.frames) return Status::wrong_input;
  if (engine_->solving) prepare_push(*engine_, count);
  return engine_->accumulator->push_bits(samples, count, present);
}

Status Detector::push(const float* samples, std::size_t count, const std::uint8_t* present) {
  const Status status = check_input(engine_, config().input == Input::real && !config().frames);
  if (status != Status::ok) return status;
  prepare_push(*engine_, count);
  return moments()->push_values(samples, count, present, &fault_);
}

Status Detector::push(const std::int16_t* frames, std::size_t count, const std::uint8_t* present) {
  const Status status = check_input(engine_, config().frames);
  if (status != Status::ok) return status;
  prepare_push(*engine_, count);
  return engine_->push_frames(frames, count, present);
}

Status Detector::drain(SampleQueue& queue) {
  Status status = check_input(engine_, config().input != Input::graph && queue.channels() == config().channels &&
                                           queue.carries_frames() == config().frames);
  if (status != Status::ok) return status;
  // Samples wait for a solve, but only in half of the queue. The other half is for those that come while it catches up.
  if (const std::uint32_t waiting = engine_->solving ? queue.size() : 0; waiting != 0 && waiting > room(*engine_)) {
    const std::uint32_t patience = config().copy ? 0 : queue.capacity() / 2;
    if (waiting - room(*engine_) > patience) catch_up(*engine_, waiting - patience);
  }
  // Two runs reach round the ring. Stopping there keeps a fast producer from holding the caller for ever.
  for (int run = 0; status == Status::ok && run < 2; ++run) {
    const SampleQueue::Run waiting = queue.peek();
    const std::uint32_t count = std::min(waiting.count, room(*engine_));
    if (count == 0) break;
    status = config().frames ? engine_->push_frames(waiting.frames, count, nullptr)
                             : engine_->accumulator->push_bits(waiting.samples, count, nullptr);
    if (status == Status::ok) queue.release(count);
  }
  return status;
}

Status Detector::set_graph(const Operator& graph) {
  const Status status = check_input(engine_, config().input == Input::graph && graph.size() == config().channels);
  if (status != Status::ok) return status;
  engine_->drop_solve();
  engine_->graph = &graph;
  return Status::ok;
}

Status Detector::step(std::uint32_t budget) {
  if (engine_ == nullptr) return Status::not_initialised;
  const Status status = engine_->solving && !engine_->solve->followed() ? Status::ok : engine_->begin_solve();
  return status == Status::ok ? engine_->advance(budget, fault_) : status;
}

Status Detector::solve() {
  if (engine_ != nullptr) engine_->solving = false;
  return step(Budget::kUnlimited);
}

bool Detector::solving() const { return engine_ != nullptr && engine_->solving; }

const Result& Detector::result() const { return engine_ != nullptr ? engine_->published : kNoResult; }

const Config& Detector::config() const { return engine_ != nullptr ? engine_->config : kNoConfig; }

ChannelResult Detector::channel(std::uint32_t index) const {
  const bool known = index < config().channels;
  const detail::ChannelRecord& record = known ? engine_->memory.records[index] : detail::kNoRecord;
  const bool real = known && config().input == Input::real;
  ChannelResult found{record.label < kMaxGroups ? static_cast<std::uint8_t>(record.label) : kUnassigned,
                      detail::reason_of(record.label),
                      record.moved != 0,
                      record.inverted != 0,
                      detail::unpack_margin(record.margin),
                      record.firm != 0,
                      real ? static_cast<const MomentAccumulator*>(engine_->accumulator)->wild_values(index) : 0};
  if (!known || engine_->memory.strengths == nullptr) return found;
  found.strength = engine_->memory.strengths[index] * (1 / detail::kStrengthSteps);
  if (engine_->memory.health == nullptr) return found;
  const detail::Vitals& vitals = engine_->memory.health->vitals[index];
  found.health = vitals.health;
  found.flagged = vitals.flagged;
  found.off = vitals.off;
  return found;
}

CountAccumulator* Detector::counts() {
  if (check_input(engine_, config().input == Input::binary) != Status::ok) return nullptr;
  return static_cast<CountAccumulator*>(engine_->accumulator);
}

MomentAccumulator* Detector::moments() {
  if (check_input(engine_, config().input == Input::real) != Status::ok) return nullptr;
  return static_cast<MomentAccumulator*>(engine_->accumulator);
}

const Operator* Detector::matrix() const {
  return engine_ != nullptr && engine_->solve != nullptr ? engine_->solve->matrix() : nullptr;
}

Status Detector::residual(Residual& residual) {
  if (engine_ == nullptr) return Status::not_initialised;
  if (engine_->solving || engine_->solve == nullptr || engine_->solve->overtaken()) return Status::no_data;
  return engine_->solve->residual(residual) ? Status::ok : Status::no_data;
}

}  // namespace bitflock
