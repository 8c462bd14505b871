// Gives the verdict, and drafts the channels' records. Groups keep the numbers that most of their members had, and a
// channel that clearly belonged to a group stays there until it clearly belongs to another.

#include "detect/tracker.hpp"

#include "detect/margins.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

// In a stream whose groups have only just emerged, a smaller group could still be hidden.
constexpr float kAmpleEvidence = 1.4F;
// Margins at which a channel comes to belong to a group, and at which it leaves for another. Flicker would take a
// swing of their sum.
constexpr int kBelongs = 3;
constexpr float kLeaves = 2.25F;
constexpr std::uint8_t kSeniorities = 2 * kMaxGroups;

void judge(Scene& scene) {
  Result& result = scene.result;
  if (!(result.evidence > 1) || result.groups < 2) {
    result.supported_groups = result.groups != 0 ? 1 : 0;
    result.doubt = 1;
    return;
  }
  const bool fits = (result.evidence > kAmpleEvidence || scene.accumulator == nullptr) &&
                    result.supported_groups == scene.groups && !result.more_groups && !scene.suspect && !result.drift;
  if (result.supported_groups < 2) result.supported_groups = 2;
  result.verdict = fits && result.doubt <= 1 - scene.config.confidence ? Verdict::settled : Verdict::tentative;
}

void tally_number(Scene& scene, std::uint32_t channel) {
  Group& group = group_of(scene, channel);
  if (group.seniority == 0) group.seniority = --scene.round;
  const ChannelRecord& record = scene.memory.records[channel];
  const std::uint32_t before = scene.config.model == Model::dense_subgraph ? group.index
                               : record.anchor != 0                        ? record.anchor - 1U
                                                                           : record.label;
  if (before < scene.config.groups) group.with[before].overlap += 1;
}

// Of equal overlaps, as with no history to go by, the group with the first channel takes the lowest number.
void number_one_group(Scene& scene) {
  Group* best = groups_of(scene).begin();
  std::uint32_t best_number = 0, most = 0;
  for (Group& group : groups_of(scene)) {
    for (std::uint32_t number = 0; group.seniority != 0 && number < scene.config.groups; ++number) {
      const std::uint32_t claim = kSeniorities * group.with[number].overlap + group.seniority;
      if ((scene.numbers_taken >> number & 1) != 0 || claim <= most) continue;
      most = claim;
      best = &group;
      best_number = number;
    }
  }
  best->number = static_cast<std::uint8_t>(best_number);
  best->seniority = 0;
  scene.numbers_taken |= 1U << best_number;
}

// Whether a channel leans to another group than the one that it clearly belonged to, but not yet enough to leave.
bool held(const Scene& scene, std::uint32_t channel) {
  const std::uint32_t anchor = scene.memory.records[channel].anchor;
  return anchor != 0 && anchor - 1 != group_of(scene, channel).number &&
         (scene.numbers_taken >> (anchor - 1) & 1) != 0 && standing_of(scene, channel).margin < kLeaves;
}

void unsettle_if_held(Scene& scene, std::uint32_t channel) {
  if (!unrelated(scene, standing_of(scene, channel)) && held(scene, channel)) scene.result.verdict = Verdict::tentative;
}

void draft(Scene& scene, std::uint32_t channel) {
  Result& result = scene.result;
  const std::uint8_t label = scene.memory.labels[channel];
  const std::uint8_t anchor = scene.memory.records[channel].anchor;
  ChannelRecord& record = drafts_of(scene)[channel];
  record = {0, label, static_cast<std::uint8_t>(anchor & 63U), false, false};
  if (label >= kMaxGroups) return;
  const Standing& standing = standing_of(scene, channel);
  if (unrelated(scene, standing) && result.verdict == Verdict::settled) {
    record.label = label_for(Reason::unrelated);
    --result.assigned;
    return;
  }
  record.label = groups_of(scene)[label].number;
  record.margin = static_cast<std::int16_t>(clamped(64 * standing.margin, -32767, 32767));
  record.inverted = standing.inverted();
  if (result.verdict == Verdict::none) return;
  if (held(scene, channel)) {
    // A named model's split keeps its sizes, so there only the report of the move waits.
    if (scene.named_model()) return;
    record.label = static_cast<std::uint8_t>(anchor - 1);
    record.margin = static_cast<std::int16_t>(-record.margin);
  } else if (anchor != 0 || result.verdict == Verdict::settled || record.margin > 64 * kBelongs) {
    record.anchor = (record.label + 1U) & 63U;
    if (anchor == 0 || anchor == record.anchor) return;
    record.moved = true;
    ++result.moved;
  }
}

}  // namespace

bool track(Scene& scene) {
  Budget& budget = scene.budget;
  BITFLOCK_BEGIN(scene.resume);
  judge(scene);
  scene.round = kSeniorities;
  scene.numbers_taken = 0;
  BITFLOCK_VISIT(tally_number, kEveryone);
  while (scene.round++ != kSeniorities) {
    BITFLOCK_SPEND(12 * scene.config.groups * scene.groups);
    number_one_group(scene);
  }
  if (scene.result.verdict == Verdict::settled) BITFLOCK_VISIT(unsettle_if_held, kEveryone);
  BITFLOCK_VISIT(draft, kAllChannels);
  BITFLOCK_END;
}

}  // namespace bitflock::detail
