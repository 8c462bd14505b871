#include "accumulate/merge_plan.hpp"

#include <algorithm>
#include <numeric>

#include "accumulate/history.hpp"

namespace bitflock::detail {

MergePlan::MergePlan(Timeline& own, const Timeline& other) : other_is_empty_(other.history == 0) {
  if (own.history == 0) {
    std::iota(marks_, marks_ + (kSegments - 1), std::uint8_t{kSegments});
    own = other;
    return;
  }
  std::iota(marks_, marks_ + sizeof marks_, std::uint8_t{0});
  if (other_is_empty_) return;
  match_weights(own, other);
  choose_marks(own, other);
  add_tallies(own.tallies, 1, other.tallies);
  own.squares = add_squares(own.squares, other.squares);
  own.segment_left = other.segment_left;
  own.history = other.history;
}

void MergePlan::match_weights(Timeline& own, const Timeline& other) {
  const std::uint32_t own_weight = own.weight;
  if (other.weight < own.weight) {
    own.shift = other.shift;
    own.enter_epoch(other.epoch);
    own.epoch_left = other.epoch_left;
  }
  own.halvings = std::max(own.halvings, other.halvings);
  for (std::uint32_t halved = 0;;) {
    own_factor_ = static_cast<std::uint32_t>((std::uint64_t{own.weight} << kPoint) / own_weight) >> halved;
    other_factor_ = static_cast<std::uint32_t>((std::uint64_t{own.weight} << kPoint) / other.weight) >> halved;
    if (add(own.tallies[kTotal], other.tallies[kTotal]) <= Timeline::kWeightLimit - own.weight) return;
    // Making later samples lighter too keeps every stream of a fleet at the same weight.
    if (own.half_life != 0 && own.shift < Timeline::kMaxShift) {
      ++own.shift;
      own.enter_epoch(own.epoch);
    } else {
      ++halved;
      ++own.halvings;
    }
  }
}

void MergePlan::choose_marks(const Timeline& own, const Timeline& other) {
  std::uint32_t weights[2 * kSegments];
  for (std::uint32_t segment = 0; segment < kSegments; ++segment) {
    weights[segment] = add(segment_weight(own.tallies, 1, segment), 0);
    weights[kSegments + segment] = add(0, segment_weight(other.tallies, 1, segment));
  }
  for (std::uint32_t count = 2 * kSegments; count > kSegments; --count) {
    const std::uint32_t first = lightest_pair(weights, count);
    weights[first + 1] += weights[first];
    std::copy(weights + first + 1, weights + count, weights + first);
    std::copy(marks_ + first + 1, marks_ + (count - 1), marks_ + first);
  }
}

std::uint64_t MergePlan::add_squares(std::uint64_t own, std::uint64_t other) const {
  const auto times = [](std::uint64_t value, std::uint32_t factor) {
    return (value >> kPoint) * factor + (value % kOne * factor >> kPoint);
  };
  return times(times(own, own_factor_), own_factor_) + times(times(other, other_factor_), other_factor_);
}

void MergePlan::add_tallies(std::uint32_t* own, std::uint32_t stride, const std::uint32_t* other) const {
  add_marks(own + kFirstMark * stride, stride, own[kTotal], other + kFirstMark);
  for (std::uint32_t row = 0; row < kFirstMark; ++row) own[row * stride] = add(own[row * stride], other[row]);
}

Status check_joinable(const StreamSettings& own, const StreamSettings& other) {
  if (own.channels == 0 || other.channels == 0) return Status::not_initialised;
  if (own.channels != other.channels) return Status::snapshot_other_size;
  return own.half_life == other.half_life && own.detrend == other.detrend ? Status::ok
                                                                          : Status::snapshot_other_settings;
}

}  // namespace bitflock::detail
