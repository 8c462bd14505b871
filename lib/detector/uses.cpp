// What a Detector tells of its groups besides their members.

#include <algorithm>
#include <tuple>

#include "detector/stream_solve.hpp"

namespace bitflock {
namespace {

// A strength is an estimate, and no channel is trusted to be more exact than this share of noise.
constexpr float kLeastNoise = 0.02F;

Status check_stream(const detail::Engine* engine) {
  if (engine == nullptr) return Status::not_initialised;
  return engine->accumulator == nullptr ? Status::wrong_input : engine->solving ? Status::no_data : Status::ok;
}

}  // namespace

Status Detector::correlations(std::uint32_t channel, float* row) const {
  if (const Status status = check_stream(engine_); status != Status::ok) return status;
  if (channel >= config().channels) return Status::bad_index;
  if (engine_->solve == nullptr || engine_->solve->overtaken()) return Status::no_data;
  const Row found = static_cast<const detail::StreamSolve*>(engine_->solve)->correlations().row(channel, row);
  for (std::uint32_t column = 0; column < found.count; ++column) row[column] = clamped(found.values[column], -1, 1);
  row[channel] = 1;
  return Status::ok;
}

std::uint32_t Detector::representatives(std::uint32_t group, std::uint32_t* channels, std::uint32_t most) const {
  const auto merit = [this](std::uint32_t index) {
    const ChannelResult found = channel(index);
    return std::make_tuple(found.firm, found.strength, found.margin);
  };
  std::uint32_t count = 0;
  for (std::uint32_t index = 0; group < kMaxGroups && index < config().channels; ++index) {
    if (const ChannelResult found = channel(index); found.group != group || found.health != Health::ok) continue;
    std::uint32_t place = count;
    for (; place != 0 && merit(channels[place - 1]) < merit(index); --place) {
      if (place < most) channels[place] = channels[place - 1];
    }
    if (place < most) channels[place] = index;
    count = std::min(count + 1, most);
  }
  return count;
}

// Bartlett's estimate: a channel of strength s weighs s / (1 - s^2).
Status Detector::signal_terms(SignalTerm* terms) const {
  if (const Status status = check_stream(engine_); status != Status::ok) return status;
  float shares[kMaxGroups] = {};
  for (std::uint32_t index = 0; index < config().channels; ++index) {
    const ChannelResult found = channel(index);
    const ChannelSummary summary = engine_->accumulator->summary(index);
    SignalTerm& term = terms[index] = {};
    const bool rests = config().health && engine_->memory.health->vitals[index].resting;
    if (found.group == kUnassigned || found.strength <= 0 || found.health != Health::ok || rests ||
        summary.variance == 0)
      continue;
    const float weight = found.strength / larger(1 - square(found.strength), kLeastNoise);
    term.group = found.group;
    term.centre = summary.mean;
    if (config().input == Input::real)
      term.centre += static_cast<const MomentAccumulator*>(engine_->accumulator)->trend(index);
    term.thresholded = detail::has_levels(config());
    if (term.thresholded) term.threshold = engine_->source<detail::BinaryFrameMemory>().levels.whole_level(index);
    term.weight = (found.inverted ? -weight : weight) / square_root(summary.variance);
    term.share = weight * found.strength;
    shares[term.group] += term.share;
  }
  for (SignalTerm* term = terms; term != terms + config().channels; ++term) {
    if (term->group == kUnassigned) continue;
    term->weight /= shares[term->group];
    term->share /= shares[term->group];
  }
  return Status::ok;
}

}  // namespace bitflock
