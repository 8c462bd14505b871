#include "bitflock/queue.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "kernels/count_kernel.hpp"

namespace bitflock {
namespace {

// Each side publishes its own offset after it has finished with the bytes behind it.
[[gnu::always_inline]] inline std::uint32_t observe(const std::uint32_t& shared) {
  return __atomic_load_n(&shared, __ATOMIC_ACQUIRE);
}
[[gnu::always_inline]] inline void publish(std::uint32_t& shared, std::uint32_t value) {
  __atomic_store_n(&shared, value, __ATOMIC_RELEASE);
}

// A call to a microcontroller's memcpy would cost more than the whole push. False if it cannot be done in words.
[[gnu::always_inline]] inline bool copy_words(std::uint8_t* to, const std::uint8_t* from, std::uint32_t bytes) {
  const std::uintptr_t addresses =
      kernels::kUnalignedWords ? 0 : reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from);
  if ((addresses | bytes) % 4 != 0) return false;
  constexpr std::size_t kAlignment = kernels::kUnalignedWords ? 1 : 4;
  do {
    bytes -= 4;
    __builtin_memcpy(__builtin_assume_aligned(to + bytes, kAlignment),
                     __builtin_assume_aligned(from + bytes, kAlignment), 4);
  } while (bytes != 0);
  return true;
}

// Both places are aligned for a `Unit`.
template <class Unit>
[[gnu::always_inline]] inline void copy_units(std::uint8_t* to, const std::uint8_t* from, std::uint32_t bytes) {
  do {
    bytes -= std::uint32_t{sizeof(Unit)};
    *reinterpret_cast<Unit*>(to + bytes) = *reinterpret_cast<const Unit*>(from + bytes);
  } while (bytes != 0);
}

// Where unaligned words may trap, the C library's memcpy cannot be trusted: newlib's uses them on a Cortex-M3 and
// above.
template <class Unit>
void copy_samples(std::uint8_t* to, const std::uint8_t* from, std::uint32_t bytes) {
  if constexpr (kernels::kUnalignedWords) {
    std::memcpy(to, from, bytes);
  } else if (bytes != 0 && !copy_words(to, from, bytes)) {
    copy_units<Unit>(to, from, bytes);
  }
}

constexpr std::size_t kMaxBytes = 0x7FFFFFFF;

}  // namespace

Status SampleQueue::init(std::uint32_t channels, void* buffer, std::size_t bytes) {
  return start(channels, false, buffer, bytes);
}

Status SampleQueue::init_frames(std::uint32_t channels, void* buffer, std::size_t bytes) {
  if (reinterpret_cast<std::uintptr_t>(buffer) % alignof(std::int16_t) != 0) return Status::buffer_misaligned;
  return start(channels, true, buffer, bytes);
}

Status SampleQueue::start(std::uint32_t channels, bool frames, void* buffer, std::size_t bytes) {
  if (channels == 0 || channels > kMaxChannels) return Status::bad_config;
  const std::size_t slot = frames ? frame_bytes_needed(channels, 0) : bytes_needed(channels, 0);
  if (buffer == nullptr || bytes < 2 * slot) return Status::buffer_too_small;
  *this = {};
  buffer_ = static_cast<std::uint8_t*>(buffer);
  channels_ = static_cast<std::uint16_t>(channels);
  frames_ = frames;
  sample_bytes_ = static_cast<std::uint32_t>(slot);
  single_bytes_ = frames ? 1 : sample_bytes_;
  end_ = static_cast<std::uint32_t>(std::min(bytes, kMaxBytes)) / sample_bytes_ * sample_bytes_;
  return Status::ok;
}

bool SampleQueue::push(const std::uint8_t* sample) {
  const auto drop_one = [this] {
    drop(1);
    return false;
  };
  std::uint8_t* slot = buffer_ + head_;
  std::uint32_t bytes = single_bytes_;
  std::uint32_t next = head_ + bytes;
  if (next == end_) next = 0;
  if (next == observe(tail_)) return drop_one();
  if (!copy_words(slot, sample, bytes)) {
    if (frames_) return drop_one();
    copy_units<std::uint8_t>(slot, sample, bytes);
  }
  publish(head_, next);
  return true;
}

template <class Unit>
std::uint32_t SampleQueue::push_many(const Unit* samples, std::uint32_t count) {
  const bool suits = frames_ == std::is_same_v<Unit, std::int16_t>;
  const std::uint32_t taken = suits ? std::min(count, capacity() - size()) : 0;
  if (taken != count) drop(count - taken);
  if (taken == 0) return 0;
  const std::uint32_t bytes = taken * sample_bytes_, before_end = std::min(bytes, end_ - head_);
  const auto* const from = reinterpret_cast<const std::uint8_t*>(samples);
  copy_samples<Unit>(buffer_ + head_, from, before_end);
  copy_samples<Unit>(buffer_, from + before_end, bytes - before_end);
  publish(head_, head_ + bytes < end_ ? head_ + bytes : head_ + bytes - end_);
  return taken;
}

std::uint32_t SampleQueue::push(const std::uint8_t* samples, std::uint32_t count) { return push_many(samples, count); }

std::uint32_t SampleQueue::push(const std::int16_t* frames, std::uint32_t count) { return push_many(frames, count); }

void SampleQueue::drop(std::uint32_t count) { publish(dropped_, dropped_ + std::min(count, ~dropped_)); }

SampleQueue::Run SampleQueue::peek() const {
  const std::uint32_t head = observe(head_);
  if (head == tail_) return {};
  const std::uint32_t count = ((head > tail_ ? head : end_) - tail_) / sample_bytes_;
  if (frames_) return {nullptr, count, reinterpret_cast<const std::int16_t*>(buffer_ + tail_)};
  return {buffer_ + tail_, count};
}

void SampleQueue::release(std::uint32_t count) {
  const std::uint32_t next = tail_ + count * sample_bytes_;
  publish(tail_, next == end_ ? 0 : next);
}

std::uint32_t SampleQueue::capacity() const { return end_ == 0 ? 0 : end_ / sample_bytes_ - 1; }

std::uint32_t SampleQueue::size() const {
  const std::uint32_t tail = observe(tail_), head = observe(head_);
  return head == tail ? 0 : (head > tail ? head - tail : head + end_ - tail) / sample_bytes_;
}

std::uint32_t SampleQueue::dropped() const { return observe(dropped_); }

}  // namespace bitflock
