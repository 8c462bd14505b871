#include "c_api/handles.hpp"
#include "support/strict_float.hpp"

using namespace bitflock;
using namespace bitflock::c_api;

// `parts` holds this stage alone.
struct bitflock_stage {
  std::uint32_t bit;
  detail::Parts parts;
};

namespace {

// Each stage has a bit: three for the inputs, three for a named model's methods, two for frames, and these three.
constexpr std::uint32_t kPolarityBit = 1U << 6;
constexpr std::uint32_t kGeneralSdpBit = 1U << 7;
constexpr std::uint32_t kHealthBit = 1U << 16;
constexpr std::uint32_t bit_of(Input input) { return 1U << static_cast<std::uint32_t>(input); }
constexpr std::uint32_t frame_bit_of(Input input) { return bit_of(input) << 8; }
constexpr std::uint32_t bit_of(Method method) { return 8U << static_cast<std::uint32_t>(method); }

constexpr bitflock_stage model_stage(Method method) { return {bit_of(method), {{}, {}, detail::model_split(method)}}; }

// Out of line, to spare the frame of bitflock_init().
[[gnu::noinline]] std::uint32_t needed_stages(const Config& config) {
  const std::uint32_t split = config.model != Model::general ? bit_of(config.method)
                              : config.method == Method::sdp ? kGeneralSdpBit
                                                             : 0;
  const std::uint32_t source = config.frames ? frame_bit_of(config.input) : bit_of(config.input);
  return source | (config.ignore_polarity ? kPolarityBit : 0) | (config.health ? kHealthBit : 0) | split;
}

Config from_c(const bitflock_config& c) {
  return {c.channels,
          c.groups,
          static_cast<Input>(c.input),
          static_cast<Method>(c.method),
          static_cast<Model>(c.model),
          c.auto_groups,
          c.ignore_polarity,
          c.refine,
          c.copy,
          c.size,
          c.half_life,
          c.detrend,
          c.batch,
          c.rank,
          c.confidence,
          c.seed,
          c.keep_wild,
          c.frames,
          c.health,
          c.pace};
}

// A member added on one side only must not go unnoticed.
static_assert(sizeof(bitflock_config) == sizeof(Config) && sizeof(bitflock_result) == sizeof(Result) &&
              sizeof(bitflock_channel) == sizeof(ChannelResult));

template <class Enumeration>
constexpr std::uint8_t byte(Enumeration value) {
  return static_cast<std::uint8_t>(value);
}

}  // namespace

const bitflock_stage bitflock_binary_input{bit_of(Input::binary), {detail::kCountSource, {}, {}}};
const bitflock_stage bitflock_real_input{bit_of(Input::real), {detail::kMomentSource, {}, {}}};
const bitflock_stage bitflock_graph_input{bit_of(Input::graph), {detail::kGraphSource, {}, {}}};
const bitflock_stage bitflock_binary_frames{frame_bit_of(Input::binary), {detail::kBinaryFrameSource, {}, {}}};
const bitflock_stage bitflock_real_frames{frame_bit_of(Input::real), {detail::kRealFrameSource, {}, {}}};
const bitflock_stage bitflock_polarity{kPolarityBit, {{}, detail::kPolarity, {}}};
const bitflock_stage bitflock_health{kHealthBit, {{}, {}, {}, detail::kHealth}};
const bitflock_stage bitflock_general_sdp{kGeneralSdpBit, {{}, {}, detail::kPairSplit}};
const bitflock_stage bitflock_model_spectral = model_stage(Method::spectral);
const bitflock_stage bitflock_model_sdp = model_stage(Method::sdp);
const bitflock_stage bitflock_model_exact = model_stage(Method::exact);

const bitflock_stage* const bitflock_all_stages[] = {
    &bitflock_binary_input,  &bitflock_real_input,     &bitflock_graph_input, &bitflock_polarity,
    &bitflock_general_sdp,   &bitflock_model_spectral, &bitflock_model_sdp,   &bitflock_model_exact,
    &bitflock_binary_frames, &bitflock_real_frames,    &bitflock_health,      nullptr};

const char* bitflock_describe_status(bitflock_status status) { return describe(static_cast<Status>(status)); }
const char* bitflock_describe_verdict(uint8_t verdict) { return describe(static_cast<Verdict>(verdict)); }
const char* bitflock_describe_reason(uint8_t reason) { return describe(static_cast<Reason>(reason)); }
const char* bitflock_describe_obstacle(uint8_t obstacle) { return describe(static_cast<Obstacle>(obstacle)); }

bitflock_config bitflock_default_config(uint32_t channels) {
  constexpr Config c;
  return {channels,     c.groups, byte(c.input), byte(c.method), byte(c.model), c.auto_groups, c.ignore_polarity,
          c.refine,     c.copy,   c.size,        c.half_life,    c.detrend,     c.batch,       c.rank,
          c.confidence, c.seed,   c.keep_wild,   c.frames,       c.health,      c.pace};
}

uint64_t bitflock_bytes_needed(const bitflock_config* config) { return bytes_needed(from_c(*config)); }

bitflock_status bitflock_init(bitflock_detector* detector, const bitflock_config* config,
                              const bitflock_stage* const* stages, void* buffer, size_t bytes) {
  static_assert(fits<Detector, bitflock_detector>());
  const Config settings = from_c(*config);
  const Status status = check(settings);
  if (status != Status::ok) return to_c(status);

  std::uint32_t missing = needed_stages(settings);
  detail::Parts chosen;
  for (; *stages != nullptr; ++stages) {
    if ((missing & (*stages)->bit) == 0) continue;
    missing &= ~(*stages)->bit;
    const detail::Parts& parts = (*stages)->parts;
    if (parts.source.begin != nullptr) chosen.source = parts.source;
    if (parts.polarity.orient != nullptr) chosen.polarity = parts.polarity;
    if (parts.split.run != nullptr) chosen.split = parts.split;
    if (parts.health.steps != nullptr) chosen.health = parts.health;
  }
  return missing != 0 ? BITFLOCK_BAD_CONFIG : to_c(inside<Detector>(detector).init(settings, chosen, buffer, bytes));
}

bitflock_status bitflock_push(bitflock_detector* detector, const uint8_t* samples, size_t count,
                              const uint8_t* present) {
  return to_c(inside<Detector>(detector).push(samples, count, present));
}

bitflock_status bitflock_push_values(bitflock_detector* detector, const float* samples, size_t count,
                                     const uint8_t* present) {
  return to_c(inside<Detector>(detector).push(samples, count, present));
}

bitflock_status bitflock_push_frames(bitflock_detector* detector, const int16_t* frames, size_t count,
                                     const uint8_t* present) {
  return to_c(inside<Detector>(detector).push(frames, count, present));
}

bitflock_status bitflock_drain(bitflock_detector* detector, bitflock_queue* queue) {
  return to_c(inside<Detector>(detector).drain(inside<SampleQueue>(queue)));
}

bitflock_status bitflock_set_graph(bitflock_detector* detector, const bitflock_matrix* graph) {
  return to_c(inside<Detector>(detector).set_graph(inside<Operator>(graph)));
}

bitflock_status bitflock_step(bitflock_detector* detector, uint32_t budget) {
  return to_c(inside<Detector>(detector).step(budget));
}

bitflock_status bitflock_solve(bitflock_detector* detector) { return to_c(inside<Detector>(detector).solve()); }

bool bitflock_solving(const bitflock_detector* detector) { return inside<Detector>(detector).solving(); }

bitflock_result bitflock_get_result(const bitflock_detector* detector) {
  const Result& r = inside<Detector>(detector).result();
  return {byte(r.verdict),     r.groups,  r.supported_groups, r.more_groups, r.drift,          r.avoiding,
          r.certified,         r.unique,  r.assigned,         r.moved,       r.evidence,       r.doubt,
          r.effective_samples, r.samples, r.wild_values,      r.firm,        byte(r.obstacle), r.faulty};
}

bitflock_channel bitflock_get_channel(const bitflock_detector* detector, uint32_t index) {
  const ChannelResult channel = inside<Detector>(detector).channel(index);
  return {channel.group,       byte(channel.reason), channel.moved,   channel.inverted, channel.margin,  channel.firm,
          channel.wild_values, byte(channel.health), channel.flagged, channel.off,      channel.strength};
}

bitflock_fault bitflock_get_fault(const bitflock_detector* detector) {
  return to_c(inside<Detector>(detector).fault());
}
