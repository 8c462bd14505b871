// One whole detection through the Detector: memory, instructions, and the longest step of a sliced solve.

#include <algorithm>
#include <charconv>
#include <cstring>

#include "measure.hpp"
#include "planted.hpp"

namespace {

using namespace bitflock;
using test::Planted;
using test::require;

constexpr std::uint32_t kSlice = 5000;
constexpr std::uint32_t kHalf = Planted::kSamples / 2;

Planted whole;
Planted sliced;

void report(const char* figure, const char* kind, std::uint32_t channels, std::uint64_t value,
            std::uint32_t items = 1) {
  char name[48] = {};
  for (const char* part : {figure, kind, "_p"}) std::strncat(name, part, 20);
  std::to_chars(name + std::strlen(name), name + sizeof name - 1, channels);
  test::report(name, value, items);
}

void push_half(Planted& stream, std::uint32_t half) {
  const std::size_t offset = half * kHalf * sample_bytes(stream.detector.config().channels);
  require(stream.detector.push(stream.samples + offset, kHalf));
}

void push(Planted& stream) {
  push_half(stream, 0);
  push_half(stream, 1);
}

void measure_whole(const char* kind, const Config& config) {
  const auto solve = [] { require(whole.detector.solve()); };
  whole.start(config);
  report("ram", kind, config.channels, bytes_needed(config));
  // A batch is taken in when the next begins, so only the second half pays for as many samples as it pushes.
  push_half(whole, 0);
  report("push", kind, config.channels, test::count_instructions([] { push_half(whole, 1); }), kHalf);
  report("solve", kind, config.channels, test::count_instructions(solve));
  test::require_two_coins(whole.detector);
}

// After measure_whole(): the same solve in slices must give the same bits.
void measure_sliced(const char* kind) {
  const Config& config = whole.detector.config();
  sliced.start(config);
  push(sliced);
  std::uint64_t longest = 0;
  Status status = Status::in_progress;
  while (status == Status::in_progress) {
    longest = std::max(longest, test::count_instructions([&] { status = sliced.detector.step(kSlice); }));
  }
  require(status);
  report("longest_step", kind, config.channels, longest);

  const Result& result = whole.detector.result();
  require(sliced.detector.result().verdict == result.verdict && sliced.detector.result().doubt == result.doubt &&
              sliced.detector.result().evidence == result.evidence,
          "the same result in slices");
  for (std::uint32_t channel = 0; channel < config.channels; ++channel) {
    require(sliced.detector.channel(channel).group == whole.detector.channel(channel).group &&
                sliced.detector.channel(channel).margin == whole.detector.channel(channel).margin,
            "the same channels in slices");
  }
}

// After measure_whole(): the next solve, on twice the samples.
[[maybe_unused]] void measure_warm() {
  whole.draw();
  push(whole);
  report("warm_solve", "", whole.detector.config().channels,
         test::count_instructions([] { require(whole.detector.solve()); }));
  test::require_two_coins(whole.detector);
}

}  // namespace

int main() {
#if defined(BUILT_FOR_SIZE)
  measure_whole("_Os", {64});
  measure_whole("_Os", {128});
  measure_sliced("_Os");
#else
  for (const std::uint32_t channels : {16U, 64U, 128U, 256U}) {
    measure_whole("", {channels});
    if (channels == 128) measure_sliced("");
    measure_warm();
  }
  Config small_batch{64};
  small_batch.batch = 32;
  measure_whole("_batch32", small_batch);
  measure_whole("_real", {128, 2, Input::real});
  measure_sliced("_real");
  measure_whole("_sdp", {128, 2, Input::binary, Method::sdp});
  measure_sliced("_sdp");
  Config ising{128};
  ising.model = Model::ising;
  report("ram", "_ising", ising.channels, bytes_needed(ising));
#endif
  return 0;
}
