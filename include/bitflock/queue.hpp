#pragma once

#include <cstddef>
#include <cstdint>

#include "bitflock/accumulator.hpp"
#include "bitflock/status.hpp"

namespace bitflock {

// A lock-free ring between one producer, such as an interrupt handler, and one consumer. It uses only atomic loads and
// stores, so it works on a Cortex-M0. It carries either packed bits or int16 frames. A sample that finds it full, or is
// of the other kind, is dropped, and counted.
class SampleQueue {
 public:
  // Samples that lie back to back. The pointer for the other kind is null.
  struct Run {
    const std::uint8_t* samples = nullptr;
    std::uint32_t count = 0;
    const std::int16_t* frames = nullptr;
  };

  // The size of a buffer that holds `capacity` samples.
  static constexpr std::size_t bytes_needed(std::uint32_t channels, std::uint32_t capacity) {
    return sample_bytes(channels) * (std::size_t{capacity} + 1);
  }
  static constexpr std::size_t frame_bytes_needed(std::uint32_t channels, std::uint32_t capacity) {
    return sizeof(std::int16_t) * channels * (std::size_t{capacity} + 1);
  }

  // Starts a queue of packed bits. Call before either side runs. The caller owns the buffer, which needs no alignment.
  // Fails with bad_config, or with buffer_too_small if not even one sample fits.
  Status init(std::uint32_t channels, void* buffer, std::size_t bytes);
  // The same for frames. It also fails with buffer_misaligned, for a buffer at an odd address.
  Status init_frames(std::uint32_t channels, void* buffer, std::size_t bytes);

  // The producer's side. Copies one sample, or returns false having dropped it.
  bool push(const std::uint8_t* sample);
  // Copies as many of `count` samples as fit, such as half a DMA buffer, and returns that number. The rest are dropped.
  std::uint32_t push(const std::uint8_t* samples, std::uint32_t count);
  // The same two for frames.
  bool push(const std::int16_t* frame) { return push(frame, 1) != 0; }
  std::uint32_t push(const std::int16_t* frames, std::uint32_t count);

  // The consumer's side. The oldest samples, up to the end of the buffer: an empty run means an empty queue. They stay
  // in place until release().
  Run peek() const;
  // Frees the first `count` samples of the latest run.
  void release(std::uint32_t count);

  // From either side.
  std::uint32_t channels() const { return channels_; }
  bool carries_frames() const { return frames_; }
  std::uint32_t capacity() const;
  std::uint32_t size() const;
  std::uint32_t dropped() const;  // Stops at 2^32 - 1.

 private:
  Status start(std::uint32_t channels, bool frames, void* buffer, std::size_t bytes);
  template <class Unit>
  std::uint32_t push_many(const Unit* samples, std::uint32_t count);
  void drop(std::uint32_t count);

  std::uint8_t* buffer_ = nullptr;
  std::uint32_t sample_bytes_ = 0;
  // For a single push of bits. In a queue of frames it is 1, which keeps the test of the kind off the fast path.
  std::uint32_t single_bytes_ = 0;
  std::uint32_t end_ = 0;   // This and the next two are offsets in bytes. One slot always stays empty.
  std::uint32_t head_ = 0;  // Only the producer writes it.
  std::uint32_t tail_ = 0;  // Only the consumer writes it.
  std::uint32_t dropped_ = 0;
  std::uint16_t channels_ = 0;  // Up to kMaxChannels.
  bool frames_ = false;
};

}  // namespace bitflock
