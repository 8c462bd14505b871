#pragma once

#include <new>

#include "detect/source.hpp"
#include "detect/stream_test.hpp"

namespace bitflock::detail {

// An accumulator's correlations, in place or copied.
class StreamSource : public Source {
 public:
  void restart() final;
  bool prepare(Budget& budget) final;
  bool test(std::uint32_t group, Budget& budget, float& evidence) final { return test_.run(group, budget, evidence); }
  float effective_samples(std::uint32_t channel) const final;

  // As the scene's matrix sees the channel: at the start of the solve, and with its polarity.
  ChannelSummary summary(std::uint32_t channel) const;

  Accumulator& accumulator() const { return accumulator_; }
  // Call before a push, so that a stream of pushes cannot keep a solve at its first stage for ever.
  void finish_flush();
  // Samples that can be pushed at no cost to the solve under way.
  std::uint32_t room() const;
  // Whether the totals have changed while the solve was reading them.
  bool disturbed() const { return phase_ == Phase::reading && accumulator_.revision() != revision_; }
  // Whether they have changed under the scene's matrix.
  bool stale() const { return !scene_.config.copy && accumulator_.revision() != revision_; }

 protected:
  StreamSource(Scene& scene, Accumulator& accumulator, ChannelSummary* summaries, float* copy)
      : scene_(scene), accumulator_(accumulator), summaries_(summaries), copy_(copy), test_(scene, *this) {}
  ~StreamSource() = default;

  // Slices of making the scene's matrix a view of the flushed accumulator.
  virtual bool view(bool first, Budget& budget) = 0;

  Scene& scene_;

 private:
  enum class Phase : std::uint8_t { detached, flushing, reading };

  bool flush(Budget& budget);
  std::uint32_t survey(std::uint32_t channel);
  void judge_drift();

  Accumulator& accumulator_;
  ChannelSummary* summaries_;
  float* copy_;
  ResumePoint resume_ = 0;
  Phase phase_ = Phase::detached;
  std::uint32_t revision_ = 0;
  std::uint32_t channel_ = 0;
  float drift_ = 0;        // The channels' chi-squares, added up.
  float correlation_ = 0;  // The squared entries of the correlation matrix, added up.
  DenseMatrix copied_;
  StreamTest test_;
};

template <class Totals, class Correlation>
class StreamSourceOf final : public StreamSource {
 public:
  using Memory = StreamMemory<Totals, Correlation>;

  static Source* make(Scene& scene, void* buffer) {
    static_assert(sizeof(StreamSourceOf) <= sizeof(typename Memory::Object));
    Arena arena(buffer);
    const Memory memory = Memory::carve(arena, scene.config);
    auto* source = new (memory.object) StreamSourceOf(scene, memory);
    static_cast<void>(source->totals_.init(stream_settings(scene.config), memory.totals));  // check() has passed them.
    return source;
  }

 private:
  StreamSourceOf(Scene& scene, const Memory& memory)
      : StreamSource(scene, totals_, memory.summaries, memory.copy), workspace_(memory.correlation) {}

  bool view(bool first, Budget& budget) override {
    if (first) correlation_.start(totals_, workspace_, scene_.config.model != Model::ising);
    scene_.matrix = &correlation_;
    return correlation_.run(budget);
  }

  Totals totals_;
  Correlation correlation_;
  typename Correlation::Workspace workspace_;
};

}  // namespace bitflock::detail
