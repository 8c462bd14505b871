#include "detect/tracker.hpp"

#include <algorithm>

#include "kernels/vector.hpp"
#include "support/resumable.hpp"

namespace bitflock::detail {
namespace {

// Margins at which a channel comes to belong to a group, and at which it leaves for another. Flicker would take a
// swing of their sum.
constexpr float kBelongs = 3;
constexpr float kLeaves = 2.25F;

}  // namespace

bool Tracker::run(Scene& scene, const Margins& margins, Budget& budget) {
  const std::uint32_t numbers_in_all = scene.config.groups;
  BITFLOCK_BEGIN(resume_);
  scene_ = &scene;
  taken_ = 0;
  kernels::fill(overlaps(), 0, (numbers_in_all + 2) * numbers_in_all);
  for (index_ = 0; index_ < scene.size(); ++index_) {
    BITFLOCK_SPEND(70);
    if (scene.assigned(index_)) tally(index_);
  }
  for (index_ = 0; index_ < scene.result.groups; ++index_) {
    BITFLOCK_SPEND(12 * numbers_in_all * numbers_in_all);
    name_one_group();
  }
  for (index_ = 0; scene.result.verdict == Verdict::settled && index_ < scene.size(); ++index_) {
    BITFLOCK_SPEND(50);
    if (scene.assigned(index_) && !margins.unrelated(index_) && held(index_)) scene.result.verdict = Verdict::tentative;
  }
  BITFLOCK_SPEND(90 * scene.size());
  for (std::uint32_t channel = 0; channel < scene.size(); ++channel) publish(channel, margins);
  BITFLOCK_END;
}

// With no history to go by, groups are numbered in the order of their first channels.
void Tracker::tally(std::uint32_t channel) const {
  const std::uint32_t group = scene_->labels[channel], numbers_in_all = scene_->config.groups;
  const ChannelRecord& record = scene_->memory.records[channel];
  float* row = overlaps() + group * numbers_in_all;
  if (row[0] == 0)
    kernels::fill(row, 0.5F - 0.4F * static_cast<float>(channel) / static_cast<float>(scene_->size()), numbers_in_all);
  const std::uint32_t before = scene_->config.model == Model::dense_subgraph ? group
                               : record.anchor != 0                          ? record.anchor - 1U
                                                                             : record.label;
  if (before < numbers_in_all) row[before] += 1;
  if (scene_->signs != nullptr) polarities()[group] += scene_->signs[channel];
}

void Tracker::name_one_group() {
  const std::uint32_t numbers_in_all = scene_->config.groups;
  std::uint32_t best_group = 0, best_number = 0;
  float most = 0;
  for (std::uint32_t group = 0; group < numbers_in_all; ++group) {
    for (std::uint32_t number = 0; number < numbers_in_all; ++number) {
      const float overlap = overlaps()[group * numbers_in_all + number];
      if ((taken_ >> number & 1) != 0 || overlap <= most) continue;
      most = overlap;
      best_group = group;
      best_number = number;
    }
  }
  numbers()[best_group] = static_cast<float>(best_number);
  taken_ |= 1U << best_number;
  kernels::fill(overlaps() + best_group * numbers_in_all, 0, numbers_in_all);
}

std::uint8_t Tracker::number_of(std::uint32_t channel) const {
  return static_cast<std::uint8_t>(numbers()[scene_->labels[channel]]);
}

// Whether a channel leans to another group than the one that it clearly belonged to, but not yet enough to leave.
bool Tracker::held(std::uint32_t channel) const {
  const std::uint32_t anchor = scene_->memory.records[channel].anchor;
  return anchor != 0 && anchor - 1 != number_of(channel) && (taken_ >> (anchor - 1) & 1) != 0 &&
         scene_->vector(0)[channel] < kLeaves;
}

void Tracker::publish(std::uint32_t channel, const Margins& margins) const {
  Result& result = scene_->result;
  ChannelRecord& record = scene_->memory.records[channel];
  const std::uint8_t label = scene_->labels[channel];
  const bool settled = result.verdict == Verdict::settled;
  record.moved = record.inverted = 0;
  record.margin = 0;
  record.label = label;
  if (label >= kMaxGroups) return;
  if (settled && margins.unrelated(channel)) {
    record.label = label_for(Reason::unrelated);
    --result.assigned;
    return;
  }
  float margin = scene_->vector(0)[channel];
  record.label = number_of(channel);
  record.inverted =
      scene_->signs != nullptr ? (scene_->signs[channel] < 0) != (polarities()[label] < 0) : margins.inverted(channel);
  if (result.verdict != Verdict::none) {
    if (held(channel)) {
      // A named model's split keeps its sizes, so there only the report of the move waits.
      if (!scene_->named_model()) {
        record.label = static_cast<std::uint8_t>(record.anchor - 1);
        margin = -margin;
      }
    } else if (record.anchor != 0 || settled || margin > kBelongs) {
      record.moved = record.anchor != 0 && record.anchor != record.label + 1;
      result.moved += record.moved;
      record.anchor = (record.label + 1U) & 63U;
    }
  }
  record.margin = static_cast<std::int16_t>(std::clamp(64 * margin, -32767.0F, 32767.0F));
}

}  // namespace bitflock::detail
