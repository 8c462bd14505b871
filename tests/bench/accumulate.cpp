// From samples to the correlation operator, beside OpenBLAS's ssyrk on samples that are already floats.

#include <cblas.h>

#if defined(__AVX2__)
#include <immintrin.h>
#endif
#include <cstring>
#include <vector>

#include "bench.hpp"
#include "bitflock/bitflock.h"
#include "bitflock/correlation.hpp"
#include "bitflock/counts.hpp"
#include "bitflock/detector.hpp"
#include "bitflock/moments.hpp"
#include "bitflock/random.hpp"
#include "bitflock/snapshot.hpp"
#include "kernels/count_kernel.hpp"
#include "kernels/frame_kernel.hpp"
#include "kernels/moment_kernel.hpp"
#include "support/carved.hpp"

namespace bitflock::bench {
namespace {

using benchmark::State;
using Bytes = std::vector<std::uint8_t>;

constexpr std::uint32_t kSamples = 2048;  // In one iteration.
const std::string kBitPairs = "bit comparisons";

// Each bit is on with chance 1 - 2^-rounds.
Bytes random_bits(std::uint32_t channels, int rounds = 1) {
  Bytes bytes(sample_bytes(channels) * kSamples);
  Random random(static_cast<std::uint32_t>(rounds));
  for (std::uint8_t& byte : bytes) {
    for (int round = 0; round < rounds; ++round) byte |= static_cast<std::uint8_t>(random.next());
  }
  return bytes;
}

template <class Real = float>
std::vector<Real> random_values(std::size_t count) {
  std::vector<Real> values(count);
  Random random;
  for (Real& value : values) value = 2 * random.uniform() - 1;
  return values;
}

template <class Kind>
struct Stream {
  template <class... Kernel>
  explicit Stream(const StreamSettings& settings, Kernel... kernel) : carved(settings) {
    static_cast<void>(totals.init(settings, carved.workspace, kernel...));
  }

  test::Carved<Kind> carved;
  Kind totals;
};

double pairs(std::uint32_t channels) { return detail::triangle_size(channels); }

// Times `push`, which adds `samples` samples, on a stream that is past its first short segments.
template <class Push>
void time_pushes(State& state, Push push, std::uint32_t samples = kSamples) {
  for (std::uint32_t pushed = 0; samples > 1 && pushed < 4 * kSamples; pushed += samples) static_cast<void>(push());
  for (auto _ : state) {
    if (push() != Status::ok) return state.SkipWithError("refused");
  }
  state.SetItemsProcessed(state.iterations() * samples);
}

// The peer gets two batch sizes, and the table takes its best.
void add_ssyrk(const std::string& work, const std::string& instance, std::uint32_t channels) {
  for (const int batch : {256, 1024}) {
    add(work, instance, "OpenBLAS ssyrk, batch " + std::to_string(batch), [=](State& state) {
      const auto size = static_cast<int>(channels);
      const std::vector<float> samples = random_values(channels * static_cast<std::size_t>(batch));
      std::vector<float> sums(channels * channels);
      for (auto _ : state) {
        cblas_ssyrk(CblasColMajor, CblasLower, CblasNoTrans, size, batch, 1, samples.data(), size, 1, sums.data(),
                    size);
      }
      state.SetItemsProcessed(state.iterations() * batch);
    });
  }
}

void counts(State& state, const StreamSettings& settings, const kernels::CountKernel* kernel = nullptr) {
  Stream<CountAccumulator> stream(settings, kernel);
  const Bytes bits = random_bits(settings.channels);
  time_pushes(state, [&] { return stream.totals.push_bits(bits.data(), kSamples); });
}

void add_binary(std::uint32_t channels, const std::string& instance) {
  add_ssyrk("Binary accumulation", instance, channels);
  for (std::uint32_t index = 0; const kernels::CountKernel* kernel = kernels::count_kernel(index); ++index) {
    const std::string name = kernel->name;
    const double ratio = name == "popcnt" ? 3 : name == "AVX2" ? 6 : name.rfind("AVX-512", 0) == 0 ? 20 : 0;
    const bool fastest = kernel == &kernels::fastest_count_kernel();
    if (!fastest && (ratio == 0 || ratio == 20 || channels % 64 != 0)) continue;
    std::string resource = kBitPairs;
    resource.append(", ").append(ratio == 20 ? "AVX-512" : name);
    add("Binary accumulation", instance, "bitflock, " + name, [=](State& state) {
      counts(state, {channels}, kernel);
      if (channels % 64 == 0 && ratio != 0) target(state, ratio);
      if (ratio != 0) uses(state, resource, pairs(channels) * kSamples);
    });
  }
}

void add_single_pushes(std::uint32_t channels, const std::string& instance) {
  const auto with_detector = [=](const std::string& contender, auto push) {
    add("One sample a call", instance, contender, [=](State& state) {
      const Config config = {channels};
      test::Memory memory(bytes_needed(config));
      Detector detector;
      static_cast<void>(detector.init(config, memory.data(), memory.size()));
      const Bytes bits = random_bits(channels);
      time_pushes(state, [&] { return push(detector, bits.data()); });
      if (channels >= 256 && contender[0] == 'b') target(state, 1 / 1.5);
    });
  };
  with_detector("our own bulk call",
                [](Detector& detector, const std::uint8_t* bits) { return detector.push(bits, kSamples); });
  with_detector("bitflock, C++", [=](Detector& detector, const std::uint8_t* bits) {
    Status status = Status::ok;
    for (std::uint32_t sample = 0; sample < kSamples && status == Status::ok; ++sample, bits += sample_bytes(channels))
      status = detector.push(bits);
    return status;
  });
  add("One sample a call", instance, "bitflock, C", [=](State& state) {
    const bitflock_config config = bitflock_default_config(channels);
    test::Memory memory(bitflock_bytes_needed(&config));
    bitflock_detector detector;
    const bitflock_stage* const stages[] = {&bitflock_binary_input, nullptr};
    bitflock_init(&detector, &config, stages, memory.data(), memory.size());
    const Bytes bits = random_bits(channels);
    time_pushes(state, [&] {
      for (std::size_t offset = 0; offset < bits.size(); offset += sample_bytes(channels)) {
        if (bitflock_push(&detector, &bits[offset], 1, nullptr) != BITFLOCK_OK) return Status::wrong_input;
      }
      return Status::ok;
    });
    if (channels >= 256) target(state, 1 / 1.5);
  });
}

template <class Real>
void values(State& state, const StreamSettings& settings, bool gaps = false) {
  constexpr std::uint32_t kRows = 256;
  Stream<MomentAccumulator> stream(settings);
  const std::vector<Real> samples = random_values<Real>(kRows * settings.channels);
  const Bytes present = random_bits(settings.channels, 2);
  time_pushes(
      state, [&] { return stream.totals.push_values(samples.data(), kRows, gaps ? present.data() : nullptr); }, kRows);
  uses(state, "float multiply-adds", pairs(settings.channels) * kRows);
}

void add_moments(std::uint32_t channels, const std::string& instance) {
  add_ssyrk("Binary with missing values", instance, channels);
  add("Binary with missing values", instance, "bitflock", [=](State& state) {
    Stream<MomentAccumulator> stream({channels});
    const Bytes bits = random_bits(channels), present = random_bits(channels, 2);
    time_pushes(state, [&] { return stream.totals.push_bits(bits.data(), kSamples, present.data()); });
    target(state, 3);
  });
  add_ssyrk("Real values", instance, channels);
  add("Real values", instance, "bitflock", [=](State& state) {
    values<float>(state, {channels});
    target(state, 0.8);
  });
}

// Every channel spans all 16 bits. The speed does not depend on that.
void add_frames(std::uint32_t channels, const std::string& instance) {
  // Only the environment can hold OpenBLAS to AVX2, so that is what holds our kernels to it too.
  const bool held = std::string(openblas_get_corename()) == "Haswell";
  const std::string work = held ? "Frames of int16, held to AVX2" : "Frames of int16";
  add_ssyrk(work, instance, channels);
  add(work, instance, "bitflock", [=](State& state) {
    constexpr std::uint32_t kRows = 256;
    const kernels::MomentKernel* kernel = &kernels::fastest_moment_kernel();
    for (std::uint32_t index = 0; held && kernel->width > 8; ++index) {
      if (std::string(kernels::moment_kernel(index)->name) == "AVX2") kernel = kernels::moment_kernel(index);
    }
    StreamSettings settings = {channels};
    settings.frames = true;
    Stream<MomentAccumulator> stream(settings, kernel);
    std::vector<std::int16_t> frames(kRows * channels);
    Random random;
    for (std::int16_t& value : frames) value = static_cast<std::int16_t>(random.next());
    time_pushes(
        state, [&] { return stream.totals.push_frames(frames.data(), kRows); }, kRows);
    if (channels >= 256) target(state, kernels::fastest_frame_kernel(kernel->width).width == 16 ? 1.5 : 1);
  });
}

void add_variants(std::uint32_t channels, const std::string& instance) {
  for (const std::uint32_t half_life : {250U, 100000U}) {
    add("Forgetting", instance, "bitflock, half-life " + std::to_string(half_life), [=](State& state) {
      counts(state, {channels, half_life});
    });
  }
  add("Other real values", instance, "bitflock, a quarter missing",
      [=](State& state) { values<float>(state, {channels}, true); });
  add("Other real values", instance, "bitflock, doubles", [=](State& state) { values<double>(state, {channels}); });
  add("Other real values", instance, "bitflock, detrended", [=](State& state) {
    values<float>(state, {channels, 0, 64});
  });
  add("Other real values", instance, "bitflock, half-life 250", [=](State& state) {
    values<float>(state, {channels, 250});
  });
}

template <class Kind, class View>
void add_reading(std::uint32_t channels, const std::string& instance, const std::string& kind) {
  // Times `step` on an accumulator that has seen some samples, its view, and its snapshot.
  const auto add_step = [&](const std::string& work, auto step) {
    add(work, instance, "bitflock, " + kind, [=](State& state) {
      Stream<Kind> stream({channels});
      static_cast<void>(stream.totals.push_bits(random_bits(channels).data(), 64));
      Bytes snapshot(snapshot_bytes(SnapshotKind::moments, {channels}));
      const SnapshotWriter writer = {[](void* to, std::uint64_t offset, const void* data, std::size_t bytes) {
                                       return std::memcpy(static_cast<char*>(to) + offset, data, bytes) != nullptr;
                                     },
                                     snapshot.data()};
      const SnapshotReader reader = {[](void* from, std::uint64_t offset, void* data, std::size_t bytes) {
                                       return std::memcpy(data, static_cast<char*>(from) + offset, bytes) != nullptr;
                                     },
                                     snapshot.data(), snapshot.size()};
      static_cast<void>(save_snapshot(stream.totals, writer));
      test::Carved<View> carved(channels);
      View view;
      Budget unlimited;
      view.start(stream.totals, carved.workspace);
      view.run(unlimited);
      std::vector<float> vectors = random_values(2 * channels);
      time_pushes(
          state,
          [&] {
            return step(stream.totals, view, Block{vectors.data(), 2, channels}, writer, reader);
          },
          1);
    });
  };
  add_step("Correlations times a vector", [](Kind&, View& view, Block v, auto&, auto&) {
    Budget unlimited;
    view.multiply(v[0], v[1], 0, unlimited);
    return Status::ok;
  });
  add_step("Every row of the correlations", [](Kind&, View& view, Block v, auto&, auto&) {
    for (std::uint32_t row = 0; row < view.size(); ++row) benchmark::DoNotOptimize(view.row(row, v[1]));
    return Status::ok;
  });
  add_step("Saving a snapshot",
           [](Kind& totals, View&, Block, auto& writer, auto&) { return save_snapshot(totals, writer); });
  add_step("Merging a snapshot",
           [](Kind& totals, View&, Block, auto&, auto& reader) { return merge_snapshot(totals, reader); });
}

// The limit of a count kernel: XOR, count and add, on words that stay in registers.
template <class Word, class Count>
void add_limit(const std::string& kernel, Count count) {
  add("limit", kBitPairs + ", " + kernel, "machine", [=](State& state) {
    constexpr int kSums = 6, kRounds = 1000;
    Word words[kSums] = {}, sums[kSums] = {}, other = {};
    for (auto _ : state) {
      for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 6
        for (int index = 0; index < kSums; ++index) {
          if constexpr (sizeof(Word) == 8) {
            asm volatile("" : "+r"(other));
          } else {
            asm volatile("" : "+v"(other));
          }
          sums[index] += count(words[index] = words[index] ^ other);
        }
      }
    }
    for (const Word sum : sums) benchmark::DoNotOptimize(sum);
    state.SetItemsProcessed(state.iterations() * kSums * kRounds * 8 * std::int64_t{sizeof(Word)});
  });
}

void add_limits() {
#if defined(__POPCNT__)
  add_limit<std::int64_t>("popcnt",
                          [](std::int64_t bits) { return __builtin_popcountll(static_cast<std::uint64_t>(bits)); });
#endif
#if defined(__AVX2__)
  // One table look-up stands for the count.
  add_limit<__v4di>("AVX2", [](__v4di bits) { return _mm256_shuffle_epi8(bits, bits); });
#endif
#if defined(__AVX512VPOPCNTDQ__)
  add_limit<__v8di>("AVX-512", [](__v8di bits) { return _mm512_popcnt_epi64(bits); });
#endif
}

[[maybe_unused]] const bool registered = [] {
  add_limits();
  for (const std::uint32_t channels : {64U, 256U, 1024U, 21U, 333U}) {
    const std::string instance = "p = " + std::to_string(channels);
    add_binary(channels, instance);
    if (channels % 64 != 0) continue;
    add_single_pushes(channels, instance);
    add_moments(channels, instance);
    add_frames(channels, instance);
    if (channels == 256) continue;
    add_variants(channels, instance);
    add_reading<CountAccumulator, CountCorrelation>(channels, instance, "counts");
    add_reading<MomentAccumulator, MomentCorrelation>(channels, instance, "moments");
  }
  return true;
}();

}  // namespace
}  // namespace bitflock::bench
