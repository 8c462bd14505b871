#include "bitflock/detector.hpp"

#include <algorithm>
#include <cstring>

#include "bitflock/queue.hpp"
#include "detect/graph_source.hpp"
#include "detect/stream_source.hpp"
#include "detect/tracker.hpp"

namespace bitflock {
namespace {

using detail::Phase;
using detail::Scene;

constexpr Config kNoConfig;
constexpr Result kNoResult;

// Why a call cannot go ahead, or ok.
Status check_input(const Scene* scene, bool suits) {
  return scene == nullptr ? Status::not_initialised : suits ? Status::ok : Status::wrong_input;
}

// Drops the solve under way, if any.
void restart(Scene& scene) { static_cast<detail::Progress&>(scene) = {}; }

// A stream of pushes must not keep a solve at its first stage for ever.
void finish_flush(Scene& scene) {
  scene.budget = Budget();
  detail::flush_stream(scene);
}

// Samples that can be pushed at no cost to the solve under way.
std::uint32_t room(const Scene& scene) {
  return scene.phase == Phase::detached ? ~0U : scene.phase == Phase::reading ? scene.accumulator->room() : 0;
}

}  // namespace

Status Detector::init(const Config& config, const detail::Parts& parts, void* buffer, std::size_t bytes) {
  Status status = check(config);
  if (status != Status::ok) return status;
  const detail::PartBytes part_bytes = detail::part_bytes(config, parts);
  Arena arena;
  detail::DetectorMemory memory = detail::DetectorMemory::carve(arena, config, part_bytes);
  status = check_buffer(buffer, bytes, arena.used());
  if (status != Status::ok) {
    fault_.bytes_needed = arena.used();
    return status;
  }
  arena = Arena(buffer);
  memory = detail::DetectorMemory::carve(arena, config, part_bytes);
  scene_ = &detail::set_scene(config, detail::pipeline_for(config, parts), memory);
  if (parts.source.open != nullptr) parts.source.open(*scene_, config, memory.source);
  return Status::ok;
}

Status Detector::push(const std::uint8_t* samples, std::size_t count, const std::uint8_t* present) {
  if (scene_ == nullptr) return Status::not_initialised;
  Accumulator* const accumulator = scene_->accumulator;
  if (accumulator == nullptr) return Status::wrong_input;
  if (scene_->phase == Phase::flushing) finish_flush(*scene_);
  return accumulator->push_bits(samples, count, present);
}

Status Detector::push(const float* samples, std::size_t count, const std::uint8_t* present) {
  const Status status = check_input(scene_, config().input == Input::real);
  if (status != Status::ok) return status;
  if (scene_->phase == Phase::flushing) finish_flush(*scene_);
  return moments()->push_values(samples, count, present, &fault_);
}

Status Detector::drain(SampleQueue& queue) {
  Status status = check_input(scene_, config().input != Input::graph && queue.channels() == config().channels);
  // Two runs reach round the ring. Stopping there keeps a fast producer from holding the caller for ever.
  for (int run = 0; status == Status::ok && run < 2; ++run) {
    const SampleQueue::Run waiting = queue.peek();
    const std::uint32_t count = std::min(waiting.count, room(*scene_));
    if (count == 0) break;
    status = push(waiting.samples, count);
    if (status == Status::ok) queue.release(count);
  }
  return status;
}

Status Detector::set_graph(const Operator& graph) {
  const Status status = check_input(scene_, config().input == Input::graph && graph.size() == config().channels);
  if (status != Status::ok) return status;
  restart(*scene_);
  scene_->graph = &graph;
  return Status::ok;
}

Status Detector::step(std::uint32_t budget) {
  if (scene_ == nullptr) return Status::not_initialised;
  Scene& scene = *scene_;
  const Accumulator* stream = scene.accumulator;
  const bool disturbed = scene.phase == Phase::reading && stream->revision() != scene.revision;
  if (disturbed || !scene.solving) {
    restart(scene);
    if (disturbed) return Status::interrupted;
    if (stream != nullptr ? stream->samples() == 0 : scene.graph == nullptr) return Status::no_data;
    scene.solving = true;
  }
  scene.budget = Budget(budget);
  while (scene.slot < detail::Pipeline::kSlots) {
    detail::Stage* const stage = scene.pipeline.stages[scene.slot];
    if (scene.visitor != nullptr) {
      scene.visit();
    } else if (stage == nullptr || stage(scene)) {
      ++scene.slot;
    }
    if (scene.budget.empty()) return Status::in_progress;
  }
  std::memcpy(scene.memory.records, detail::drafts_of(scene), scene.size() * sizeof(detail::ChannelRecord));
  scene.published = scene.result;
  scene.solving = false;
  scene.phase = Phase::detached;
  return Status::ok;
}

Status Detector::solve() {
  if (scene_ != nullptr) restart(*scene_);
  return step(Budget::kUnlimited);
}

bool Detector::solving() const { return scene_ != nullptr && scene_->solving; }

const Result& Detector::result() const { return scene_ != nullptr ? scene_->published : kNoResult; }

const Config& Detector::config() const { return scene_ != nullptr ? scene_->config : kNoConfig; }

ChannelResult Detector::channel(std::uint32_t index) const {
  const detail::ChannelRecord& record =
      scene_ != nullptr && index < scene_->size() ? scene_->memory.records[index] : detail::kNoRecord;
  return {record.label < kMaxGroups ? record.label : kUnassigned, detail::reason_of(record.label), record.moved != 0,
          record.inverted != 0, static_cast<float>(record.margin) * (1.0F / 64)};
}

CountAccumulator* Detector::counts() {
  if (check_input(scene_, config().input == Input::binary) != Status::ok) return nullptr;
  return static_cast<CountAccumulator*>(scene_->accumulator);
}

MomentAccumulator* Detector::moments() {
  if (check_input(scene_, config().input == Input::real) != Status::ok) return nullptr;
  return static_cast<MomentAccumulator*>(scene_->accumulator);
}

const Operator* Detector::matrix() const { return scene_ != nullptr ? scene_->matrix : nullptr; }

Status Detector::residual(Residual& residual) {
  if (scene_ == nullptr) return Status::not_initialised;
  Scene& scene = *scene_;
  if (scene.solving || scene.result.assigned < detail::kFewestToTest) return Status::no_data;
  scene.budget = Budget();
  scene.noise_edge = scene.noise_offset = 0;
  scene.group = detail::kEveryone;
  const float members = scene.margins.channels;  // The result's count leaves out those that follow no group.
  if (scene.accumulator == nullptr) {
    detail::retest_graph(members, scene);
  } else if (scene.config.copy || scene.accumulator->revision() == scene.revision) {
    while (!scene.pipeline.test(members, scene)) scene.visit();
  }
  if (!(scene.noise_edge + scene.noise_offset > 0)) return Status::no_data;
  residual = {&scene.product, scene.noise_edge, scene.noise_offset};
  return Status::ok;
}

}  // namespace bitflock
