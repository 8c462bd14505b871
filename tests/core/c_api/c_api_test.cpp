#include <doctest/doctest.h>

#include <cstring>
#include <limits>
#include <string_view>
#include <vector>

#include "bitflock/bitflock.h"
#include "bitflock/detector.hpp"
#include "bitflock/queue.hpp"
#include "bitflock/snapshot.hpp"
#include "support/frames.hpp"
#include "support/memory.hpp"
#include "support/two_coins.hpp"

namespace bitflock {
namespace {

constexpr std::uint32_t kChannels = 16;
constexpr std::uint32_t kSamples = 600;

struct CDetector {
  explicit CDetector(const bitflock_config& config) : memory(bitflock_bytes_needed(&config)) {
    REQUIRE(bitflock_init(&handle, &config, bitflock_all_stages, memory.data(), memory.size()) == BITFLOCK_OK);
  }
  std::uint64_t samples() {
    CHECK(bitflock_solve(&handle) == BITFLOCK_OK);
    return bitflock_get_result(&handle).samples;
  }

  test::Memory memory;
  bitflock_detector handle{};
};

std::vector<std::uint8_t> stream() {
  std::vector<std::uint8_t> samples(kSamples * sample_bytes(kChannels));
  Random random;
  test::draw_two_coins(random, kChannels, samples.data(), kSamples);
  return samples;
}

// Two cliques of four nodes, with -1 between them: x x' for x = (1, 1, 1, 1, -1, -1, -1, -1).
struct Cliques {
  Cliques() {
    for (std::uint32_t entry = 0; entry < 64; ++entry) values[entry] = (entry / 8 < 4) == (entry % 8 < 4) ? 1 : -1;
    REQUIRE(bitflock_dense_matrix(&matrix, values, 8, nullptr) == BITFLOCK_OK);
  }
  float values[64] = {};
  bitflock_matrix matrix{};
};

void check_bound(const char* what, std::uint64_t macro, std::uint64_t needed, std::uint64_t spare = 0) {
  INFO(doctest::String(what), " gives ", static_cast<std::uint32_t>(macro), " for ",
       static_cast<std::uint32_t>(needed));
  CHECK(macro >= needed);
  CHECK(macro <= needed + needed / 8 + spare + (target::kSmallMemory ? 768 : 8192));
}

template <class Solver>
std::uint64_t solver_bytes(std::uint32_t size, std::uint32_t width) {
  Arena arena;
  arena.take<Solver>(1);
  Solver::carve(arena, size, width);
  return arena.used();
}

TEST_CASE("the size macros cover the C++ sizes closely") {
  for (std::uint32_t size = 2; size <= kMaxChannels; size += 1 + size / 72 * (size / 8)) {
    for (std::uint32_t width = 2; width <= kMaxGroups; ++width) {
      INFO(size, " channels, ", width, " groups or rank");
      Config config{size, width};
      check_bound("binary", BITFLOCK_BINARY_BYTES(size, width), bytes_needed(config));
      config.half_life = 1000;
      check_bound("half-life", BITFLOCK_BINARY_BYTES(size, width), bytes_needed(config));
      const std::uint64_t without_health = bytes_needed(config);
      config.health = true;
      check_bound("health", BITFLOCK_HEALTH_BYTES(size, width), bytes_needed(config) - without_health);
      check_bound("real", BITFLOCK_REAL_BYTES(size, width), bytes_needed({size, width, Input::real}));
      check_bound("binary frames", BITFLOCK_BINARY_FRAMES_BYTES(size, width),
                  bytes_needed(test::frame_config(size, Input::binary, 0, width)));
      check_bound("real frames", BITFLOCK_REAL_FRAMES_BYTES(size, width),
                  bytes_needed(test::frame_config(size, Input::real, 0, width)));
      check_bound("graph", BITFLOCK_GRAPH_BYTES(size, width), bytes_needed({size, width, Input::graph}));
      check_bound("eigen", BITFLOCK_EIGEN_BYTES(size, width), solver_bytes<EigenSolver>(size, width));
      check_bound("sdp", BITFLOCK_SDP_BYTES(size, width), solver_bytes<SdpSolver>(size, width));
      config = {size, 2, Input::binary, Method::sdp};
      config.rank = width;
      // The detector lets its two solvers share memory, which a sum cannot express.
      check_bound("binary and sdp", BITFLOCK_BINARY_BYTES(size, 2) + BITFLOCK_SDP_BYTES(size, width),
                  bytes_needed(config), BITFLOCK_EIGEN_BYTES(size, 2));
    }
    CHECK(BITFLOCK_QUEUE_BYTES(size, 100) == SampleQueue::bytes_needed(size, 100));
    CHECK(BITFLOCK_FRAME_QUEUE_BYTES(size, 100) == SampleQueue::frame_bytes_needed(size, 100));
    CHECK(BITFLOCK_BINARY_FRAMES_SNAPSHOT_BYTES(size) == snapshot_bytes(test::frame_config(size, Input::binary)));
    CHECK(BITFLOCK_COUNTS_SNAPSHOT_BYTES(size) == snapshot_bytes(SnapshotKind::counts, {size}));
    CHECK(BITFLOCK_MOMENTS_SNAPSHOT_BYTES(size, 0) == snapshot_bytes(SnapshotKind::moments, {size}));
    CHECK(BITFLOCK_MOMENTS_SNAPSHOT_BYTES(size, 50) == snapshot_bytes(SnapshotKind::moments, {size, 0, 50}));
  }
}

TEST_CASE("C's constants are those of C++") {
  static_assert(BITFLOCK_UNASSIGNED == kUnassigned && BITFLOCK_SNAPSHOT_UNIT == kSnapshotUnit);
  static_assert(BITFLOCK_UNLIMITED == Budget::kUnlimited);
  static_assert(Status{BITFLOCK_SNAPSHOT_OTHER_SETTINGS} == Status::snapshot_other_settings);
  static_assert(Model{BITFLOCK_MODEL_DENSE_SUBGRAPH} == Model::dense_subgraph);
  CHECK(std::string_view(bitflock_describe_status(BITFLOCK_NO_DATA)) == describe(Status::no_data));
  CHECK(std::string_view(bitflock_describe_verdict(BITFLOCK_VERDICT_SETTLED)) == describe(Verdict::settled));
  CHECK(std::string_view(bitflock_describe_reason(BITFLOCK_REASON_UNRELATED)) == describe(Reason::unrelated));
}

TEST_CASE("every stage gives through C what it gives through C++") {
  const std::vector<std::uint8_t> samples = stream();
  for (const Config& config : {Config{kChannels}, Config{kChannels, 3, Input::real},
                               Config{kChannels, 2, Input::binary, Method::sdp, Model::general, false, true},
                               Config{kChannels, 2, Input::binary, Method::spectral, Model::ising},
                               Config{kChannels, 2, Input::binary, Method::sdp, Model::ising},
                               Config{kChannels - 6, 2, Input::binary, Method::exact, Model::ising}}) {
    bitflock_config c_config = bitflock_default_config(config.channels);
    c_config.groups = config.groups;
    c_config.input = static_cast<std::uint8_t>(config.input);
    c_config.method = static_cast<std::uint8_t>(config.method);
    c_config.model = static_cast<std::uint8_t>(config.model);
    c_config.ignore_polarity = config.ignore_polarity;
    CDetector c(c_config);
    CHECK(bitflock_push(&c.handle, samples.data(), kSamples, nullptr) == BITFLOCK_OK);
    while (bitflock_step(&c.handle, 3000) == BITFLOCK_IN_PROGRESS) CHECK(bitflock_solving(&c.handle));

    test::Memory memory(bytes_needed(config));
    Detector detector;
    REQUIRE(detector.init(config, memory.data(), memory.size()) == Status::ok);
    CHECK(detector.push(samples.data(), kSamples) == Status::ok);
    CHECK(detector.solve() == Status::ok);

    const bitflock_result result = bitflock_get_result(&c.handle);
    CHECK(result.verdict != BITFLOCK_VERDICT_NONE);
    CHECK(Verdict{result.verdict} == detector.result().verdict);
    CHECK(result.certified == detector.result().certified);
    CHECK(result.doubt == detector.result().doubt);
    CHECK(result.samples == kSamples);
    for (std::uint32_t channel = 0; channel < config.channels; ++channel) {
      CHECK(bitflock_get_channel(&c.handle, channel).group == detector.channel(channel).group);
      CHECK(bitflock_get_channel(&c.handle, channel).margin == detector.channel(channel).margin);
    }
  }
}

TEST_CASE("C follows a stream, and uses its groups") {
  static_assert(Status{BITFLOCK_IDLE} == Status::idle && Health{BITFLOCK_HEALTH_WEAKENED} == Health::weakened);
  bitflock_config config = bitflock_default_config(kChannels);
  config.half_life = 500;
  config.health = true;
  config.pace = 128;
  CDetector c(config);
  CHECK(bitflock_poll(&c.handle, 1000) == BITFLOCK_IDLE);
  CHECK(bitflock_samples_until_due(&c.handle) == config.pace);
  Random random;
  std::uint32_t flags = 0;
  for (int time = 0; time < 3000; ++time) {
    std::uint8_t sample[2];
    test::draw_two_coins(random, kChannels, sample, 1);
    if (time == 2000) CHECK(bitflock_switch_off(&c.handle, 1) == BITFLOCK_OK);
    if (time >= 2000) sample[0] |= 3;
    CHECK(bitflock_push(&c.handle, sample, 1, nullptr) == BITFLOCK_OK);
    bitflock_status status = BITFLOCK_IN_PROGRESS;
    while (status == BITFLOCK_IN_PROGRESS) status = bitflock_poll(&c.handle, 20000);
    flags += status == BITFLOCK_OK && bitflock_get_channel(&c.handle, 0).flagged ? 1U : 0U;
  }
  CHECK((flags == 1 && bitflock_get_result(&c.handle).faulty == 1));
  CHECK(std::string_view(bitflock_describe_health(bitflock_get_channel(&c.handle, 0).health)) == "stuck");
  const bitflock_channel off = bitflock_get_channel(&c.handle, 1);
  CHECK((off.off && off.group == bitflock_get_channel(&c.handle, 3).group && off.strength > 0.3F));

  REQUIRE(bitflock_solve(&c.handle) == BITFLOCK_OK);
  float row[kChannels], signals[2];
  REQUIRE(bitflock_get_correlations(&c.handle, 2, row) == BITFLOCK_OK);
  CHECK((row[2] == 1 && row[4] > row[5] + 0.1F));
  std::uint32_t best[kChannels];
  const std::uint8_t even = bitflock_get_channel(&c.handle, 2).group;
  CHECK(bitflock_get_representatives(&c.handle, even, best, kChannels) == kChannels / 2 - 1);
  bitflock_signal_term terms[kChannels];
  REQUIRE(bitflock_get_signal_terms(&c.handle, terms) == BITFLOCK_OK);
  const std::uint8_t evens_on[] = {0x55, 0x55};
  bitflock_signals_of_bits(terms, kChannels, evens_on, nullptr, signals, 2);
  CHECK((signals[even] > 1 && signals[1 - even] < -1));
  CHECK(bitflock_clear_health(&c.handle, 0) == BITFLOCK_OK);
  CHECK(bitflock_switch_on(&c.handle, kChannels) == BITFLOCK_BAD_INDEX);
}

TEST_CASE("the C detector names what it refuses") {
  const bitflock_stage* const binary_only[] = {&bitflock_binary_input, nullptr};
  bitflock_config config = bitflock_default_config(4);
  test::Memory memory(bitflock_bytes_needed(&config) + 8);
  bitflock_detector detector{};
  const auto init = [&](std::size_t skipped, std::size_t bytes) {
    return bitflock_init(&detector, &config, binary_only, memory.data() + skipped, bytes);
  };
  CHECK(init(0, memory.size() - 9) == BITFLOCK_BUFFER_TOO_SMALL);
  CHECK(bitflock_get_fault(&detector).bytes_needed == memory.size() - 8);
  CHECK(init(1, memory.size() - 1) == BITFLOCK_BUFFER_MISALIGNED);
  CHECK(bitflock_solve(&detector) == BITFLOCK_NOT_INITIALISED);
  CHECK(init(0, memory.size()) == BITFLOCK_OK);
  config.method = BITFLOCK_METHOD_SDP;
  CHECK(init(0, memory.size()) == BITFLOCK_BAD_CONFIG);
  config.input = 200;
  CHECK(init(0, memory.size()) == BITFLOCK_BAD_CONFIG);
  CHECK(bitflock_solve(&detector) == BITFLOCK_NO_DATA);

  config = bitflock_default_config(4);
  config.input = BITFLOCK_INPUT_REAL;
  CDetector real(config);
  const float values[] = {1, 2, 3, 4, 1, 2, std::numeric_limits<float>::quiet_NaN(), 4};
  CHECK(bitflock_push_values(&real.handle, values, 2, nullptr) == BITFLOCK_NOT_FINITE);
  CHECK(bitflock_get_fault(&real.handle).row == 1);
  CHECK(bitflock_get_fault(&real.handle).column == 2);
}

TEST_CASE("the C queue counts its drops and drains into a detector") {
  const std::vector<std::uint8_t> samples = stream();
  std::uint8_t ring[BITFLOCK_QUEUE_BYTES(kChannels, 10)];
  bitflock_queue queue;
  REQUIRE(bitflock_queue_init(&queue, kChannels, ring, sizeof ring) == BITFLOCK_OK);
  CHECK(bitflock_queue_push(&queue, samples.data()));
  CHECK(bitflock_queue_push_many(&queue, samples.data(), 12) == 9);
  CHECK(bitflock_queue_dropped(&queue) == 3);
  CDetector c(bitflock_default_config(kChannels));
  CHECK(bitflock_drain(&c.handle, &queue) == BITFLOCK_OK);
  CHECK(bitflock_queue_size(&queue) == 0);
  CHECK(c.samples() == 10);
}

TEST_CASE("snapshots go through C callbacks") {
  static unsigned char slots[2][BITFLOCK_MOMENTS_SNAPSHOT_BYTES(kChannels, 0) + BITFLOCK_SNAPSHOT_UNIT];
  static const bitflock_flash flash = {
      [](void*, std::uint32_t slot) { return std::memset(slots[slot], 0xFF, sizeof slots[0]) != nullptr; },
      [](void*, std::uint32_t slot, std::uint32_t at, const void* data, std::size_t bytes) {
        return std::memcpy(slots[slot] + at, data, bytes) != nullptr;
      },
      [](void*, std::uint32_t slot, std::uint32_t at, void* data, std::size_t bytes) {
        return std::memcpy(data, slots[slot] + at, bytes) != nullptr;
      },
      nullptr,
      sizeof slots[0],
      0,
      nullptr};
  const bitflock_writer writer = {[](void*, std::uint64_t at, const void* data, std::size_t bytes) {
                                    return flash.program(nullptr, 0, static_cast<std::uint32_t>(at), data, bytes);
                                  },
                                  nullptr};
  const bitflock_reader reader = {[](void*, std::uint64_t at, void* data, std::size_t bytes) {
                                    return flash.read(nullptr, 0, static_cast<std::uint32_t>(at), data, bytes);
                                  },
                                  nullptr, sizeof slots[0]};

  for (const bool real : {false, true}) {
    bitflock_config config = bitflock_default_config(kChannels);
    config.input = real ? BITFLOCK_INPUT_REAL : BITFLOCK_INPUT_BINARY;
    CDetector first(config), second(config);
    CHECK(bitflock_push(&first.handle, stream().data(), kSamples, nullptr) == BITFLOCK_OK);
    CHECK((real ? bitflock_save_counts : bitflock_save_moments)(&first.handle, &writer) == BITFLOCK_WRONG_INPUT);
    CHECK((real ? bitflock_save_moments : bitflock_save_counts)(&first.handle, &writer) == BITFLOCK_OK);
    CHECK((real ? bitflock_load_moments : bitflock_load_counts)(&second.handle, &reader) == BITFLOCK_OK);
    CHECK((real ? bitflock_merge_moments : bitflock_merge_counts)(&second.handle, &reader) == BITFLOCK_OK);
    CHECK(second.samples() == 2 * kSamples);

    std::memset(slots, 0xFF, sizeof slots);
    CHECK((real ? bitflock_save_moments_to_flash : bitflock_save_counts_to_flash)(&second.handle, &flash) ==
          BITFLOCK_OK);
    CHECK((real ? bitflock_load_moments_from_flash : bitflock_load_counts_from_flash)(&first.handle, &flash) ==
          BITFLOCK_OK);
    CHECK(first.samples() == 2 * kSamples);
  }
}

TEST_CASE("C matrices are checked, and serve as graphs") {
  const std::uint32_t offsets[] = {0, 2, 4, 6, 8, 10, 12};
  std::uint32_t columns[] = {1, 2, 0, 2, 0, 1, 4, 5, 3, 5, 3, 4};
  bitflock_matrix triangles;
  REQUIRE(bitflock_sparse_matrix(&triangles, offsets, columns, nullptr, 6, nullptr) == BITFLOCK_OK);
  bitflock_config config = bitflock_default_config(6);
  config.input = BITFLOCK_INPUT_GRAPH;
  CDetector c(config);
  CHECK(bitflock_set_graph(&c.handle, &triangles) == BITFLOCK_OK);
  CHECK(bitflock_solve(&c.handle) == BITFLOCK_OK);
  for (std::uint32_t node = 0; node < 6; ++node) {
    CHECK((bitflock_get_channel(&c.handle, node).group == bitflock_get_channel(&c.handle, 0).group) == (node < 3));
  }
  columns[11] = 6;
  bitflock_fault fault{};
  CHECK(bitflock_sparse_matrix(&triangles, offsets, columns, nullptr, 6, &fault) == BITFLOCK_BAD_INDEX);
  CHECK(fault.row == 5);
}

TEST_CASE("the C eigensolver finds the one eigenvector of x x'") {
  const Cliques cliques;
  BITFLOCK_BUFFER(memory, BITFLOCK_EIGEN_BYTES(8, 1));
  float vector[8];
  bitflock_eigen* solver = nullptr;
  const bitflock_eigen_settings settings = bitflock_default_eigen_settings();
  CHECK(bitflock_eigen_start(&solver, &cliques.matrix, vector, 1, nullptr, memory, 64) == BITFLOCK_BUFFER_TOO_SMALL);
  REQUIRE(bitflock_eigen_start(&solver, &cliques.matrix, vector, 1, &settings, memory, sizeof memory) == BITFLOCK_OK);
  while (bitflock_eigen_step(solver, 100) == BITFLOCK_IN_PROGRESS) continue;
  CHECK(bitflock_eigen_value(solver, 0) == doctest::Approx(8));
  CHECK(vector[0] * vector[7] == doctest::Approx(-0.125).epsilon(1e-3));
}

TEST_CASE("the C SDP solver proves that x x' is optimal") {
  const Cliques cliques;
  BITFLOCK_BUFFER(memory, BITFLOCK_SDP_BYTES(8, 4));
  bitflock_sdp* solver = nullptr;
  bitflock_sdp_settings settings = bitflock_default_sdp_settings();
  settings.balanced = true;
  REQUIRE(bitflock_sdp_start(&solver, &cliques.matrix, 4, &settings, memory, sizeof memory) == BITFLOCK_OK);
  REQUIRE(bitflock_sdp_step(solver, BITFLOCK_UNLIMITED) == BITFLOCK_OK);
  const bitflock_sdp_result result = bitflock_sdp_get_result(solver);
  CHECK(result.certified);
  CHECK(result.objective == doctest::Approx(64));
  CHECK(result.upper_bound >= 64);
  CHECK(result.groups[0] != result.groups[7]);
}

}  // namespace
}  // namespace bitflock
