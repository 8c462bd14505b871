#include "bitflock/detector.hpp"

#include <algorithm>
#include <new>

#include "bitflock/queue.hpp"
#include "detect/engine.hpp"

namespace bitflock {
namespace {

constexpr Config kNoConfig;
constexpr Result kNoResult;

// Why a call cannot go ahead, or ok.
Status check_input(const detail::Engine* engine, bool suits) {
  return engine == nullptr ? Status::not_initialised : suits ? Status::ok : Status::wrong_input;
}

}  // namespace

Status Detector::init(const Config& config, const detail::Stages& stages, void* buffer, std::size_t bytes) {
  const Status status = check(config);
  return status == Status::ok ? build(config, stages, buffer, bytes) : status;
}

Status Detector::build(const Config& config, const detail::Stages& stages, void* buffer, std::size_t bytes) {
  static_assert(sizeof(detail::Engine) <= sizeof(detail::DetectorMemory::Object));
  Arena counter;
  detail::DetectorMemory memory = detail::DetectorMemory::carve(counter, config, stages);
  const Status status = check_buffer(buffer, bytes, counter.used());
  if (status != Status::ok) {
    fault_.bytes_needed = counter.used();
    return status;
  }
  Arena arena(buffer);
  memory = detail::DetectorMemory::carve(arena, config, stages);
  engine_ = new (memory.object) detail::Engine(config, stages, memory);
  return Status::ok;
}

Status Detector::push(const std::uint8_t* samples, std::size_t count, const std::uint8_t* present) {
  const Status status = check_input(engine_, config().input != Input::graph);
  if (status != Status::ok) return status;
  detail::StreamSource& stream = *engine_->stream();
  stream.finish_flush();
  return stream.accumulator().push_bits(samples, count, present);
}

Status Detector::push(const float* samples, std::size_t count, const std::uint8_t* present) {
  const Status status = check_input(engine_, config().input == Input::real);
  if (status != Status::ok) return status;
  engine_->stream()->finish_flush();
  return moments()->push_values(samples, count, present, &fault_);
}

Status Detector::drain(SampleQueue& queue) {
  Status status = check_input(engine_, config().input != Input::graph && queue.channels() == config().channels);
  // Two runs reach round the ring. Stopping there keeps a fast producer from holding the caller for ever.
  for (int run = 0; status == Status::ok && run < 2; ++run) {
    const SampleQueue::Run waiting = queue.peek();
    const std::uint32_t count = std::min(waiting.count, engine_->stream()->room());
    if (count == 0) break;
    status = push(waiting.samples, count);
    if (status == Status::ok) queue.release(count);
  }
  return status;
}

Status Detector::set_graph(const Operator& graph) {
  const Status status = check_input(engine_, config().input == Input::graph && graph.size() == config().channels);
  if (status != Status::ok) return status;
  engine_->restart();
  engine_->graph()->set(graph);
  return Status::ok;
}

Status Detector::step(std::uint32_t budget) {
  if (engine_ == nullptr) return Status::not_initialised;
  const detail::StreamSource* stream = engine_->stream();
  if (stream != nullptr && stream->disturbed()) {
    engine_->restart();
    return Status::interrupted;
  }
  if (!solving() && (stream != nullptr ? stream->accumulator().samples() == 0 : !engine_->graph()->ready())) {
    return Status::no_data;
  }
  Budget left(budget);
  return engine_->run(left) ? Status::ok : Status::in_progress;
}

Status Detector::solve() {
  if (engine_ != nullptr) engine_->restart();
  return step(Budget::kUnlimited);
}

bool Detector::solving() const { return engine_ != nullptr && engine_->solving(); }

const Result& Detector::result() const { return engine_ != nullptr ? engine_->result() : kNoResult; }

const Config& Detector::config() const { return engine_ != nullptr ? engine_->scene().config : kNoConfig; }

ChannelResult Detector::channel(std::uint32_t index) const {
  if (index >= config().channels) return {kUnassigned, Reason::absent};
  const detail::ChannelRecord& record = engine_->scene().memory.records[index];
  return {record.label < kMaxGroups ? record.label : kUnassigned, detail::reason_of(record.label), record.moved != 0,
          record.inverted != 0, static_cast<float>(record.margin) * (1.0F / 64)};
}

CountAccumulator* Detector::counts() {
  if (check_input(engine_, config().input == Input::binary) != Status::ok) return nullptr;
  return static_cast<CountAccumulator*>(&engine_->stream()->accumulator());
}

MomentAccumulator* Detector::moments() {
  if (check_input(engine_, config().input == Input::real) != Status::ok) return nullptr;
  return static_cast<MomentAccumulator*>(&engine_->stream()->accumulator());
}

const Operator* Detector::matrix() const { return engine_ != nullptr ? engine_->scene().matrix : nullptr; }

Status Detector::residual(Residual& residual) {
  if (engine_ == nullptr) return Status::not_initialised;
  return engine_->residual(residual) ? Status::ok : Status::no_data;
}

}  // namespace bitflock
