#include "track/tracker.hpp"

#include <algorithm>

#include "support/margin.hpp"
#include "support/resumable.hpp"

namespace bitflock::detail {
namespace {

constexpr std::uint32_t kNoChannel = ~0U;

}  // namespace

bool Tracker::run(Budget& budget) {
  BITFLOCK_BEGIN(resume_);
  std::fill_n(workspace_.overlaps, partition_.groups * terms_.numbers, 0U);
  std::fill_n(workspace_.firsts, partition_.groups, kNoChannel);
  std::fill_n(workspace_.numbers, partition_.groups, kUngrouped);
  BITFLOCK_EACH_CHANNEL(channel_, partition_, tally(channel_), 48);
  while (number_one_group()) BITFLOCK_SPEND(16 * partition_.groups * terms_.numbers);
  for (channel_ = 0; channel_ < partition_.size; ++channel_) {
    workspace_.drafts[channel_] = draft(channel_);
    BITFLOCK_SPEND(128);
  }
  for (number_ = 0; number_ < terms_.numbers; ++number_) {
    if (!has_bit(taken_, number_)) continue;
    keep_firm_if_most_are(number_);
    BITFLOCK_SPEND(24 * partition_.size);
  }
  BITFLOCK_END;
}

void Tracker::tally(std::uint32_t channel) const {
  if (!partition_.grouped(channel)) return;
  const std::uint32_t group = partition_.labels[channel];
  workspace_.firsts[group] = std::min(workspace_.firsts[group], channel);
  const ChannelRecord& record = records_[channel];
  const std::uint32_t before = terms_.keep_numbers ? group : record.anchor != 0 ? record.anchor - 1U : record.label;
  if (before < terms_.numbers) ++workspace_.overlaps[group * terms_.numbers + before];
}

// The largest overlap goes first. Of equal ones, as with no history to go by, the group with the first channel takes
// the lowest number. False once every group that has members has a number.
bool Tracker::number_one_group() {
  std::uint32_t best = 0, best_number = 0, most = 0, first = kNoChannel;
  for (std::uint32_t group = 0; group < partition_.groups; ++group) {
    if (has_bit(numbered_, group)) continue;
    for (std::uint32_t number = 0; number < terms_.numbers; ++number) {
      const std::uint32_t overlap = workspace_.overlaps[group * terms_.numbers + number];
      const bool better = overlap > most || (overlap == most && workspace_.firsts[group] < first);
      if (better && !has_bit(taken_ | terms_.reserved, number))
        best = group, best_number = number, most = overlap, first = workspace_.firsts[group];
    }
  }
  if (first == kNoChannel) return false;
  workspace_.numbers[best] = static_cast<std::uint8_t>(best_number);
  numbered_ |= 1U << best;
  taken_ |= 1U << best_number;
  return true;
}

ChannelRecord Tracker::draft(std::uint32_t channel) {
  ChannelRecord record = kNoRecord;
  record.label = partition_.labels[channel] & kSixBits;
  record.anchor = records_[channel].anchor;
  if (!partition_.takes_part(channel)) return record;
  const Standing& standing = standings_[channel];
  record.inverted = standing.inverted;
  if (!partition_.grouped(channel)) return record;
  const std::uint8_t number = workspace_.numbers[partition_.labels[channel]];
  record.label = number & kSixBits;
  record.margin = standing.margin;
  if (!terms_.has_groups) return record;

  record.firm = standing.firm && terms_.may_be_firm;
  const bool anchored = record.anchor != 0, elsewhere = anchored && record.anchor != number + 1;
  if (elsewhere && has_bit(taken_, record.anchor - 1U) && unpack_margin(standing.margin) < kLeaves) {
    if (terms_.keep_sizes) return record;
    holding_ = true;
    record.firm = false;
    record.label = (record.anchor - 1U) & kSixBits;
    record.margin = static_cast<std::int16_t>(-record.margin);
    return record;
  }
  if (anchored || standing.firm || unpack_margin(standing.margin) > kBelongs) record.anchor = (number + 1U) & kSixBits;
  record.moved = elsewhere;
  moved_ += elsewhere ? 1 : 0;
  return record;
}

// A group is whatever most of its members are. Unless most are firm, the others might be the group, and these its
// guests.
void Tracker::keep_firm_if_most_are(std::uint32_t number) {
  ChannelRecord *const first = workspace_.drafts, *const last = first + partition_.size;
  std::uint32_t members = 0, firm = 0;
  for (const ChannelRecord* record = first; record != last; ++record) {
    if (record->label == number) ++members, firm += record->firm;
  }
  if (2 * firm > members) {
    firm_ += firm;
    return;
  }
  for (ChannelRecord* record = first; record != last; ++record) {
    if (record->label == number) record->firm = false;
  }
}

}  // namespace bitflock::detail
