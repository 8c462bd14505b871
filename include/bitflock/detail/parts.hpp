#pragma once

// The optional parts of a Detector. Each is reached only through its pointer here, so a program links none that its
// configuration leaves out.

#include <cstdint>
#include <new>
#include <type_traits>

#include "bitflock/detail/detector_memory.hpp"
#include "bitflock/result.hpp"

namespace bitflock::detail {

// A part's object comes first in its memory.
template <class Object>
[[gnu::always_inline]] inline Object& first_in(void* buffer) {
  return *std::launder(Arena(buffer).take<Object>(1));
}

class Solve;

// Makes a new solve in the source's memory.
using Begin = Solve*(Engine& engine);
// A slice of an optional step of a solve; true when the step is done.
using Step = bool(Solve& solve, Budget& budget);
// The same for a step that runs deep inside a solve. Its own type shows a stack analyser that no other step runs there.
using InnerStep = bool(Budget& budget, Solve& solve);

Begin begin_count_solve, begin_moment_solve, begin_graph_solve;
Step copy_correlations, orient_channels, mark_inverted, split_pairs_by_sdp, split_by_model;
InnerStep judge_stream_by_model;

// What Config::health adds to a solve or a check, in this order.
struct HealthSteps {
  void (*open)(Engine& engine);
  InnerStep *leave_out, *examine, *restore;
};
extern const HealthSteps kHealthSteps;  // NOLINT(bugprone-dynamic-static-initializers): it is a constant.

template <class Memory>
Accumulator* open_stream(const Config& config, void* buffer) {
  Arena arena(buffer);
  const Memory memory = Memory::carve(arena, config);
  auto& stream = *new (memory.object) typename Memory::Object;
  stream.completed_row = memory.completed_row;
  if constexpr (std::is_same_v<Memory, BinaryFrameMemory>) stream.levels = memory.levels;
  static_cast<void>(stream.totals.init(stream_settings(config), memory.totals));  // check() has passed them.
  // The Ising model's moments are not centred.
  stream.correlation.start(stream.totals, memory.correlation, config.model != Model::ising);
  return &stream.totals;
}

template <class Memory>
constexpr std::uint64_t bytes_of(const Config& config) {
  Arena counter;
  Memory::carve(counter, config);
  return counter.used();
}

constexpr std::uint64_t no_bytes(const Config& /*config*/) { return 0; }

// What a solve calls. Null steps are left out.
struct Steps {
  Begin* begin = nullptr;
  Step* copy = nullptr;
  Step *orient = nullptr, *mark_inverted = nullptr;
  Step* split = nullptr;
  InnerStep* judge_by_model = nullptr;
  Estimator::Entry estimator = nullptr;
  const HealthSteps* health = nullptr;
};

// The parts that take most code, which a C program must name to have them linked.
struct Parts {
  using Bytes = std::uint64_t(const Config&);

  struct Source {
    Bytes* bytes = no_bytes;
    Accumulator* (*open)(const Config& config, void* buffer) = nullptr;
    Begin* begin = nullptr;
  } source;
  struct Polarity {
    Bytes* bytes = no_bytes;
    Step *orient = nullptr, *mark = nullptr;
  } polarity;
  struct Split {
    Bytes* bytes = no_bytes;
    Step* run = nullptr;
    InnerStep* judge = nullptr;  // This and the next are a named model's.
    Estimator::Entry estimator = nullptr;
  } split;
  struct Upkeep {
    Bytes* bytes = no_bytes;
    const HealthSteps* steps = nullptr;
  } health{};
};

inline constexpr Parts::Source kCountSource{bytes_of<CountMemory>, open_stream<CountMemory>, begin_count_solve};
inline constexpr Parts::Source kMomentSource{bytes_of<MomentMemory>, open_stream<MomentMemory>, begin_moment_solve};
inline constexpr Parts::Source kBinaryFrameSource{bytes_of<BinaryFrameMemory>, open_stream<BinaryFrameMemory>,
                                                  begin_count_solve};
inline constexpr Parts::Source kRealFrameSource{bytes_of<RealFrameMemory>, open_stream<RealFrameMemory>,
                                                begin_moment_solve};
inline constexpr Parts::Source kGraphSource{bytes_of<GraphMemory>, nullptr, begin_graph_solve};
inline constexpr Parts::Polarity kPolarity{bytes_of<PolarityMemory>, orient_channels, mark_inverted};
inline constexpr Parts::Split kPairSplit{bytes_of<PairSplitMemory>, split_pairs_by_sdp};
inline constexpr Parts::Upkeep kHealth{bytes_of<HealthMemory>, &kHealthSteps};
constexpr Parts::Split model_split(Method method) {
  return {bytes_of<ModelMemory>, split_by_model, judge_stream_by_model, Estimator::entry(method)};
}

constexpr Parts parts_for(const Config& config) {
  Parts parts;
  parts.source = config.input == Input::binary ? (config.frames ? kBinaryFrameSource : kCountSource)
                 : config.input == Input::real ? (config.frames ? kRealFrameSource : kMomentSource)
                                               : kGraphSource;
  if (config.ignore_polarity) parts.polarity = kPolarity;
  if (config.health) parts.health = kHealth;
  if (config.model != Model::general) {
    parts.split = model_split(config.method);
  } else if (config.method == Method::sdp) {
    parts.split = kPairSplit;
  }
  return parts;
}

constexpr bool copies(const Config& config) { return config.copy && config.input != Input::graph; }

constexpr PartBytes part_bytes(const Config& config, const Parts& parts) {
  return {parts.source.bytes(config), copies(config) ? bytes_of<CopyMemory>(config) : 0, parts.polarity.bytes(config),
          parts.split.bytes(config), parts.health.bytes(config)};
}

constexpr Steps steps_for(const Config& config, const Parts& parts) {
  return {parts.source.begin,    copies(config) ? copy_correlations : nullptr,
          parts.polarity.orient, parts.polarity.mark,
          parts.split.run,       parts.split.judge,
          parts.split.estimator, parts.health.steps};
}

// What a Detector keeps between solves. It lies at the start of the buffer.
struct Engine {
  Config config;
  Steps steps;
  DetectorMemory memory;
  Accumulator* accumulator = nullptr;  // Null for a graph.
  const Operator* graph = nullptr;
  Solve* solve = nullptr;  // The one under way, or else the latest.
  bool solving = false;
  bool crowded = false;    // Pushes overtook the last solve, or would have.
  bool caught_up = false;  // This one was hurried for their sake.
  bool confirmed = false;  // poll() settled the groups, and has found few channels to have changed since.
  Result published;

  // Out of line, to keep its large frame apart from those that size the parts.
  [[gnu::noinline]] static constexpr std::uint64_t bytes_needed(const Config& config, const PartBytes& parts) {
    Arena counter;
    counter.take<Engine>(1);
    DetectorMemory().carve(counter, config, parts);
    return counter.used();
  }

  // Divides a buffer of that size.
  static Engine* make(void* buffer, const Config& config, const PartBytes& parts, const Steps& steps) {
    Arena arena(buffer);
    auto* const engine = new (arena.take<Engine>(1)) Engine;
    engine->config = config;
    engine->steps = steps;
    engine->memory.carve(arena, config, parts);
    engine->forget_groups();
    return engine;
  }

  // The object of the source, which must have been opened in that kind of memory or in one that derives from it.
  template <class Memory>
  typename Memory::Object& source() const {
    return first_in<typename Memory::Object>(memory.source);
  }

  // For Config::frames.
  Status push_frames(const std::int16_t* frames, std::size_t count, const std::uint8_t* present) {
    PushFrames* const push = has_levels(config) ? source<BinaryFrameMemory>().push : source<RealFrameMemory>().push;
    return push(*this, frames, count, present);
  }

  void own(Accumulator* totals) {
    accumulator = totals;
    totals->owner_ = this;
  }
  // Null for an accumulator that stands alone.
  static Engine* owner_of(const Accumulator& totals) { return totals.owner_; }

  // Makes every channel's record say that nothing is known of it.
  void forget_groups();
  // Fails with no_data.
  Status begin_solve();
  // A slice of the solve under way, with the statuses of Detector::step().
  Status advance(std::uint32_t budget, Fault& fault);
  // Ends any solve under way. What the last one left for checks is not used again.
  void drop_solve() {
    solving = false;
    solve = nullptr;
  }
};

}  // namespace bitflock::detail
