#pragma once

// Random streams with known groups, for the detector's tests and its calibration.

#include <cmath>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

#include "bitflock/ising_sampler.hpp"
#include "bitflock/sensor_sampler.hpp"
#include "support/bits.hpp"
#include "support/carved.hpp"
#include "support/owned_detector.hpp"

namespace bitflock::test {

class PlantedStream {
 public:
  PlantedStream(Labels labels, std::uint32_t seed) : truth(std::move(labels)), random(seed, 77) {}
  virtual ~PlantedStream() = default;

  std::uint32_t channels() const { return static_cast<std::uint32_t>(truth.size()); }
  float between(float low, float high) { return low + (high - low) * random.uniform(); }

  virtual void feed(Detector& detector, std::uint32_t count) {
    std::vector<std::uint8_t> sample(sample_bytes(channels())), present(sample.size());
    for (; count != 0; --count, ++time) {
      draw(sample.data());
      if (alter) alter(sample.data());
      for (std::uint32_t i = 0; missing && i < channels(); ++i) set_bit(present.data(), i, !missing(i));
      must(detector.push(sample.data(), 1, missing ? present.data() : nullptr));
    }
  }

  Labels truth;
  Random random;
  std::uint32_t time = 0;
  std::function<void(std::uint8_t*)> alter;    // Changes each sample.
  std::function<bool(std::uint32_t)> missing;  // Whether this channel is missing now.

 protected:
  virtual void draw(std::uint8_t* sample) = 0;
};

template <class Sampler>
class SpinStream final : public PlantedStream {
 public:
  SpinStream(std::uint32_t size, float alpha, float beta, std::uint32_t seed)
      : PlantedStream(planted({size / 2, size - size / 2}, seed), seed), memory_(size) {
    if constexpr (std::is_same_v<Sampler, GlauberSampler>) {
      must(sampler_.start(truth.data(), size, alpha, beta, size / 4, seed, memory_.workspace));
    } else {
      must(sampler_.start(truth.data(), size, alpha, beta, seed, memory_.workspace));
    }
  }

 private:
  void draw(std::uint8_t* sample) override { sampler_.draw(sample); }

  Carved<Sampler> memory_;
  Sampler sampler_;
};

using IsingStream = SpinStream<IsingSampler>;
// A quarter of the spins are redrawn between samples.
using GlauberStream = SpinStream<GlauberSampler>;

class SensorStream : public PlantedStream {
 public:
  SensorStream(const std::vector<std::uint32_t>& sizes, float rho, std::uint32_t seed)
      : PlantedStream(planted(sizes, seed), seed), memory_(channels()) {
    must(sampler.start(truth.data(), channels(), rho, seed, memory_.workspace));
  }

  // `rate` and `gain` take a channel.
  template <class Rate, class Gain>
  void set(Rate rate, Gain gain) {
    for (std::uint32_t i = 0; i < channels(); ++i) must(sampler.set_channel(i, rate(i), gain(i)));
  }
  float rare_rate() { return 0.01F * std::pow(20.0F, random.uniform()); }

  SensorSampler sampler;

 private:
  void draw(std::uint8_t* sample) override { sampler.draw(sample); }

  Carved<SensorSampler> memory_;
};

// The sensors' real levels, scaled and shifted.
class LevelStream final : public SensorStream {
 public:
  using SensorStream::SensorStream;

  void feed(Detector& detector, std::uint32_t count) override {
    std::vector<float> levels(channels());
    for (; count != 0; --count, ++time) {
      sampler.draw_levels(levels.data());
      for (float& level : levels) level = offset + scale * level;
      must(detector.push(levels.data()));
    }
  }

  float offset = 0, scale = 1;
};

// Independent channels that each flip with their own chance, and are then misread with chance `noise`.
class SwitchingStream final : public PlantedStream {
 public:
  SwitchingStream(std::uint32_t size, float least, float most, float noise, std::uint32_t seed)
      : PlantedStream(Labels(size), seed), noise_(noise) {
    for (std::uint32_t i = 0; i < size; ++i) {
      chances_.push_back(least * std::pow(most / least, random.uniform()));
      states_.push_back(random.below(2) != 0);
    }
  }

 private:
  void draw(std::uint8_t* sample) override {
    for (std::uint32_t i = 0; i < channels(); ++i) {
      if (random.uniform() < chances_[i]) states_[i].flip();
      set_bit(sample, i, states_[i] != (random.uniform() < noise_));
    }
  }

  float noise_;
  std::vector<float> chances_;
  std::vector<bool> states_;
};

// Moves each channel's rate along a ramp of its own, which takes `length` samples.
inline void add_drift(SensorStream& stream, std::uint32_t length) {
  std::vector<float> slopes(stream.channels());
  for (float& slope : slopes) slope = stream.between(-1.7F, 1.7F);
  const auto follow = [&stream, slopes, length](std::uint8_t*) {
    if (stream.time % 16 != 0) return;
    const float ramp = 2 * static_cast<float>(stream.time) / static_cast<float>(length) - 1;
    stream.set([&](std::uint32_t i) { return 0.5F * std::erfc(-0.7071F * slopes[i] * ramp); },
               [](std::uint32_t) { return 0.0F; });
  };
  follow(nullptr);
  stream.alter = follow;
}

}  // namespace bitflock::test
