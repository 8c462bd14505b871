// Finds the stack that detections and snapshots really use, by painting it first.

#include <algorithm>
#include <cstring>

#include "bitflock/snapshot.hpp"
#include "planted.hpp"
#include "support/frames.hpp"

namespace {

using namespace bitflock;
using test::Planted;
using test::require;

Planted stream;
unsigned char snapshot[8192];
std::uint32_t deepest = 0;

template <class Work>
[[gnu::noinline]] void paint_and_run(Work work) {
  constexpr std::uint32_t kWords = 2048;
  constexpr std::uint32_t kPaint = 0xA5C35A3C;
  volatile std::uint32_t* top = nullptr;
  asm volatile("mov %0, sp" : "=r"(top));
  for (volatile std::uint32_t* word = top - kWords; word != top; ++word) *word = kPaint;
  require(work());
  volatile std::uint32_t* word = top - kWords;
  while (word != top && *word == kPaint) ++word;
  deepest = std::max(deepest, static_cast<std::uint32_t>(top - word) * 4);
}

bool write(void* /*context*/, std::uint64_t offset, const void* data, std::size_t bytes) {
  if (offset + bytes > sizeof snapshot) return false;
  std::memcpy(snapshot + offset, data, bytes);
  return true;
}

bool read(void* /*context*/, std::uint64_t offset, void* data, std::size_t bytes) {
  std::memcpy(data, snapshot + offset, bytes);
  return true;
}

constexpr std::uint32_t kPageBytes = 512;
unsigned char slots[2][sizeof snapshot];
unsigned char page[kPageBytes];

constexpr FlashSlots kFlash = {
    [](void*, std::uint32_t slot) { return std::memset(slots[slot], 0xFF, sizeof slots[slot]) != nullptr; },
    [](void*, std::uint32_t slot, std::uint32_t offset, const void* data, std::size_t bytes) {
      return std::memcpy(slots[slot] + offset, data, bytes) != nullptr;
    },
    [](void*, std::uint32_t slot, std::uint32_t offset, void* data, std::size_t bytes) {
      return std::memcpy(data, slots[slot] + offset, bytes) != nullptr;
    },
    nullptr,
    sizeof slots[0],
    kPageBytes,
    page};

template <class Totals>
void save_and_merge(Totals* totals) {
  if (totals == nullptr) return;
  paint_and_run([=] { return save_snapshot(*totals, {write}); });
  paint_and_run([=] { return load_snapshot(*totals, {read, nullptr, sizeof snapshot}); });
  paint_and_run([=] { return merge_snapshot(*totals, {read, nullptr, sizeof snapshot}); });
  paint_and_run([=] { return save_to_flash(*totals, kFlash); });
  paint_and_run([=] { return load_from_flash(*totals, kFlash); });
}

void detect(const Config& config) {
  stream.start(config);
  paint_and_run([] { return stream.detector.push(stream.samples, Planted::kSamples); });
  paint_and_run([] { return stream.detector.solve(); });
  test::require_two_coins(stream.detector);
  for (int look = 0; look < 3; ++look) {
    require(stream.detector.push(stream.samples, static_cast<std::size_t>(stream.detector.samples_until_due())));
    paint_and_run([] { return stream.detector.poll(Budget::kUnlimited); });
  }
  save_and_merge(stream.detector.counts());
  save_and_merge(stream.detector.moments());
}

// A wild value sends a channel of frames down the longest route.
void detect_frames(Input input) {
  constexpr std::uint32_t kChannels = 12, kFrames = 600;
  static std::int16_t frames[kChannels * kFrames];
  Random random;
  test::draw_two_signals(random, kChannels, frames, kFrames);
  frames[kChannels * 400] = INT16_MIN;
  stream.start(test::frame_config(kChannels, input));
  paint_and_run([] { return stream.detector.push(frames, kFrames); });
  paint_and_run([] { return stream.detector.solve(); });
  test::require_two_coins(stream.detector);
  save_and_merge(stream.detector.counts());
  save_and_merge(stream.detector.moments());
}

}  // namespace

int main() {
  for (const Input input : {Input::binary, Input::real}) {
    detect_frames(input);
    for (const Method method : {Method::spectral, Method::sdp}) {
      for (const Model model : {Model::general, Model::ising}) {
        Config config{24, 2, input, method, model};
        config.ignore_polarity = true;  // The most operators, one inside the other.
        detect(config);
      }
    }
  }
  board::print("stack_painted ", deepest, "\n");
  return 0;
}
