#include "accumulate/merge_moments.hpp"

#include <algorithm>

#include "accumulate/moment_channel.hpp"
#include "bitflock/counts.hpp"
#include "support/scalar.hpp"

namespace bitflock {

using detail::kTotal;
using detail::MomentChannel;

MomentMerge::MomentMerge(MomentAccumulator& moments, const detail::Timeline& other, std::uint64_t samples)
    : moments_(moments),
      plan_(moments.timeline_, other),
      own_{moments.terms().factor, moments.terms().shift},
      other_{moments.terms().low, moments.terms().high} {
  moments.samples_ += samples;
  ++moments.revision_;
}

void MomentMerge::add_channel(std::uint32_t index, MomentChannel& other, const detail::Trend& trend) {
  MomentChannel& own = moments_.workspace_.channels[index];
  if (own.tallies[kTotal] == 0) {
    own.origin = other.origin;
    own.offset = other.offset;
    own.scale = other.scale;
  }
  const float gap = other.origin - own.origin;
  other.offset += gap;
  float offset = own.offset, scale = own.scale;
  if (own.tallies[kTotal] != 0 && other.tallies[kTotal] != 0) {
    const auto own_weight = static_cast<float>(own.tallies[kTotal]), weight = static_cast<float>(other.tallies[kTotal]);
    const float step = other.offset - own.offset;
    offset += step * (plan_.add(0.0F, weight) / plan_.add(own_weight, weight));
    // A stream without spread has no say in the scale.
    const float own_scale = suitable_scale(own, __builtin_fabsf(step));
    scale = suitable_scale(other, __builtin_fabsf(step));
    if (step != 0 || own.powers[2] != 0)
      scale = step != 0 || other.powers[2] != 0 ? std::min(scale, own_scale) : own_scale;
  }
  const detail::Move own_move = recentre(own, offset, scale), other_move = recentre(other, offset, scale);
  own_.factors[index] = own_move.factor;
  own_.shifts[index] = own_move.shift;
  other_.factors[index] = other_move.factor;
  other_.shifts[index] = other_move.shift;

  for (std::uint32_t power = 0; power < 3; ++power)
    own.powers[power] = plan_.add(own.powers[power], other.powers[power]);
  for (std::uint32_t kind = 0; kind < 2; ++kind) own.changes[kind] = plan_.add(own.changes[kind], other.changes[kind]);
  plan_.add_marks(own.marks, 1, -static_cast<float>(own.tallies[kTotal]) * own_move.shift, other.marks);
  plan_.add_tallies(own.tallies, 1, other.tallies);
  own.squares = plan_.add_squares(own.squares, other.squares);
  for (std::uint32_t age = 0; age < kFarLag && !plan_.other_is_empty(); ++age) {
    own.recent[age] = detail::is_missing(other.recent[age]) ? other.recent[age] : other.recent[age] + gap;
  }
  if (own_move.shift != 0) settle_origin(own);
  if (trend.samples != 0) moments_.workspace_.trends[index] = trend;
}

void MomentMerge::finish() { moments_.open_batch(); }

void detail::append_outliers(Outliers& own, const Outliers& later) {
  own = {later.last, later.recurrence, own.wild + std::min(later.wild, ~own.wild)};
}

Status MomentAccumulator::absorb(CountAccumulator& counts, float low, float high) {
  if (const Status status = detail::check_joinable(settings_, counts.settings()); status != Status::ok) return status;
  const float levels[2] = {low, high};
  if (!kernel_->within(levels, 2, 1, nullptr, kMaxValue)) return Status::not_finite;
  Budget unlimited;
  flush(unlimited);
  counts.flush(unlimited);
  if (counts.weight() != 0) append(counts, low, high);
  return Status::ok;
}

// Its frame stays out of absorb(), so that it is not on the stack during a flush.
[[gnu::noinline]] void MomentAccumulator::append(const CountAccumulator& counts, float low, float high) {
  const detail::Timeline& timeline = counts.timeline_;
  const float scale = suitable_scale(MomentChannel{}, __builtin_fabsf(high - low));
  const float step = (high - low) * scale, total = static_cast<float>(counts.weight());

  MomentMerge merge(*this, timeline, counts.samples());
  for (std::uint32_t index = 0; index < settings_.channels; ++index) {
    const auto tally = [&](std::uint32_t row) { return counts.tally(row)[index]; };
    const auto ones = static_cast<float>(tally(kTotal)), zeros = static_cast<float>(counts.weight() - tally(kTotal));
    const float below = -step * (ones / total), above = step * (zeros / total);
    MomentChannel channel;
    channel.scale = scale;
    channel.squares = timeline.squares;
    std::copy_n(timeline.tallies, detail::kTallies, channel.tallies);
    channel.origin = ones < zeros ? low : high;
    channel.offset = -(ones < zeros ? below : above) / scale;
    float low_sum = zeros * below, high_sum = ones * above;
    for (float& power : channel.powers) power = (low_sum *= below) + (high_sum *= above);
    for (std::uint32_t kind = 0; kind < 2; ++kind) {
      channel.changes[kind] = static_cast<float>(tally(detail::kNear + kind)) * square(step);
    }
    for (std::uint32_t row = detail::kFirstMark; row < detail::kTallies; ++row) {
      channel.marks[row - detail::kFirstMark] =
          static_cast<float>(tally(row)) * above + static_cast<float>(timeline.tallies[row] - tally(row)) * below;
    }
    for (std::uint32_t age = 0; age < kFarLag; ++age) {
      const bool on = (counts.recent()[index] >> (kFarLag - 1 - age) & 1) != 0;
      channel.recent[kFarLag - 1 - age] =
          age < timeline.history ? (on ? high : low) - channel.origin : detail::missing_value();
    }
    settle_origin(channel);
    merge.add_channel(index, channel, {});
  }

  const float unit = square(step) / 2 / static_cast<float>(1U << counts.fraction_bits());
  const std::uint32_t* entry = counts.triangle_;
  for (std::uint32_t row = 0; row < settings_.channels; ++row) {
    for (std::uint32_t column = 0; column < row; ++column) {
      merge.add_pair(row, column, static_cast<float>(static_cast<std::int32_t>(*entry++)) * unit, counts.weight());
    }
  }
  merge.finish();
}

}  // namespace bitflock
