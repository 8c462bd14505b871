#pragma once

#include <cstddef>
#include <cstdint>

#include "bitflock/accumulator.hpp"
#include "bitflock/arena.hpp"
#include "bitflock/config.hpp"
#include "bitflock/detail/parts.hpp"
#include "bitflock/operator.hpp"
#include "bitflock/result.hpp"
#include "bitflock/signals.hpp"

namespace bitflock {

class SampleQueue;

// ok, too_large (more channels than the input or the method takes) or bad_config.
constexpr Status check(const Config& config) {
  const bool graph = config.input == Input::graph, named = config.model != Model::general;
  const std::uint32_t most = config.method == Method::exact ? kMaxExactChannels
                             : config.method == Method::sdp ? kMaxSdpChannels
                             : graph                        ? kMaxNodes
                                                            : kMaxChannels;
  if (config.channels > most) return Status::too_large;
  const StreamSettings stream = detail::stream_settings(config);
  const bool input_fits =
      graph ? config.channels != 0 && config.half_life == 0 && config.detrend == 0 && !config.frames && !config.health
      : config.input == Input::real ? MomentAccumulator::valid(stream)
                                    : config.input == Input::binary && CountAccumulator::valid(stream);
  const bool model_fits =
      named ? config.groups == 2 && !config.auto_groups && config.channels >= 2 && config.size < config.channels &&
                  config.model <= Model::dense_subgraph
            : config.groups >= 2 && config.groups <= kMaxGroups && config.size == 0 && config.method != Method::exact;
  const bool method_fits = config.method == Method::sdp ? config.rank >= 2 && config.rank <= SdpSolver::kMaxRank
                                                        : config.method <= Method::exact;
  return input_fits && model_fits && method_fits && config.confidence >= 0.5F && config.confidence <= 0.999999F
             ? Status::ok
             : Status::bad_config;
}

// The size of a Detector's buffer; 0 if check() refuses the configuration.
constexpr std::uint64_t bytes_needed(const Config& config) {
  if (check(config) != Status::ok) return 0;
  return detail::Engine::bytes_needed(config, detail::part_bytes(config, detail::parts_for(config)));
}

// A buffer for one Detector. `config` is a constexpr object at namespace scope.
template <const Config& config>
struct Storage {
  static_assert(check(config) == Status::ok, "a setting is out of range, or two settings conflict");
  alignas(kBufferAlignment) unsigned char bytes[bytes_needed(config)];
};

// What the test for groups looks at: the matrix less what one group would explain, scaled to even out its noise.
// Noise keeps (eigenvalue + offset) / (edge + offset) below 1.
struct Residual {
  const Product* matrix = nullptr;
  float edge = 0;
  float offset = 0;
};

// Takes samples, or a graph, and gives groups. A handle to the caller's buffer, which holds all state and must not
// move. Call it from one thread or task, and never from an interrupt: SampleQueue is for that.
class Detector {
 public:
  // Links only the stages that `config` uses. Flattened, so that the compiler divides the buffer.
  template <const Config& config>
  [[gnu::flatten]] Status init(Storage<config>& storage) {
    constexpr detail::Parts kParts = detail::parts_for(config);
    constexpr detail::PartBytes kBytes = detail::part_bytes(config, kParts);
    constexpr detail::Steps kSteps = detail::steps_for(config, kParts);
    engine_ = detail::Engine::make(storage.bytes, config, kBytes, kSteps);
    if constexpr (config.input != Input::graph) {
      using Stream = detail::MemoryFor<config.input, config.frames>;
      engine_->own(detail::open_stream<Stream>(config, engine_->memory.source));
    }
    return Status::ok;
  }
  // For sizes known at run time. Links every stage.
  Status init(const Config& config, void* buffer, std::size_t bytes) {
    return init(config, detail::parts_for(config), buffer, bytes);
  }
  // Links only the parts named, which must be those of detail::parts_for(config). The C API goes through this.
  Status init(const Config& config, const detail::Parts& parts, void* buffer, std::size_t bytes);

  // Adds `count` packed samples that lie back to back. `present` (Input::real) is packed alike, with 0 for missing.
  // A push that overfills the batch during a solve interrupts it. If that happened to the solve before as well, or with
  // Config::copy, the push first does what the solve still needs the counts for, so that solves always finish.
  Status push(const std::uint8_t* samples, std::size_t count = 1, const std::uint8_t* present = nullptr);
  // Adds `count` rows of `channels` values (Input::real). Values that are not present are not read.
  Status push(const float* samples, std::size_t count = 1, const std::uint8_t* present = nullptr);
  // Adds `count` frames of `channels` values each, interleaved as DMA delivers them. This call needs Config::frames,
  // and the two above need it off. `present` needs Input::real.
  Status push(const std::int16_t* frames, std::size_t count = 1, const std::uint8_t* present = nullptr);
  // Moves samples out of the queue; during a solve, only as many as will not interrupt it. Once that leaves the queue
  // half full, it first does what the solve still needs the counts for. Refuses with wrong_input a queue of other
  // channels, or one that carries frames where this detector takes bits, or bits where it takes frames.
  Status drain(SampleQueue& queue);
  // Sets the matrix for Input::graph. It must stay unchanged until the solve ends. Its diagonal is ignored.
  Status set_graph(const Operator& graph);

  // Does about `budget` units of work (see Budget), beginning a solve if none is under way. Returns in_progress until
  // the solve ends with ok. Until then, result() and channel() keep describing the solve before.
  // They also do after not_finite, which a graph's NaN gives.
  Status step(std::uint32_t budget);
  // A whole solve on every sample pushed so far. Each solve starts from the last, and keeps its group numbers.
  Status solve();
  // Follows a stream: call it as often as you like, and it does about `budget` units of whatever work is due. Returns
  // ok when it has published a result, in_progress while more work is due, and idle otherwise. Most results come from
  // a cheap check of the groups. Its solves take in waiting samples as they go. See docs/following.md.
  Status poll(std::uint32_t budget);
  // How many more samples poll() is waiting for, at most; 0 if work is due.
  std::uint64_t samples_until_due() const;
  bool solving() const;

  const Result& result() const;
  ChannelResult channel(std::uint32_t index) const;
  const Config& config() const;
  const Fault& fault() const { return fault_; }  // Details of the latest refusal.

  // Writes a channel's correlation with each channel, as the latest result saw it. Fails with bad_index, with
  // wrong_input for a graph, or with no_data during a solve or once pushes have overfilled the batch.
  Status correlations(std::uint32_t channel, float* row) const;
  // Writes up to `most` members that best stand for a group, the best first, and returns their number. Firm channels
  // come before others, and then the stronger. Faulty ones are left out.
  std::uint32_t representatives(std::uint32_t group, std::uint32_t* channels, std::uint32_t most) const;
  // Writes one term for each channel, from which group_signals() works out each group's signal in a sample. Fails with
  // wrong_input for a graph, or with no_data during a solve.
  Status signal_terms(SignalTerm* terms) const;

  // These three need Config::health (else bad_config), and fail with bad_index.
  // Takes back a channel's fault, and learns afresh what is usual for it.
  Status clear_health(std::uint32_t channel);
  // While a channel is off its values are ignored, it keeps its group and it is never flagged.
  Status switch_off(std::uint32_t channel);
  Status switch_on(std::uint32_t channel);

  // The accumulator; null unless the input is of that kind. Its snapshots carry this detector's tracking.
  CountAccumulator* counts();
  MomentAccumulator* moments();
  // The correlations (zero diagonal) or the graph behind the latest solve. Valid until the next push or step.
  const Operator* matrix() const;
  // The residual behind the latest solve, for plots; valid as long. It repeats that test, unsliced. Fails with no_data
  // during a solve, with fewer than three assigned channels, or if pushes have changed the correlations since.
  Status residual(Residual& residual);

 private:
  detail::Engine* engine_ = nullptr;
  Fault fault_;
};

}  // namespace bitflock
