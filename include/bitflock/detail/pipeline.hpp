#pragma once

// Which stages a Detector runs, and in what order. A stage is reached only through the pipeline, so a program links
// none that its configuration leaves out.

#include <cstdint>
#include <new>

#include "bitflock/detail/detector_memory.hpp"

namespace bitflock::detail {

struct Scene;

// No two of these kinds have parameters of the same classes, which lets the stack's bound tell their callers apart.

// A slice of a stage; true when the stage is done.
using Stage = bool(Scene& scene);
// A slice of weighing the evidence that the `members` channels of scene.group hold more than one group. It sets
// scene.evidence, on a scale where 1 is what noise can do.
using Test = bool(float members, Scene& scene);
// For the channel in focus, whose row this is: sets the groups' variances and covariances, and returns their unit.
using Noise = float(Scene& scene, const Row& row, std::uint32_t channel);
// Changes the groups' scores for the channel in focus.
using Rescore = void(const Scene& scene, const Group& own);
using Summarise = ChannelSummary(const Accumulator& accumulator, std::uint32_t channel, const Scene& scene);

Stage view_counts, view_moments, view_uncentred_counts, view_uncentred_moments, copy_correlations, survey_stream,
    survey_graph, orient_channels, test_everyone, embed, cluster, split_pairs_by_sdp, split_by_model, tabulate,
    test_groups, measure_margins, add_up_doubt, add_up_model_doubt, regroup, track, mark_inversions;
Test test_stream, test_graph;
Noise stream_noise, graph_noise;
Rescore score_by_model;
Summarise adjusted_summary;

struct Pipeline {
  enum Slot : std::uint8_t {
    kView,
    kCopy,
    kSurvey,
    kOrient,
    kTestEveryone,
    kEmbed,
    kCluster,
    kSplit,
    kTabulate,
    kTestGroups,
    kMargins,
    kDoubt,
    kRegroup,  // May go back to kEmbed.
    kTrack,
    kInversions,
    kSlots
  };

  Stage* stages[kSlots] = {};  // Null ones are skipped.
  Test* test = nullptr;
  Noise* noise = nullptr;
  Rescore* rescore = nullptr;      // Null but for a named model.
  Summarise* summarise = nullptr;  // Null where the accumulator's summaries serve as they are.
  Estimator::Entry estimator = nullptr;
};

// Begins a detector's state in memory.object.
Scene& set_scene(const Config& config, const Pipeline& pipeline, const DetectorMemory& memory);
void set_accumulator(Scene& scene, Accumulator& accumulator);

template <class Memory>
void open_stream(Scene& scene, const Config& config, void* buffer) {
  Arena arena(buffer);
  const Memory memory = Memory::carve(arena, config);
  auto& stream = *new (memory.object) typename Memory::Object{memory.correlation, {}, {}};
  static_cast<void>(stream.totals.init(stream_settings(config), memory.totals));  // check() has passed them.
  set_accumulator(scene, stream.totals);
}

template <class Memory>
constexpr std::uint64_t bytes_of(const Config& config) {
  Arena counter;
  Memory::carve(counter, config);
  return counter.used();
}

constexpr std::uint64_t no_bytes(const Config& /*config*/) { return 0; }

// The parts that take most code, which a C program must name to have them linked.
struct Parts {
  using Bytes = std::uint64_t(const Config&);

  struct Source {
    Bytes* bytes = no_bytes;
    void (*open)(Scene& scene, const Config& config, void* buffer) = nullptr;
    Stage *view = nullptr, *view_uncentred = nullptr, *survey = nullptr;
    Test* test = nullptr;
    Noise* noise = nullptr;
  } source;
  struct Polarity {
    Bytes* bytes = no_bytes;
    Stage *orient = nullptr, *mark = nullptr;
  } polarity;
  struct Split {
    Bytes* bytes = no_bytes;
    Stage* run = nullptr;
    Stage* doubt = nullptr;  // This and the rest are a named model's.
    Rescore* rescore = nullptr;
    Estimator::Entry estimator = nullptr;
  } split;
};

template <class Memory>
constexpr Parts::Source stream_part(Stage* view, Stage* view_uncentred) {
  return {bytes_of<Memory>, open_stream<Memory>, view, view_uncentred, survey_stream, test_stream, stream_noise};
}
inline constexpr Parts::Source kCountSource = stream_part<CountMemory>(view_counts, view_uncentred_counts);
inline constexpr Parts::Source kMomentSource = stream_part<MomentMemory>(view_moments, view_uncentred_moments);
inline constexpr Parts::Source kGraphSource{bytes_of<GraphMemory>, {}, {}, {}, survey_graph, test_graph, graph_noise};
inline constexpr Parts::Polarity kPolarity{bytes_of<PolarityMemory>, orient_channels, mark_inversions};
inline constexpr Parts::Split kPairSplit{bytes_of<PairSplitMemory>, split_pairs_by_sdp};
constexpr Parts::Split model_split(Method method) {
  return {bytes_of<ModelMemory>, split_by_model, add_up_model_doubt, score_by_model, Estimator::entry(method)};
}

constexpr Parts parts_for(const Config& config) {
  Parts parts;
  parts.source = config.input == Input::binary ? kCountSource
                 : config.input == Input::real ? kMomentSource
                                               : kGraphSource;
  if (config.ignore_polarity) parts.polarity = kPolarity;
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
          parts.split.bytes(config)};
}

constexpr Pipeline pipeline_for(const Config& config, const Parts& parts) {
  const bool general = config.model == Model::general;
  Pipeline pipeline;
  auto& stages = pipeline.stages;
  stages[Pipeline::kView] = config.model == Model::ising ? parts.source.view_uncentred : parts.source.view;
  if (copies(config)) stages[Pipeline::kCopy] = copy_correlations;
  stages[Pipeline::kSurvey] = parts.source.survey;
  stages[Pipeline::kOrient] = parts.polarity.orient;
  stages[Pipeline::kTestEveryone] = test_everyone;
  if (general) stages[Pipeline::kEmbed] = embed;
  if (general) stages[Pipeline::kCluster] = cluster;
  stages[Pipeline::kSplit] = parts.split.run;
  stages[Pipeline::kTabulate] = tabulate;
  stages[Pipeline::kTestGroups] = test_groups;
  stages[Pipeline::kMargins] = measure_margins;
  stages[Pipeline::kDoubt] = general ? add_up_doubt : parts.split.doubt;
  if (config.auto_groups) stages[Pipeline::kRegroup] = regroup;
  stages[Pipeline::kTrack] = track;
  stages[Pipeline::kInversions] = parts.polarity.mark;

  pipeline.test = parts.source.test;
  pipeline.noise = parts.source.noise;
  pipeline.rescore = parts.split.rescore;
  const bool adjusted = config.copy || config.ignore_polarity || !general || config.input == Input::real;
  if (adjusted && config.input != Input::graph) pipeline.summarise = adjusted_summary;
  pipeline.estimator = parts.split.estimator;
  return pipeline;
}

}  // namespace bitflock::detail
