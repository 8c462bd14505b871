#include "bitflock/counts.hpp"

#include <algorithm>
#include <cstring>

#include "accumulate/batch.hpp"
#include "accumulate/history.hpp"
#include "kernels/count_kernel.hpp"
#include "support/resumable.hpp"
#include "support/scalar.hpp"

namespace bitflock {

using detail::kFar;
using detail::kFirstMark;
using detail::kNear;
using detail::kTallies;
using detail::kTotal;
using detail::triangle_size;
using detail::words_of;

namespace {

constexpr std::uint32_t kTallyChannels = target::kSmallMemory ? 8 : 32;  // In one slice.
constexpr std::uint32_t kHalvingRun = 1024;
constexpr std::uint32_t kOlderBits = 32 - kFarLag;  // Of a word of samples.
static_assert(kFarLag == 8, "recent() holds a byte");

// part / whole in units of 2^-32, for part <= whole < 2^31; just under 1 when they are equal.
std::uint32_t fraction(std::uint32_t part, std::uint32_t whole) {
  if (part >= whole) return 0xFFFFFFFF;
  if constexpr (target::kWideSums) return static_cast<std::uint32_t>((std::uint64_t{part} << 32) / whole);
  std::uint32_t quotient = 0;
  for (int bit = 0; bit < 32; ++bit) {
    part *= 2;
    quotient *= 2;
    if (part >= whole) part -= whole, ++quotient;
  }
  return quotient;
}

}  // namespace

void CountAccumulator::clear() {
  if (triangle_ == nullptr) return;
  if (kernel_ == nullptr) kernel_ = &kernels::fastest_count_kernel();
  std::memset(triangle_, 0, static_cast<std::size_t>(tally(kTallies) - triangle_) * sizeof *triangle_ + tally_stride_);
  timeline_.start(settings_.half_life);
  samples_ = 0;
  centred_rows_ = 0;
  resume_ = 0;
  later_ = 0;
  ++revision_;
  open_batch();
}

void CountAccumulator::open_batch() {
  pending_ = 0;
  room_ = std::min(settings_.batch, timeline_.weight_room());
  // The next epoch may follow, beyond the words that this one will be padded to.
  if (room_ == timeline_.epoch_left)
    room_ += std::min(settings_.batch - 32 * words_of(room_), timeline_.next_epoch_length());
}

Status CountAccumulator::push_bits(const std::uint8_t* samples, std::size_t count, const std::uint8_t* present) {
  if (present != nullptr) return Status::wrong_input;
  const auto bytes = static_cast<std::uint32_t>(sample_bytes(settings_.channels));
  if (!target::kSmallMemory && count == 1 && room_ != 0) {
    --room_;
    ++samples_;
    kernels::scatter_one(samples, bytes, batch_, pending_++);
    return Status::ok;
  }
  if (triangle_ == nullptr) return Status::not_initialised;
  while (count != 0) {
    if (room_ == 0) {
      Budget unlimited;
      update(unlimited);
    }
    const auto run = static_cast<std::uint32_t>(std::min<std::size_t>(count, room_));
    kernel_->scatter(samples, run, bytes, batch_, pending_);
    pending_ += run;
    room_ -= run;
    samples_ += run;
    samples += run * bytes;
    count -= run;
  }
  return Status::ok;
}

// A piece lies in one segment, and is either whole words or part of one. The stream's first samples, which lack an
// earlier one to be compared with, have pieces of their own.
void CountAccumulator::begin_piece() {
  std::uint32_t most = std::min(pending_ - tallied_, timeline_.segment_left);
  if (timeline_.history < kFarLag) most = std::min(most, timeline_.history == 0 ? 1 : kFarLag - timeline_.history);
  piece_ = static_cast<std::uint16_t>(tallied_ % 32 == 0 && most >= 32
                                          ? std::min<std::uint32_t>(most & ~31U, 32 * kernels::kTallyWords)
                                          : std::min(most, 32 - tallied_ % 32));
}

void CountAccumulator::tally_piece() {
  const std::uint32_t weight = timeline_.weight;
  const std::uint32_t* words = batch_.channel(cursor_) + (tallied_ & ~31U);
  const std::uint32_t channels = std::min(kTallyChannels, settings_.channels - cursor_);
  std::uint32_t before[kTallyChannels];
  for (std::uint32_t lane = 0; tallied_ < 32 && lane < detail::round_up(channels, detail::kLanes); ++lane)
    before[lane] = std::uint32_t{recent()[cursor_ + lane]} << kOlderBits;
  kernel_->tally({words,
                  tallied_ < 32 ? before : words - 32,
                  tallies_ + cursor_,
                  tally_stride_,
                  channels,
                  words_of(piece_),
                  piece_ >= 32 ? ~0U : ((1U << piece_) - 1) << tallied_ % 32,
                  {weight, timeline_.history > 0 ? weight : 0, timeline_.history == kFarLag ? weight : 0}});
}

void CountAccumulator::end_piece() {
  tallied_ += piece_;
  const std::uint32_t dropped = timeline_.advance(piece_);
  if (dropped == detail::Timeline::kNoMark) return;
  for (std::uint32_t channel = 0; channel < settings_.channels; ++channel) {
    detail::end_segment(tally(kFirstMark) + channel, tally_stride_, dropped, ones(channel));
  }
}

// Keeps each channel's latest samples for the next batch's lags, before encoding scrambles them.
void CountAccumulator::close_group(std::uint32_t group) {
  const std::uint32_t words = words_of(pending_), padding = 32 * words - pending_;
  std::uint8_t* const latest = recent() + 32 * group;
  const std::uint32_t* const last = batch_.group(group) + 32 * (words - 1);
  const std::uint32_t lanes = std::min<std::uint32_t>(32, settings_.channels - 32 * group);
  for (std::uint32_t lane = 0; lane < lanes; ++lane) {
    const std::uint32_t before = words > 1 ? (last - 32)[lane] : std::uint32_t{latest[lane]} << kOlderBits;
    latest[lane] = static_cast<std::uint8_t>((last[lane] << padding | before >> 1 >> (31 - padding)) >> kOlderBits);
  }
  std::fill(batch_.group(group) + 32 * words, batch_.group(group) + 32 * padded_words(), 0);
  kernel_->encode(batch_.group(group), padded_words());
}

// Most of a chunk of words costs more than a whole one, so it is filled up with samples in which no channels differ.
std::uint32_t CountAccumulator::padded_words() const {
  const std::uint32_t words = words_of(pending_), whole = detail::round_up(words, kernels::kChunkWords);
  return whole - words <= kernels::kChunkWords / 2 && 32 * whole + later_ <= settings_.batch ? whole : words;
}

// The two places may overlap. A microcontroller's memmove would go byte by byte.
void CountAccumulator::move_samples(std::uint32_t from, std::uint32_t to) const {
  for (std::uint32_t group = 0; group < words_of(settings_.channels); ++group) {
    std::uint32_t* const words = batch_.group(group);
    for (std::uint32_t step = 0; step < later_; ++step) {
      const std::uint32_t index = to < from ? step : later_ - 1 - step;
      words[to + index] = words[from + index];
    }
  }
}

// Takes in one run of equal weights at a time.
bool CountAccumulator::update(Budget& budget) {
  while (pending_ != 0) {
    if (resume_ == 0) {
      later_ = static_cast<std::uint16_t>(pending_ - std::min(pending_, timeline_.weight_room()));
      pending_ -= later_;
      move_samples(pending_, settings_.batch - later_);
    }
    if (!update_run(budget)) return false;
    move_samples(settings_.batch - later_, 0);
    pending_ = later_;
    if (pending_ == 0) open_batch();
  }
  return true;
}

bool CountAccumulator::update_run(Budget& budget) {
  const std::uint32_t channels = settings_.channels, words = words_of(pending_), padded = padded_words();
  const auto entries = static_cast<std::uint32_t>(tally(kTallies) - triangle_);
  BITFLOCK_BEGIN(resume_);
  room_ = 0;
  ++revision_;
  BITFLOCK_AWAIT(set_centred(false, budget));

  for (cursor_ = 0; cursor_ < words_of(channels); ++cursor_) {
    detail::transpose_group(*kernel_, batch_.group(cursor_), pending_);
    BITFLOCK_SPEND(detail::kTransposeCost * words);
  }
  for (tallied_ = 0; tallied_ < pending_; end_piece()) {
    begin_piece();
    for (cursor_ = 0; cursor_ < channels; cursor_ += kTallyChannels) {
      tally_piece();
      BITFLOCK_SPEND(kTallyChannels * (128 + 2 * piece_));
    }
  }
  for (cursor_ = 0; cursor_ < words_of(channels); ++cursor_) {
    close_group(cursor_);
    BITFLOCK_SPEND(detail::kTransposeCost * words);
  }
  for (cursor_ = 0; cursor_ < channels; cursor_ += kernel_->tile_rows) {
    kernel_->add_differences({batch_, batch_, triangle_ + triangle_size(cursor_), cursor_,
                              std::min(cursor_ + kernel_->tile_rows, channels), padded, timeline_.weight});
    BITFLOCK_SPEND(100 + kernel_->tile_rows * cursor_ * detail::pair_cost(padded));
  }

  if (timeline_.end_batch()) {
    for (cursor_ = 0; cursor_ < entries; cursor_ += kHalvingRun) {
      std::for_each(triangle_ + cursor_, triangle_ + std::min(cursor_ + kHalvingRun, entries),
                    [](std::uint32_t& entry) { entry /= 2; });
      BITFLOCK_SPEND(6 * kHalvingRun + 20);
    }
  }
  BITFLOCK_END;
}

bool CountAccumulator::flush(Budget& budget) { return update(budget) && set_centred(true, budget); }

// Centred entries carry as many fractional bits as the weight leaves free.
std::uint32_t CountAccumulator::fraction_bits() const {
  return static_cast<std::uint32_t>(__builtin_clz(weight() | 1)) - 1;
}

// A centred entry is the differences that two independent channels would have, less the differences counted, in fixed
// point: 2 n times the covariance of the bits. All cancellation happens here, in integers, and can be undone exactly.
void CountAccumulator::recode(std::uint32_t row, std::uint32_t first, std::uint32_t count, std::uint32_t* entries,
                              std::uint32_t per_weight, bool centre) const {
  const std::uint32_t shift = fraction_bits(), on = ones(row) << shift;
  // The rate comes from the rarer value, whose error is the smaller.
  const std::uint32_t off = (weight() << shift) - on;
  const auto rare = static_cast<std::uint32_t>(std::uint64_t{std::min(on, off)} * per_weight >> 30);
  kernel_->recode({entries, tally(kTotal) + first, count, on, on <= off ? rare : ~rare, shift, centre ? shift : 0,
                   centre ? 0 : shift});
}

// 2^62 over the weight with its fractional bits.
std::uint32_t CountAccumulator::reciprocal_weight() const { return fraction(1U << 30, weight() << fraction_bits()); }

bool CountAccumulator::set_centred(bool centred, Budget& budget) {
  const std::uint32_t wanted = centred ? settings_.channels : 0;
  for (const std::uint32_t per_weight = centred_rows_ != wanted ? reciprocal_weight() : 0; centred_rows_ != wanted;) {
    const std::uint32_t row = centred ? centred_rows_++ : --centred_rows_;
    recode(row, 0, row, triangle_ + triangle_size(row), per_weight, centred);
    if (budget.exhaust(80 + 14 * row)) return false;
  }
  return true;
}

std::uint32_t CountAccumulator::differences(std::uint32_t first, std::uint32_t second) const {
  if (first == second) return 0;
  const std::uint32_t row = std::max(first, second), column = std::min(first, second);
  std::uint32_t entry = triangle_[triangle_size(row) + column];
  if (row < centred_rows_) recode(row, column, 1, &entry, reciprocal_weight(), false);
  return entry;
}

Variation CountAccumulator::variation(std::uint32_t channel) const {
  if (weight() == 0) return Variation::absent;
  return timeline_.negligible(std::min(ones(channel), weight() - ones(channel))) ? Variation::constant
                                                                                 : Variation::varying;
}

// Of the channel read as -1 and +1.
float CountAccumulator::variance(std::uint32_t channel) const {
  if (variation(channel) != Variation::varying) return 0;
  const std::uint32_t on = ones(channel), off = weight() - on;
  return 4 * static_cast<float>(on) * static_cast<float>(off) / square(static_cast<float>(weight()));
}

ChannelSummary CountAccumulator::summary(std::uint32_t channel) const {
  ChannelSummary result;
  if (weight() == 0) return result;
  const auto total = static_cast<float>(weight());
  const std::uint32_t on = ones(channel), off = weight() - on;
  result.samples = detail::effective_samples(weight(), timeline_.squares);
  result.mean = static_cast<float>(static_cast<std::int32_t>(on - off)) / total;
  result.variance = variance(channel);
  if (result.variance == 0) return result;

  const float deviation = square_root(result.variance);
  result.skewness = -2 * result.mean / deviation;
  result.kurtosis = 1 + square(result.skewness);
  for (std::uint32_t row = kNear; row <= kFar; ++row) {
    (row == kNear ? result.near_lag : result.far_lag) = detail::lag_correlation(
        static_cast<float>(tally(row)[channel]), timeline_.tallies[row], 0.25F * result.variance, result.samples);
  }
  result.change = 4 * static_cast<float>(tally(kNear)[channel]) / (total * result.variance);

  // Rates of the rarer value keep their precision in a channel that is nearly always on.
  const float rate = static_cast<float>(std::min(on, off)) / total,
              unit = (on < off ? 2 : -2) / (deviation * square_root(total));
  for (std::uint32_t segment = 0; segment < kSegments; ++segment) {
    const std::uint32_t size = detail::segment_weight(timeline_.tallies, 1, segment);
    if (size == 0) continue;
    const std::uint32_t inside = std::min(detail::segment_weight(tallies_ + channel, tally_stride_, segment), size);
    const float excess = static_cast<float>(on < off ? inside : size - inside) - rate * static_cast<float>(size);
    result.segments[segment] = unit * excess / square_root(static_cast<float>(size));
  }
  return result;
}

}  // namespace bitflock
