#include "track/check.hpp"

#include <cmath>
#include <utility>

#include "support/margin.hpp"
#include "support/resumable.hpp"
#include "track/tracker.hpp"

namespace bitflock::detail {
namespace {

// Chance may fail about one check in a hundred. That costs a solve, and never a wrong answer.
constexpr float kSurprise = 4;
// Real couplings wander. A change of under this share of a group's correlation leaves every conclusion as it was.
constexpr float kWander = 0.15F;
// From this share of a limit on, it is worth looking again soon.
constexpr float kNearly = 0.6F;
// A channel that moves gains about what it loses: within this factor, for groups of unlike strength.
constexpr float kUnlike = 4;
// It may draw level with the other group before the next look once it has lost this share of its lead.
constexpr float kNearlyLevel = 0.75F;
// It has arrived once it has lost this share of the gap to the other group on its own side, and can then be firm.
constexpr float kArrived = 0.75F;

}  // namespace

GroupCheck::GroupCheck(const Fitted& fitted, const Terms& terms, const ChannelRecord* records,
                       const TrackerWorkspace& tracked)
    : now_(fitted),
      sums_then_(fitted.sums.data),
      scratch_(terms.scratch),
      changed_(terms.changed),
      left_out_(terms.left_out),
      records_(records),
      tracked_(tracked),
      growth_(terms.growth_now) {
  now_.sums = terms.sums;
  now_.noise.inflation /= terms.growth_now;
  const auto tests = static_cast<float>(fitted.model.partition.size * fitted.model.partition.sets());
  errors_ = square_root(2 * (logarithm(tests) + kSurprise) * (1 + terms.growth_now / terms.growth_then));
}

bool GroupCheck::run(Budget& budget) {
  const Partition& partition = now_.model.partition;
  BITFLOCK_BEGIN(resume_);
  changed_.clear(partition.size);
  for (channel_ = 0; channel_ < partition.size; ++channel_) {
    if (left_out_ == nullptr || !left_out_->has(channel_)) compare(channel_);
    BITFLOCK_SPEND((result_.uneasy ? ChannelScores::kCostPerSet : 64) * (partition.sets() + 2));
  }
  for (channel_ = 0; channel_ < partition.size; ++channel_) {
    if (!changed_.has(channel_) || !partition.grouped(channel_)) continue;
    BITFLOCK_SPEND(48 * partition.size);
    discount_changed_mates(channel_);
  }
  for (channel_ = 0; channel_ < partition.size; ++channel_) {
    tracked_.drafts[channel_] = records_[channel_];
    tracked_.drafts[channel_].moved = false;
    if (changed_.has(channel_)) redraft(channel_);
    BITFLOCK_SPEND(changed_.has(channel_) ? Summaries::kCost + 4 * ChannelScores::kCostPerSet : 24);
  }
  BITFLOCK_END;
}

void GroupCheck::compare(std::uint32_t channel) {
  const Partition& partition = now_.model.partition;
  const bool varies = now_.noise.summaries.variation(channel) == Variation::varying;
  float change = varies != partition.takes_part(channel) ? 2 : 0;
  for (std::uint32_t set = 0; varies && change <= 1 && set < partition.sets(); ++set)
    change = larger(change, change_with(channel, set));
  // Under a strong common signal a move changes little, but for the difference between two groups.
  if (const Shift shift = shift_of(channel);
      change <= 1 && shift.rival != kUngrouped && 2 * (shift.loss + shift.gain) > shift.gap)
    change = larger(change, loss_of_lead(channel, shift.rival));
  result_.uneasy |= change > kNearly;
  if (change <= 1) return;
  changed_.add(channel);
  ++result_.changed;
}

// The change in its mean correlation with a set, over the most that is let pass. It is 0 if plainly small.
float GroupCheck::change_with(std::uint32_t channel, std::uint32_t set) const {
  const GroupModel& model = now_.model;
  const SetFit& fit = model.set(set);
  if (fit.size == 0) return 0;
  const float then = sums_then_[std::size_t{set} * now_.sums.stride + channel];
  const float change = std::fabs(now_.sums[set][channel] - then);
  const float wander =
      kWander * fit.size * model.set(model.partition.grouped(channel) ? model.partition.labels[channel] : set).within;
  if (change < kNearly * wander) return 0;
  // Only what the channel leaves unexplained of the set's sum makes noise.
  const float variance = square(fit.size) * (larger(fit.within, 0) + fit.mean_noise);
  const float unexplained = larger(variance - square(then), fit.size * GroupModel::kLeastUnique);
  const float noise = now_.noise.inflation * unexplained / (now_.noise.root_samples[channel] * fit.root_samples);
  return change / (larger(wander, 0) + errors_ * square_root(noise));
}

GroupCheck::Shift GroupCheck::shift_of(std::uint32_t channel) const {
  const GroupModel& model = now_.model;
  const std::uint32_t own = model.partition.labels[channel];
  Shift shift{kUngrouped, 0, 0, 0};
  if (!model.partition.grouped(channel) || model.set(own).size < 2) return shift;
  const Block then{sums_then_, now_.sums.width, now_.sums.stride};
  for (std::uint32_t group = 0; group < model.partition.groups; ++group) {
    if (group == own || model.set(group).size < 2) continue;
    const float gain = (now_.sums[group][channel] - then[group][channel]) / model.set(group).size;
    if (shift.rival == kUngrouped || gain > shift.gain) shift.rival = group, shift.gain = gain;
  }
  if (shift.rival == kUngrouped) return shift;
  const float per_mate = 1 / (model.set(own).size - 1);
  shift.loss = (then[own][channel] - now_.sums[own][channel]) * per_mate;
  shift.gap = then[own][channel] * per_mate - then[shift.rival][channel] / model.set(shift.rival).size;
  return shift;
}

// Over the most that is let pass.
float GroupCheck::loss_of_lead(std::uint32_t channel, std::uint32_t rival) {
  const float now = ChannelScores(now_, channel).lead(rival, 1).seen;
  std::swap(now_.sums.data, sums_then_);
  const float then = ChannelScores(now_, channel).lead(rival, 1).seen;
  std::swap(now_.sums.data, sums_then_);
  return (then - now) / errors_;
}

// Channels that leave together would tie one another to the group that they are leaving.
void GroupCheck::discount_changed_mates(std::uint32_t channel) const {
  const Partition& partition = now_.model.partition;
  const std::uint32_t own = partition.labels[channel];
  const Row row = now_.matrix->row(channel, scratch_);
  const float mates = now_.model.set(own).size - 1;
  float sum = now_.sums[own][channel], kept = mates;
  for (std::uint32_t other = 0; other < partition.size; ++other) {
    if (other != channel && partition.labels[other] == own && changed_.has(other)) sum -= row.values[other], --kept;
  }
  if (2 * kept > mates) now_.sums[own][channel] = sum * mates / kept;
}

void GroupCheck::redraft(std::uint32_t channel) {
  result_.unfirmed += records_[channel].firm;
  tracked_.drafts[channel].firm = false;
  const Shift shift = shift_of(channel);
  if (shift.rival == kUngrouped || kUnlike * smaller(shift.loss, shift.gain) < larger(shift.loss, shift.gain)) return;
  result_.in_transit += shift.loss < kArrived * shift.gap ? 1U : 0U;
  if (shift.loss + shift.gain >= kNearlyLevel * shift.gap) move_if_clear(channel, shift.rival);
}

void GroupCheck::move_if_clear(std::uint32_t channel, std::uint32_t rival) {
  ChannelRecord& record = tracked_.drafts[channel];
  const std::uint8_t number = tracked_.numbers[rival];
  if (record.anchor == 0 || record.anchor == number + 1) return;
  // The solve may have measured its noise on few samples.
  if (const ChannelSummary summary = now_.noise.summaries[channel]; summary.presence == 1)
    now_.noise.root_samples[channel] = Rough(square_root(ChannelNoise(summary).independent / growth_));
  const ChannelScores scores(now_, channel);
  const float lead = scores.lead(rival, 1).seen, following = scores.following(rival).seen;
  record.margin = pack_margin(lead);
  if (smaller(-lead, following) < Tracker::kLeaves) {
    result_.about_to_move = true;
    return;
  }
  record.label = number & Tracker::kSixBits;
  record.anchor = (number + 1U) & Tracker::kSixBits;
  record.margin = pack_margin(smaller(-lead, following));
  record.moved = true;
  ++result_.moved;
}

}  // namespace bitflock::detail
