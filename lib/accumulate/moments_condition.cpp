// How a MomentAccumulator passes each channel of a batch through lib/condition, before it takes the batch in.

#include <algorithm>

#include "accumulate/moment_channel.hpp"
#include "bitflock/moments.hpp"
#include "condition/detrend.hpp"
#include "condition/wild.hpp"
#include "support/scalar.hpp"

namespace bitflock {

using detail::kTotal;
using detail::MomentChannel;

bool MomentAccumulator::is_young(std::uint32_t index) const {
  return workspace_.channels[index].tallies[kTotal] <= detail::Past::kYoung * timeline_.weight;
}

// With detrending, the sums are of what the moving mean leaves, and the batch still has that mean in it.
detail::Past MomentAccumulator::past_of(std::uint32_t index, float origin) const {
  const MomentChannel& channel = workspace_.channels[index];
  const bool detrends = settings_.detrend != 0;
  const float mean = detrends ? (workspace_.trends[index].level - origin) + workspace_.trends[index].rest
                              : (channel.origin - origin) + channel.offset;
  const float reach = channel.powers[0] > 0 ? square_root(channel.powers[2] / channel.powers[0]) / channel.scale : 0;
  return {is_young(index), channel.tallies[kTotal] == 0,        mean,
          reach,           detrends ? nullptr : channel.recent, channel.origin};
}

void MomentAccumulator::forget(std::uint32_t index) {
  detail::reset(workspace_.channels[index]);
  if (settings_.detrend != 0) workspace_.trends[index] = {};
  for (std::uint32_t other = 0; other < settings_.channels; ++other) {
    if (other == index) continue;
    const std::uint32_t entry = detail::triangle_size(std::max(index, other)) + std::min(index, other);
    workspace_.products[entry] = 0;
    workspace_.overlaps[entry] = 0;
  }
}

void MomentAccumulator::note_gaps(std::uint32_t index) {
  if (!gaps_) assume_present(0, pending_);
  gaps_ = true;
  const detail::Readings readings{workspace_.values.channel(index), pending_, 0};
  for (std::uint32_t sample = 0; sample < pending_; ++sample) {
    if (detail::is_missing(readings[sample])) workspace_.present.group(index / 32)[sample] &= ~(1U << index % 32);
  }
}

bool MomentAccumulator::screen_channel(std::uint32_t index, Budget& budget) {
  const detail::Extent& extent = workspace_.extents[index];
  detail::fade(workspace_.outliers[index], pending_);
  if (settings_.keep_wild || extent.present == 0) return false;
  const detail::Readings readings{workspace_.values.channel(index), pending_, terms().origin[index]};
  const detail::Past past = past_of(index, readings.origin);
  if (plainly_tame(past, extent.lowest, extent.highest)) return false;
  const detail::Screening screening = screen(readings, past, workspace_.outliers[index]);
  budget.spend(1024 + 96 * pending_);
  if (screening.wild_past) forget(index);
  if (!screening.latest.found) return false;
  note_gaps(index);
  wild_ = screening.latest;
  return true;
}

bool MomentAccumulator::condition(std::uint32_t index, Budget& budget) {
  if (workspace_.extents[index].present == 0) return false;
  const detail::Readings readings{workspace_.values.channel(index), pending_, terms().origin[index]};
  bool changed = false;
  if (wild_.found) {
    changed = screen_for(wild_, readings, past_of(index, readings.origin), workspace_.outliers[index]);
    if (changed) note_gaps(index);
    budget.spend(256 + 16 * pending_);
  }
  if (settings_.detrend == 0) {
    detail::move_origin(workspace_.channels[index], readings.origin);
    return changed;
  }
  detrend(readings, settings_.detrend, workspace_.channels[index].origin, workspace_.trends[index]);
  budget.spend(32 * pending_);
  return true;
}

// Out of line, so that its frame is not on the stack while channels are conditioned.
[[gnu::noinline]] void MomentAccumulator::survey_values(std::uint32_t first, Budget& budget) {
  budget.spend(kernel_->width * (100 + 32 * pending_));
  kernels::Survey survey;
  kernel_->survey(workspace_.values.channel(first), pending_, gaps_, survey);
  for (std::uint32_t lane = 0; lane < lanes_from(first); ++lane) {
    workspace_.extents[first + lane] = {survey.lowest[lane], survey.highest[lane], survey.sum[lane],
                                        survey.present[lane]};
  }
}

bool MomentAccumulator::screen_values(std::uint32_t first, Budget& budget) {
  bool changed = false;
  for (std::uint32_t lane = 0; lane < lanes_from(first); ++lane) changed |= screen_channel(first + lane, budget);
  return changed;
}

bool MomentAccumulator::condition_values(std::uint32_t first, Budget& budget) {
  bool changed = false;
  for (std::uint32_t lane = 0; lane < lanes_from(first); ++lane) changed |= condition(first + lane, budget);
  return changed;
}

std::uint64_t MomentAccumulator::wild_values() const {
  std::uint64_t total = 0;
  for (std::uint32_t index = 0; index < settings_.channels; ++index) total += wild_values(index);
  return total;
}

}  // namespace bitflock
