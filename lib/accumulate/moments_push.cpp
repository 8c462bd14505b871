// How samples get into a MomentAccumulator's batch.

#include <algorithm>
#include <type_traits>

#include "accumulate/batch.hpp"
#include "accumulate/moment_channel.hpp"
#include "bitflock/moments.hpp"

namespace bitflock {
namespace {

template <class Real>
bool all_acceptable(const Real* samples, std::size_t count, std::uint32_t channels, const std::uint8_t* present,
                    Fault* fault) {
  for (std::size_t row = 0; row < count; ++row, samples += channels) {
    const std::uint8_t* seen = present != nullptr ? present + row * sample_bytes(channels) : nullptr;
    for (std::uint32_t column = 0; column < channels; ++column) {
      if ((seen != nullptr && !sample_bit(seen, column)) ||
          detail::at_most(samples[column], static_cast<Real>(kMaxValue)))
        continue;
      if (fault != nullptr) *fault = {static_cast<std::uint32_t>(row), column, 0};
      return false;
    }
  }
  return true;
}

// Whether no magnitude exceeds kMaxValue. It has no branch, so that it vectorises.
[[maybe_unused]] bool all_within(const double* values, std::size_t count) {
  const auto limit = __builtin_bit_cast(std::uint64_t, static_cast<double>(kMaxValue));
  std::uint64_t borrows = 0;
  for (std::size_t i = 0; i < count; ++i) borrows |= limit - (__builtin_bit_cast(std::uint64_t, values[i]) << 1 >> 1);
  return borrows >> 63 == 0;
}

template <class Real>
float difference(Real value, float level) {
  return static_cast<float>(value - static_cast<Real>(level));
}

// An origin this many times as large as a value would round away all but its first few digits.
constexpr float kDwarfs = 4096;

}  // namespace

// How many of `count` samples of one kind go into the batch now; at least 1.
std::uint32_t MomentAccumulator::make_room(bool bits, std::size_t count) {
  if (room_ == 0 || bits != bits_) {
    Budget unlimited;
    flush(unlimited);
  }
  bits_ = bits;
  if (pending_ == 0 && bits) {
    room_ = std::min({kBitsPerValue * settings_.batch, timeline_.weight_room(), timeline_.segment_left});
  }
  return static_cast<std::uint32_t>(std::min<std::size_t>(count, room_));
}

void MomentAccumulator::assume_present(std::uint32_t first, std::uint32_t end) {
  for (std::uint32_t group = 0; group < detail::words_of(settings_.channels); ++group) {
    std::fill(workspace_.present.group(group) + first, workspace_.present.group(group) + end, ~0U);
  }
}

// Counts samples that have been written to the batch, and notes which of their values are present.
void MomentAccumulator::commit(std::uint32_t count, const std::uint8_t* present) {
  if (present != nullptr) {
    if (!gaps_) assume_present(0, pending_);
    gaps_ = true;
    count_kernel_->scatter(present, count, static_cast<std::uint32_t>(sample_bytes(settings_.channels)),
                           workspace_.present, pending_);
  } else if (gaps_) {
    assume_present(pending_, pending_ + count);
  }
  pending_ += count;
  room_ -= count;
  samples_ += count;
}

// A channel's first value is its origin until a batch has given it a mean. That value may be wild, so while the channel
// is young, one that it dwarfs takes its place.
template <class Value>
void MomentAccumulator::find_origins(std::uint32_t count, const std::uint8_t* present, Value value_at) {
  const auto bytes = static_cast<std::uint32_t>(sample_bytes(settings_.channels));
  for (std::uint32_t sample = 0; sample < count && young_ != 0; ++sample) {
    for (std::uint32_t byte = 0; byte < bytes; ++byte) {
      std::uint32_t found = workspace_.young[byte] & (present != nullptr ? present[sample * bytes + byte] : 0xFFU);
      for (std::uint32_t channel = 8 * byte; found != 0; found >>= 1, ++channel) {
        if (found % 2 == 0) continue;
        const auto value = static_cast<float>(value_at(sample, channel));
        float& origin = workspace_.terms[channel];
        if (!(kDwarfs * __builtin_fabsf(value) < __builtin_fabsf(origin))) continue;
        detail::Readings{workspace_.values.channel(channel), pending_, origin}.move_origin(value);
        origin = value;
      }
    }
  }
}

// The general form of MomentKernel::stage().
template <class Value>
void MomentAccumulator::stage(std::uint32_t count, const std::uint8_t* present, Value value_at) {
  const std::uint32_t channels = settings_.channels;
  const float* const origins = workspace_.terms;
  for (std::uint32_t sample = 0; sample < count; ++sample) {
    const std::uint8_t* seen = present != nullptr ? present + sample * sample_bytes(channels) : nullptr;
    const detail::ValuePlane plane = {workspace_.values.values + (pending_ + sample) * detail::kLanes,
                                      workspace_.values.stride};
    std::uint32_t channel = 0;
    const bool plain = !target::kSmallMemory && seen == nullptr;
    for (; plain && channel + detail::kLanes <= channels; channel += detail::kLanes) {
      float lanes[detail::kLanes];
      for (std::size_t lane = 0; lane < detail::kLanes; ++lane) {
        lanes[lane] = difference(value_at(sample, channel + lane), origins[channel + lane]);
      }
      std::copy_n(lanes, detail::kLanes, plane.channel(channel));
    }
    for (; channel < channels; ++channel) {
      const bool missing = seen != nullptr && !sample_bit(seen, channel);
      *plane.channel(channel) =
          missing ? detail::missing_value() : difference(value_at(sample, channel), origins[channel]);
    }
  }
}

Status MomentAccumulator::push_bits(const std::uint8_t* samples, std::size_t count, const std::uint8_t* present) {
  if (const Status status = check_kind(false); status != Status::ok) return status;
  const auto bytes = static_cast<std::uint32_t>(sample_bytes(settings_.channels));
  while (count != 0) {
    const std::uint32_t run = make_room(settings_.detrend == 0, count);
    if (bits_) {
      count_kernel_->scatter(samples, run, bytes, workspace_.bits, pending_);
    } else {
      const auto value_at = [=](std::uint32_t sample, std::size_t channel) {
        return static_cast<float>(2 * int{sample_bit(samples + sample * bytes, channel)} - 1);
      };
      find_origins(run, present, value_at);
      stage(run, present, value_at);
    }
    commit(run, present);
    samples += run * bytes;
    if (present != nullptr) present += run * bytes;
    count -= run;
  }
  return Status::ok;
}

template <class Real>
Status MomentAccumulator::push_real(const Real* samples, std::size_t count, const std::uint8_t* present, Fault* fault) {
  constexpr bool kFloat = std::is_same_v<Real, float>;
  if (const Status status = check_kind(false); status != Status::ok) return status;
  const std::uint32_t channels = settings_.channels;
  bool checked = false;
  if constexpr (kFloat) checked = kernel_->within(samples, count, channels, present, kMaxValue);
  if constexpr (!kFloat && target::kWideSums) checked = all_within(samples, count * channels);
  if (!checked && !all_acceptable(samples, count, channels, present, fault)) return Status::not_finite;

  while (count != 0) {
    const std::uint32_t run = make_room(false, count);
    const auto value_at = [=](std::size_t sample, std::size_t channel) { return samples[sample * channels + channel]; };
    find_origins(run, present, value_at);
    if constexpr (!kFloat) {
      stage(run, present, value_at);
    } else {
      kernel_->stage(samples, run, channels, present, workspace_.terms,
                     {workspace_.values.values + pending_ * detail::kLanes, workspace_.values.stride});
    }
    commit(run, present);
    samples += run * channels;
    if (present != nullptr) present += run * sample_bytes(channels);
    count -= run;
  }
  return Status::ok;
}

Status MomentAccumulator::push_values(const float* samples, std::size_t count, const std::uint8_t* present,
                                      Fault* fault) {
  return push_real(samples, count, present, fault);
}

Status MomentAccumulator::push_values(const double* samples, std::size_t count, const std::uint8_t* present,
                                      Fault* fault) {
  return push_real(samples, count, present, fault);
}

}  // namespace bitflock
