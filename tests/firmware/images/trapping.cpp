// Sets UNALIGN_TRP, then gives the library samples and buffers at every odd address. With the argument `provoke` it
// makes an unaligned access of its own, to show that the emulator honours the trap.

#include <cstring>
#include <initializer_list>

#include "bitflock/queue.hpp"
#include "bitflock/snapshot.hpp"
#include "planted.hpp"
#include "registers.hpp"
#include "support/frames.hpp"

namespace {

using namespace bitflock;
using test::Planted;
using test::require;

constexpr std::uint32_t kQueued = 100;

Planted stream;
alignas(4) std::uint8_t shifted[sizeof stream.samples + 4];
alignas(4) std::uint8_t ring[SampleQueue::bytes_needed(Planted::kMaxChannels, kQueued) + 4];
alignas(4) std::uint8_t snapshot[64 << 10];

void set_trap() {
#if __ARM_ARCH_ISA_THUMB >= 2  // Smaller cores always trap.
  constexpr std::uintptr_t kConfigurationAndControl = 0xE000ED14;
  constexpr std::uint32_t kUnalignedTrap = 1U << 3;
  board::reg(kConfigurationAndControl) = board::reg(kConfigurationAndControl) | kUnalignedTrap;
  asm volatile("dsb\n isb" ::: "memory");
#endif
}

template <class Totals>
void save_and_load(Totals* totals, Attachment attachment) {
  if (totals == nullptr) return;
  const auto write = [](void*, std::uint64_t offset, const void* data, std::size_t bytes) {
    return std::memcpy(snapshot + offset, data, bytes) != nullptr;
  };
  const auto read = [](void*, std::uint64_t offset, void* data, std::size_t bytes) {
    return std::memcpy(data, snapshot + offset, bytes) != nullptr;
  };
  require(save_snapshot(*totals, {write}, attachment));
  require(load_snapshot(*totals, {read, nullptr, sizeof snapshot}));
}

// Samples arrive one at a time and in runs, directly and through a queue.
void detect(const Config& config, std::uint32_t shift) {
  stream.start(config);
  const std::size_t bytes = sample_bytes(config.channels);
  std::uint8_t* const samples = shifted + shift;
  for (std::size_t byte = 0; byte < Planted::kSamples * bytes; ++byte) {
    samples[byte] = static_cast<volatile std::uint8_t&>(stream.samples[byte]);
  }
  SampleQueue queue;
  require(queue.init(config.channels, ring + shift / 2, SampleQueue::bytes_needed(config.channels, kQueued)));
  require(queue.push(samples) && queue.push(samples + bytes, kQueued - 1) == kQueued - 1, "room in the queue");
  require(stream.detector.drain(queue));
  require(stream.detector.push(samples + kQueued * bytes));
  const std::uint8_t* const rest = samples + (kQueued + 1) * bytes;
  require(stream.detector.push(rest, Planted::kSamples - kQueued - 1));
  if (config.input == Input::real) require(stream.detector.push(samples, 3, rest));
  save_and_load(stream.detector.counts(), {samples, 9});
  save_and_load(stream.detector.moments(), {samples, 9});
  require(stream.detector.solve());
  test::require_two_coins(stream.detector);
}

// Frames are only as aligned as an int16 must be.
void detect_frames(const Config& config, std::uint32_t shift) {
  constexpr std::uint32_t kMostChannels = 64, kFrames = 500;
  alignas(4) static std::int16_t memory[kMostChannels * kFrames + 1], frame_ring[kMostChannels * (kQueued + 1) + 1];
  const std::uint32_t channels = config.channels;
  std::int16_t* const frames = memory + shift % 2;
  Random random;
  test::draw_two_signals(random, channels, frames, kFrames);
  stream.start(config);
  SampleQueue queue;
  require(queue.init_frames(channels, frame_ring + shift / 2, SampleQueue::frame_bytes_needed(channels, kQueued)));
  require(queue.push(frames) && queue.push(frames + channels, kQueued - 1) == kQueued - 1, "room in the queue");
  require(stream.detector.drain(queue));
  require(stream.detector.push(frames + kQueued * channels));
  require(stream.detector.push(frames + (kQueued + 1) * channels, kFrames - kQueued - 1));
  save_and_load(stream.detector.counts(), {});
  require(stream.detector.solve());
  test::require_two_coins(stream.detector);
}

}  // namespace

int main() {
  char line[1024];
  const bool provoke = std::strcmp(board::arguments(line, sizeof line), "provoke") == 0;
  set_trap();
  std::uint32_t word = 0;
  if (provoke) asm volatile("ldr %0, [%1]" : "=l"(word) : "l"(shifted + 1));
  for (const std::uint32_t channels : {13U, 24U, 32U, 41U, 64U}) {
    for (std::uint32_t shift = 0; shift < 4; ++shift) {
      const Method method = shift % 2 == 0 ? Method::spectral : Method::sdp;
      for (const Input input : {Input::binary, Input::real}) {
        detect({channels, 2, input, method}, shift);
        detect_frames(test::frame_config(channels, input), shift);
      }
    }
  }
  return 0;
}
