#pragma once

#include "bitflock/detail/vitals.hpp"
#include "bitflock/detail/workspaces.hpp"
#include "bitflock/moments.hpp"
#include "confirm/channel_noise.hpp"
#include "support/scalar.hpp"

// A channel's health is read from two numbers. Its coupling is its covariance with the mean of the other members of its
// home, the group that it last clearly belonged to. Its change is the mean squared step from one sample to the next.
// Both are sums over samples, so what they were in the samples since the last reading follows from the totals at the
// two times. That sees a fault at its full size at once, however much of the past the totals hold.
//
// A reading has three stages, in this order.

namespace bitflock::detail {

// A count of samples. Converting 64 bits would link double-precision helpers on some targets.
inline float at_most_a_word(std::uint64_t count) {
  return static_cast<float>(count >> 32 != 0 ? ~std::uint32_t{0} : static_cast<std::uint32_t>(count));
}

// The weight that totals had at one time, after the halvings since.
inline std::uint32_t weight_by_now(const Retention& then, const Retention& now) {
  const std::uint32_t ages = now.ages - then.ages;
  return ages < 32 ? then.weight >> ages : 0;
}

// Begins a reading of the solve's totals, which have seen `samples`. False if too few of those are new.
bool begin_reading(HealthMemory& health, std::uint64_t samples);

// Gives each channel its home, and measures its links over all the totals.
class HomeLinks {
 public:
  // `sums` and `scratch` are vectors. Channels that the records call inverted count with that sign, if `signs`.
  HomeLinks(const Operator& matrix, const ChannelRecord* records, std::uint32_t homes, bool signs, HealthMemory& health,
            float* sums, float* scratch)
      : matrix_(matrix),
        records_(records),
        health_(health),
        sums_(sums),
        scratch_(scratch),
        homes_(homes),
        signs_(signs) {}

  bool run(Budget& budget);

 private:
  void enrol(std::uint32_t channel) const;
  bool indicate_home() const;
  void link_home() const;

  const Operator& matrix_;
  const ChannelRecord* records_;
  HealthMemory& health_;
  float *sums_, *scratch_;
  std::uint32_t homes_;
  bool signs_;
  ResumePoint resume_ = 0;
  std::uint32_t home_ = 0, cursor_ = 0;
};

// Works out each channel's Reading, and moves its Vitals on to the totals of now.
class Readout {
 public:
  // `moments` is null for counts.
  Readout(const Summaries& summaries, const MomentAccumulator* moments, std::uint32_t size, HealthMemory& health)
      : summaries_(summaries), moments_(moments), health_(health), size_(size) {}

  bool run(Budget& budget);

 private:
  void read(std::uint32_t channel) const;
  void recover(Vitals& vitals, const ChannelSummary& summary, float presence) const;
  void estimate_noise(Vitals& vitals, const ChannelSummary& summary, Reading& reading) const;

  const Summaries& summaries_;
  const MomentAccumulator* moments_;
  HealthMemory& health_;
  std::uint32_t size_, channel_ = 0;
};

// Weighs each Reading against what is usual, by Page's cumulative test, and names the faults that are beyond doubt.
class Diagnosis {
 public:
  Diagnosis(std::uint32_t size, HealthMemory& health) : health_(health), size_(size) {}

  bool run(Budget& budget);

 private:
  // The share of their usual coupling that the other members of a channel's home kept. Without any, it is taken as 1.
  struct Mates {
    float kept = 1, precision = 0;
  };

  bool comparable(std::uint32_t channel) const;
  bool has_norm(std::uint32_t channel) const;
  void add_to_home(std::uint32_t channel) const;
  void judge(std::uint32_t channel) const;
  Mates mates_of(std::uint32_t channel) const;
  void weigh_coupling(std::uint32_t channel, const Mates& mates) const;
  void weigh_stillness(std::uint32_t channel) const;
  void learn(std::uint32_t channel, float level) const;
  void learn_change(std::uint32_t channel, float of_stream) const;
  Health cause(std::uint32_t channel) const;

  HealthMemory& health_;
  std::uint32_t size_, channel_ = 0;
  ResumePoint resume_ = 0;
};

// Forgets a channel's fault, and what was usual for it.
void start_afresh(Vitals& vitals);

}  // namespace bitflock::detail
