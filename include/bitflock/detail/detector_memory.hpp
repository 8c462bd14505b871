#pragma once

// How a Detector divides its buffer, and which optional stages it links.

#include <cstdint>

#include "bitflock/arena.hpp"
#include "bitflock/config.hpp"
#include "bitflock/correlation.hpp"
#include "bitflock/counts.hpp"
#include "bitflock/eigensolver.hpp"
#include "bitflock/estimator.hpp"
#include "bitflock/matrix.hpp"
#include "bitflock/moments.hpp"
#include "bitflock/sdp.hpp"

namespace bitflock::detail {

class Source;
struct Scene;

// Room for an object whose definition is private to the library, which asserts that it fits.
template <std::size_t pointers, std::size_t other_bytes>
struct alignas(kBufferAlignment) Opaque {
  unsigned char room[pointers * sizeof(void*) + other_bytes];
};

constexpr StreamSettings stream_settings(const Config& config) {
  return {config.channels, config.half_life, config.detrend, config.batch};
}

template <class Totals, class Correlation>
struct StreamMemory {
  using Object = Opaque<15, sizeof(Totals) + sizeof(Correlation) + 136>;

  Object* object;
  typename Totals::Workspace totals;
  typename Correlation::Workspace correlation;
  ChannelSummary* summaries;
  float* copy;

  static constexpr StreamMemory carve(Arena& arena, const Config& config) {
    const std::uint32_t copied = config.copy ? config.channels : 0;
    return {arena.take<Object>(1), Totals::carve(arena, stream_settings(config)),
            Correlation::carve(arena, config.channels), arena.take<ChannelSummary>(copied),
            arena.take<float>(copied * EigenSolver::stride_for(copied))};
  }
};
using CountMemory = StreamMemory<CountAccumulator, CountCorrelation>;
using MomentMemory = StreamMemory<MomentAccumulator, MomentCorrelation>;

struct GraphMemory {
  using Object = Opaque<10, 96>;

  Object* object;
  float* diagonal;

  static constexpr GraphMemory carve(Arena& arena, const Config& config) {
    return {arena.take<Object>(1), arena.take<float>(config.channels)};
  }
};

struct PolarityMemory {
  using Object = Opaque<10, sizeof(AdjustedMatrix)>;

  Object* object;
  float* signs;
  float* scratch;

  static constexpr PolarityMemory carve(Arena& arena, const Config& config) {
    return {arena.take<Object>(1), arena.take<float>(config.channels), arena.take<float>(config.channels)};
  }
};

struct PairSplitMemory {
  using Object = Opaque<12, sizeof(SdpSolver) + sizeof(SdpSolver::Workspace) + 32>;

  Object* object;
  std::uint32_t* members;
  std::uint8_t* sides;
  float* row;
  SdpSolver::Workspace solver;

  static constexpr PairSplitMemory carve(Arena& arena, const Config& config) {
    return {arena.take<Object>(1), arena.take<std::uint32_t>(config.channels),
            arena.take<std::uint8_t>(config.channels), arena.take<float>(config.channels),
            SdpSolver::carve(arena, config.channels, config.rank)};
  }
};

struct ModelMemory {
  Estimator* object;
  Estimator::Workspace estimator;

  static constexpr ModelMemory carve(Arena& arena, const Config& config) {
    return {arena.take<Estimator>(1), Estimator::carve(arena, config)};
  }
};

// An optional stage is reached only through its Part, so a program that does not name the Part links none of it.
template <class Function>
struct Part {
  std::uint64_t (*bytes)(const Config&) = nullptr;
  Function* function = nullptr;
};

template <class Memory>
constexpr std::uint64_t bytes_of(const Config& config) {
  Arena counter;
  Memory::carve(counter, config);
  return counter.used();
}

// Builds the source in `memory`.
using MakeSource = Source*(Scene& scene, void* memory);
// A sliced job, which sets itself up in `memory` when `first` is true.
using Job = bool(Scene& scene, void* memory, bool first, Budget& budget);

MakeSource make_count_source, make_moment_source, make_graph_source;
Job orient_channels, split_pairs_by_sdp, split_by_model;

inline constexpr Part<MakeSource> kCountSource{bytes_of<CountMemory>, make_count_source};
inline constexpr Part<MakeSource> kMomentSource{bytes_of<MomentMemory>, make_moment_source};
inline constexpr Part<MakeSource> kGraphSource{bytes_of<GraphMemory>, make_graph_source};
inline constexpr Part<Job> kPolarity{bytes_of<PolarityMemory>, orient_channels};
inline constexpr Part<Job> kPairSplit{bytes_of<PairSplitMemory>, split_pairs_by_sdp};
inline constexpr Part<Job> kModelSplit{bytes_of<ModelMemory>, split_by_model};

struct Stages {
  Part<MakeSource> source;
  Part<Job> polarity;
  Part<Job> split;
  Estimator::Entry estimator = nullptr;
};

constexpr Stages stages_for(const Config& config) {
  Stages stages;
  stages.source = config.input == Input::binary ? kCountSource
                  : config.input == Input::real ? kMomentSource
                                                : kGraphSource;
  if (config.ignore_polarity) stages.polarity = kPolarity;
  if (config.model != Model::general) {
    stages.split = kModelSplit;
    stages.estimator = Estimator::entry(config.method);
  } else if (config.method == Method::sdp) {
    stages.split = kPairSplit;
  }
  return stages;
}

// A channel's published result, and what tracking remembers of it.
struct ChannelRecord {
  std::int16_t margin;      // In 64ths.
  std::uint8_t label;       // See Scene::labels.
  std::uint8_t anchor : 6;  // One more than the last group that it clearly belonged to; 0 for none.
  std::uint8_t moved : 1;
  std::uint8_t inverted : 1;
};

struct DetectorMemory {
  using Object = Opaque<33, sizeof(EigenSolver) + sizeof(AdjustedProduct) + 312>;
  static constexpr std::uint32_t kTestVectors = 3;

  Object* object = nullptr;
  void* source = nullptr;
  void* polarity = nullptr;
  ChannelRecord* records = nullptr;
  std::uint8_t* labels = nullptr;
  float* tables = nullptr;  // 3 groups^2 + 5 groups numbers.
  Block scratch;
  float* scale = nullptr;
  // Three uses share the last region. Tests: a pool of kTestVectors, `diagonal` and `narrow`. Clustering: `wide`, which
  // then gives way to a pool of `groups` vectors, and `eigenvectors`. And the optional split.
  float* pool = nullptr;
  float* diagonal = nullptr;
  EigenSolver::Workspace narrow;
  EigenSolver::Workspace wide;
  float* eigenvectors = nullptr;
  void* split = nullptr;

  static constexpr DetectorMemory carve(Arena& arena, const Config& config, const Stages& stages) {
    const std::uint32_t size = config.channels, groups = config.groups;
    const std::uint32_t stride = EigenSolver::stride_for(size);
    const std::uint32_t at_once = kMicrocontroller ? 1 : groups < 4 ? groups : 4;
    DetectorMemory memory;
    memory.object = arena.take<Object>(1);
    memory.source = take(arena, stages.source.bytes, config);
    memory.polarity = take(arena, stages.polarity.bytes, config);
    memory.records = arena.take<ChannelRecord>(size);
    memory.labels = arena.take<std::uint8_t>(size);
    memory.tables = arena.take<float>((3 * groups + 5) * groups);
    memory.scratch = {arena.take<float>(at_once * stride), at_once, stride};
    memory.scale = arena.take<float>(size);

    Arena clustering = arena, splitting = arena;
    memory.pool = arena.take<float>(kTestVectors * stride);
    memory.diagonal = arena.take<float>(size);
    memory.narrow = EigenSolver::carve(arena, size, 1);
    memory.wide = EigenSolver::carve(clustering, size, groups);
    memory.eigenvectors = clustering.take<float>(groups * stride);
    memory.split = take(splitting, stages.split.bytes, config);
    arena.cover(clustering);
    arena.cover(splitting);
    return memory;
  }

 private:
  static constexpr void* take(Arena& arena, std::uint64_t (*bytes)(const Config&), const Config& config) {
    return arena.take<unsigned char>(bytes != nullptr ? bytes(config) : 0);
  }
};

}  // namespace bitflock::detail
