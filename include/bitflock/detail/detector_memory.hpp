#pragma once

// How a Detector and each of its optional parts divide their memory.

#include <cstdint>
#include <type_traits>

#include "bitflock/arena.hpp"
#include "bitflock/config.hpp"
#include "bitflock/correlation.hpp"
#include "bitflock/counts.hpp"
#include "bitflock/detail/channel_set.hpp"
#include "bitflock/detail/levels.hpp"
#include "bitflock/detail/vitals.hpp"
#include "bitflock/detail/workspaces.hpp"
#include "bitflock/estimator.hpp"
#include "bitflock/matrix.hpp"
#include "bitflock/moments.hpp"

namespace bitflock::detail {

// Room for an object whose definition is private to the library, which asserts that it fits.
template <std::size_t pointers, std::size_t other_bytes>
struct alignas(kBufferAlignment) Opaque {
  unsigned char room[pointers * sizeof(void*) + other_bytes];
};

// Room for whichever stage is running, and for the solve that holds it.
using StageRoom = Opaque<18, sizeof(EigenSolver) + 80>;
using SolveRoom = Opaque<24, sizeof(StageRoom) + 320>;

constexpr StreamSettings stream_settings(const Config& config) {
  const std::uint32_t detrend = has_levels(config) ? 0 : config.detrend;  // The levels do that themselves.
  return {config.channels, config.half_life, detrend, config.batch, config.keep_wild, config.frames, config.health};
}

// Each part's object comes first in its memory.

template <class Totals, class Correlation>
struct StreamMemory {
  static constexpr bool kGaps = std::is_same_v<Totals, MomentAccumulator>;

  struct Object {
    float* completed_row;
    Correlation correlation;
    Totals totals;
    Opaque<kGaps ? 12 : 0, sizeof(SolveRoom)> solve;
  };

  Object* object;
  typename Totals::Workspace totals;
  typename Correlation::Workspace correlation;
  float* completed_row;

  // `Whole` is the object, or something that derives from it.
  template <class Whole = Object>
  static constexpr StreamMemory carve(Arena& arena, const Config& config) {
    return {arena.take<Whole>(1), Totals::carve(arena, stream_settings(config)),
            Correlation::carve(arena, config.channels), kGaps ? arena.take<float>(config.channels) : nullptr};
  }
};
using CountMemory = StreamMemory<CountAccumulator, CountCorrelation>;
using MomentMemory = StreamMemory<MomentAccumulator, MomentCorrelation>;

// With Config::frames, the object also holds the way in for them. Other detectors pay no memory for that.
struct Engine;
using PushFrames = Status(Engine& engine, const std::int16_t* frames, std::size_t count, const std::uint8_t* present);
PushFrames push_frames_as_values, push_frames_as_bits;

struct RealFrameMemory : MomentMemory {
  struct Object : MomentMemory::Object {
    PushFrames* push = push_frames_as_values;
  };

  static constexpr RealFrameMemory carve(Arena& arena, const Config& config) {
    return {MomentMemory::carve<Object>(arena, config)};
  }
};

struct BinaryFrameMemory : CountMemory {
  struct Object : CountMemory::Object {
    PushFrames* push = push_frames_as_bits;
    Levels levels;
  };

  Levels levels;

  static constexpr BinaryFrameMemory carve(Arena& arena, const Config& config) {
    return {CountMemory::carve<Object>(arena, config), Levels::carve(arena, config.channels, config.detrend)};
  }
};

template <Input input, bool frames>
using MemoryFor = std::conditional_t<input == Input::binary, std::conditional_t<frames, BinaryFrameMemory, CountMemory>,
                                     std::conditional_t<frames, RealFrameMemory, MomentMemory>>;

struct GraphMemory {
  using Object = Opaque<8, sizeof(SolveRoom)>;

  Object* object;
  float* loops;
  float* row;

  static constexpr GraphMemory carve(Arena& arena, const Config& config) {
    return {arena.take<Object>(1), arena.take<float>(config.channels), arena.take<float>(config.channels)};
  }
};

struct CopyMemory {
  DenseMatrix* matrix;
  ChannelSummary* summaries;
  float* values;
  std::uint16_t* overlaps;  // Null unless values can be missing.

  static constexpr CopyMemory carve(Arena& arena, const Config& config) {
    return {arena.take<DenseMatrix>(1), arena.take<ChannelSummary>(config.channels),
            arena.take<float>(std::uint64_t{config.channels} * target::stride_for(config.channels)),
            config.input == Input::real ? arena.take<std::uint16_t>(triangle_size(config.channels)) : nullptr};
  }
};

struct PolarityMemory {
  AdjustedMatrix* matrix;
  float* signs;
  float* scratch;

  static constexpr PolarityMemory carve(Arena& arena, const Config& config) {
    return {arena.take<AdjustedMatrix>(1), arena.take<float>(config.channels), arena.take<float>(config.channels)};
  }
};

struct PairSplitMemory {
  using Object = Opaque<12, sizeof(SdpSolver) + sizeof(PairSplitWorkspace) + 64>;

  Object* object;
  PairSplitWorkspace workspace;

  static constexpr PairSplitMemory carve(Arena& arena, const Config& config) {
    return {arena.take<Object>(1), PairSplitWorkspace::carve(arena, config.channels, config.groups, config.rank)};
  }
};

struct ModelMemory {
  Estimator* estimator;
  std::uint8_t* sides;
  Estimator::Workspace workspace;

  static constexpr ModelMemory carve(Arena& arena, const Config& config) {
    return {arena.take<Estimator>(1), arena.take<std::uint8_t>(config.channels), Estimator::carve(arena, config)};
  }
};

// The sizes of the optional parts' memories; 0 for a part that is left out.
struct PartBytes {
  std::uint64_t source, copy, polarity, split, health;
};

// In the structs below, arrays that are carved from copies of one arena share their bytes.

// What the end of every solve needs.
struct JudgingMemory {
  Standing* standings = nullptr;
  TableWorkspace table;
  float* separations = nullptr;
  TrackerWorkspace tracker;  // It lies beside the standings, and is carved by whoever knows what else must last.

  constexpr void carve(Arena& arena, std::uint32_t size, std::uint32_t groups) {
    standings = arena.take<Standing>(size);
    table = TableWorkspace::carve(arena, groups);
    separations = arena.take<float>(groups * groups);
  }
};

struct StreamTestMemory {
  // From this many groups on, the sums leave room for a row in the search at no cost.
  static constexpr std::uint32_t kManyGroups = 4;

  // These last until the next solve, but for the model's gains and loadings.
  Rough *root_samples = nullptr, *skewness = nullptr;
  ModelWorkspace model;
  // Beside them lies either this,
  PatternWorkspace pattern;
  // or the sums together with a fit, a scan or the standings.
  FitWorkspace fit;
  ScanWorkspace scan;
  Block sums;
  // Once the channels are judged, the sums stay for checks to compare with. These two, and the tracker's workspace,
  // take the place of the rest.
  Strength* strengths = nullptr;
  constexpr Block fresh_sums() const { return {model.gains, sums.width, sums.stride}; }

  constexpr void carve(Arena& arena, std::uint32_t size, std::uint32_t groups, JudgingMemory& judging,
                       ChannelRecord* drafts) {
    root_samples = arena.take<Rough>(size);
    skewness = arena.take<Rough>(size);
    Arena checking;
    model = ModelWorkspace::carve(arena, size, groups, &checking);
    carve_block(checking, size, groups + 1);

    Arena part = arena;
    part.take<Standing>(size);
    checking.cover(part);
    strengths = checking.take<Strength>(size);
    judging.tracker = TrackerWorkspace::carve(checking, drafts, groups);

    // One arena serves each part in turn, since a few more would take too much of the stack.
    fit = FitWorkspace::carve(part = arena, size, groups);
    checking.cover(part);
    scan = ScanWorkspace::carve(part = arena, size, groups);
    checking.cover(part);
    judging.carve(part = arena, size, groups);
    checking.cover(part);
    sums = carve_block(checking, size, groups + 1);
    pattern = PatternWorkspace::carve(arena, size, groups >= kManyGroups);
    arena.cover(checking);
  }
};

// One at a time, or the JudgingMemory.
struct GraphTestMemory {
  GraphTestWorkspace test;
  ComponentWorkspace components;

  static constexpr GraphTestMemory carve(Arena& arena, std::uint32_t size, std::uint32_t groups, JudgingMemory& judging,
                                         ChannelRecord* drafts) {
    Arena testing = arena, connecting = arena, tracking = arena;
    const GraphTestMemory memory{GraphTestWorkspace::carve(testing, size),
                                 ComponentWorkspace::carve(connecting, size, groups)};
    judging.carve(arena, size, groups);
    tracking.take<Standing>(size);
    judging.tracker = TrackerWorkspace::carve(tracking, drafts, groups);
    arena.cover(tracking);
    arena.cover(testing);
    arena.cover(connecting);
    return memory;
  }
};

// Every array of a Detector, and its lifetime.
struct DetectorMemory {
  // The one that suits the input.
  union Tests {
    constexpr Tests() : stream() {}
    constexpr explicit Tests(const GraphTestMemory& memory) : graph(memory) {}

    StreamTestMemory stream;
    GraphTestMemory graph;
  };

  // These last.
  void *source = nullptr, *copy = nullptr, *polarity = nullptr;
  ChannelRecord* records = nullptr;
  Strength* strengths = nullptr;  // Null for a graph.
  HealthMemory* health = nullptr;
  std::uint8_t* labels = nullptr;
  // A row, which any stage may use within one call or one product. After the last product it holds the drafts of the
  // records.
  float* scratch = nullptr;

  // First, groups are proposed: by the clustering, and then by the optional split.
  ClusterWorkspace cluster;
  void* split = nullptr;

  // Then they are confirmed.
  ChannelSet aside;  // The channels that some test has barred from being firm.
  Tests tests;
  JudgingMemory judging;

  // In place, because a copy would take a fifth of the stack.
  constexpr void carve(Arena& arena, const Config& config, const PartBytes& parts) {
    const std::uint32_t size = config.channels, groups = config.groups;
    source = take_part(arena, parts.source);
    copy = take_part(arena, parts.copy);
    polarity = take_part(arena, parts.polarity);
    records = arena.take<ChannelRecord>(size);
    if (config.input != Input::graph) strengths = arena.take<Strength>(size);
    if (parts.health != 0) health = Arena(arena).take<HealthMemory>(1);
    take_part(arena, parts.health);
    labels = arena.take<std::uint8_t>(size);
    static_assert(sizeof(ChannelRecord) <= sizeof(float));
    ChannelRecord* const drafts = Arena(arena).take<ChannelRecord>(size);
    scratch = arena.take<float>(target::stride_for(size));

    Arena clustering = arena, splitting = arena;
    cluster = ClusterWorkspace::carve(clustering, size, groups);
    split = take_part(splitting, parts.split);
    aside = ChannelSet::carve(arena, size);
    if (config.input == Input::graph) {
      tests = Tests(GraphTestMemory::carve(arena, size, groups, judging, drafts));
    } else {
      tests.stream.carve(arena, size, groups, judging, drafts);
    }
    arena.cover(clustering);
    arena.cover(splitting);
  }

 private:
  static constexpr void* take_part(Arena& arena, std::uint64_t bytes) {
    return bytes != 0 ? arena.take<unsigned char>(bytes) : nullptr;
  }
};

}  // namespace bitflock::detail
