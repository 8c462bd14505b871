#pragma once

// How a Detector and each of its optional parts divide their memory.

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

// Room for an object whose definition is private to the library, which asserts that it fits.
template <std::size_t pointers, std::size_t other_bytes>
struct alignas(kBufferAlignment) Opaque {
  unsigned char room[pointers * sizeof(void*) + other_bytes];
};

constexpr StreamSettings stream_settings(const Config& config) {
  return {config.channels, config.half_life, config.detrend, config.batch};
}

// Each part's object comes first in its memory.

template <class Totals, class Correlation>
struct StreamMemory {
  struct Object {
    typename Correlation::Workspace workspace;
    Correlation correlation;
    Totals totals;
  };

  Object* object;
  typename Totals::Workspace totals;
  typename Correlation::Workspace correlation;

  static constexpr StreamMemory carve(Arena& arena, const Config& config) {
    return {arena.take<Object>(1), Totals::carve(arena, stream_settings(config)),
            Correlation::carve(arena, config.channels)};
  }
};
using CountMemory = StreamMemory<CountAccumulator, CountCorrelation>;
using MomentMemory = StreamMemory<MomentAccumulator, MomentCorrelation>;

struct GraphMemory {
  using Object = Opaque<8, 80>;

  Object* object;
  float* diagonal;

  static constexpr GraphMemory carve(Arena& arena, const Config& config) {
    return {arena.take<Object>(1), arena.take<float>(config.channels)};
  }
};

struct CopyMemory {
  using Object = Opaque<5, sizeof(DenseMatrix)>;

  Object* object;
  ChannelSummary* summaries;
  float* values;

  static constexpr CopyMemory carve(Arena& arena, const Config& config) {
    return {arena.take<Object>(1), arena.take<ChannelSummary>(config.channels),
            arena.take<float>(config.channels * EigenSolver::stride_for(config.channels))};
  }
};

struct PolarityMemory {
  using Object = Opaque<7, sizeof(AdjustedMatrix)>;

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
  using Object = Opaque<2, sizeof(Estimator)>;

  Object* object;
  Estimator::Workspace estimator;

  static constexpr ModelMemory carve(Arena& arena, const Config& config) {
    return {arena.take<Object>(1), Estimator::carve(arena, config)};
  }
};

// The sizes of the optional parts' memories; 0 for a part that is left out.
struct PartBytes {
  std::uint64_t source, copy, polarity, split;
};

// A channel's published result, and what tracking remembers of it.
struct ChannelRecord {
  std::int16_t margin;      // In 64ths.
  std::uint8_t label;       // See Scene::labels.
  std::uint8_t anchor : 6;  // One more than the last group that it clearly belonged to; 0 for none.
  std::uint8_t moved : 1;
  std::uint8_t inverted : 1;
};

struct Group;
inline constexpr std::size_t kGroupBytes = 64;

// What every Detector has.
struct DetectorMemory {
  using Object = Opaque<54, sizeof(EigenSolver) + sizeof(AdjustedProduct) + 400>;

  std::uint8_t* labels = nullptr;
  ChannelRecord* records = nullptr;
  float* scale = nullptr;
  // Three uses share the region that follows the scale. Tests: `gains`, `pattern` and `diagonal`, four vectors that
  // follow one another, and `narrow`. Clustering: `wide`, which then gives way to a point per channel from gains[0] on,
  // and `eigenvectors`. And the optional split.
  float* gains[2] = {};
  float* pattern = nullptr;
  float* diagonal = nullptr;
  // The Group records and then the GroupPair records; while clustering, the centres.
  void* tables = nullptr;
  float* sums = nullptr;  // One for each group.
  float* scratch = nullptr;
  float* eigenvectors = nullptr;
  EigenSolver::Workspace narrow;
  EigenSolver::Workspace wide;
  Object* object = nullptr;
  void *source = nullptr, *copy = nullptr, *polarity = nullptr, *split = nullptr;

  static constexpr std::size_t table_bytes(std::uint32_t groups) { return (kGroupBytes + 16 * groups) * groups; }

  static constexpr DetectorMemory carve(Arena& arena, const Config& config, const PartBytes& parts) {
    const std::uint32_t size = config.channels, groups = config.groups;
    const std::uint32_t stride = EigenSolver::stride_for(size);
    DetectorMemory memory;
    memory.object = arena.take<Object>(1);
    memory.source = take_part(arena, parts.source);
    memory.copy = take_part(arena, parts.copy);
    memory.polarity = take_part(arena, parts.polarity);
    memory.records = arena.take<ChannelRecord>(size);
    memory.labels = arena.take<std::uint8_t>(size);
    memory.tables = arena.take<unsigned char>(table_bytes(groups));
    memory.sums = arena.take<float>(groups);
    memory.scratch = arena.take<float>(stride);
    memory.scale = arena.take<float>(size);

    Arena clustering = arena, splitting = arena;
    if (auto* const vectors = arena.take<float>(4 * stride)) {
      memory.gains[0] = vectors;
      memory.gains[1] = vectors + stride;
      memory.pattern = vectors + 2 * stride;
      memory.diagonal = vectors + 3 * stride;
    }
    memory.narrow = EigenSolver::carve(arena, size, 1);
    memory.wide = EigenSolver::carve(clustering, size, groups);
    memory.eigenvectors = clustering.take<float>(groups * stride);
    memory.split = take_part(splitting, parts.split);
    arena.cover(clustering);
    arena.cover(splitting);
    return memory;
  }

 private:
  static constexpr void* take_part(Arena& arena, std::uint64_t bytes) {
    return bytes != 0 ? arena.take<unsigned char>(bytes) : nullptr;
  }
};

}  // namespace bitflock::detail
