#pragma once

#include <cstddef>
#include <cstdint>

#include "bitflock/accumulator.hpp"
#include "bitflock/arena.hpp"
#include "bitflock/config.hpp"
#include "bitflock/operator.hpp"
#include "bitflock/result.hpp"

namespace bitflock {

class CountAccumulator;
class MomentAccumulator;
class SampleQueue;

// The size of a Detector's buffer.
constexpr std::uint64_t bytes_needed(const Config& config);

// A buffer for one Detector. `config` is a constexpr object at namespace scope.
template <const Config& config>
struct Storage {
  alignas(kBufferAlignment) unsigned char bytes[bytes_needed(config)];
};

// Takes samples, or a graph, and gives groups. A handle to the caller's buffer, which holds all state and must not
// move. Call it from one thread or task, and never from an interrupt: SampleQueue is for that.
class Detector {
 public:
  // Links only the stages that `config` uses.
  template <const Config& config>
  Status init(Storage<config>& storage);
  // For sizes known at run time. Links every stage, unless the compiler can see the configuration.
  Status init(const Config& config, void* buffer, std::size_t bytes);

  // Adds `count` packed samples that lie back to back. `present` (Input::real) is packed alike, with 0 for missing.
  Status push(const std::uint8_t* samples, std::size_t count = 1, const std::uint8_t* present = nullptr);
  // Adds `count` rows of `channels` values (Input::real). Values that are not present are not read.
  Status push(const float* samples, std::size_t count = 1, const std::uint8_t* present = nullptr);
  // Moves samples out of the queue; during a solve, only as many as will not interrupt it.
  Status drain(SampleQueue& queue);
  // Sets the matrix for Input::graph. It must stay unchanged until the solve ends. Its diagonal is ignored.
  Status set_graph(const Operator& graph);

  // Does about `budget` units of work (see Budget), beginning a solve if none is under way. Returns in_progress until
  // the solve ends with ok. Until then, result() and channel() keep describing the solve before.
  Status step(std::uint32_t budget);
  // A whole solve on every sample pushed so far. Each solve starts from the last, and keeps its group numbers.
  Status solve();
  bool solving() const;

  const Result& result() const;
  ChannelResult channel(std::uint32_t index) const;
  const Config& config() const;
  const Fault& fault() const;  // Details of the latest refusal.

  // The accumulator, for snapshots; null unless the input is of that kind.
  CountAccumulator* counts();
  MomentAccumulator* moments();
  // The correlations (zero diagonal) or the graph behind the latest solve. Valid until the next push or step.
  const Operator* matrix() const;
};

}  // namespace bitflock
