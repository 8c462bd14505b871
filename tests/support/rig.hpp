#pragma once

// A bench of sensors in groups, which a test can break, move and switch off while a detector follows them.

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "bitflock/detail/normal.hpp"
#include "support/bits.hpp"
#include "support/owned_detector.hpp"

namespace bitflock::test {

class Rig {
 public:
  enum class Reading : std::uint8_t { bits, rare_bits, numbers, numbers_with_gaps, kinds };

  struct Traits {
    std::uint32_t channels = 16, groups = 2;
    Reading reading = Reading::bits;
    float strength = 0.7F;  // Of a typical channel, before any threshold.
    float slowness = 0;     // The autocorrelation of every signal and noise.
    float common = 0;       // The share of each group's signal that all groups have.
  };

  struct Sensor {
    std::uint32_t group;  // Past the last group, it follows a signal that no other group has.
    float strength, threshold, level, scale;
    float coupling = 1;  // Multiplies the strength. Noise makes up the rest.
    bool stuck = false;  // At `last`.
    bool inverted = false, missing = false;
    float last = 0;
  };

  static Traits draw_traits(std::uint32_t channels, std::uint32_t seed) {
    Random random(seed, 90);
    Traits traits{channels, 2 + random.below(channels >= 32 ? 3 : 1)};
    traits.reading = static_cast<Reading>(random.below(static_cast<std::uint32_t>(Reading::kinds)));
    traits.strength = (traits.reading == Reading::rare_bits ? 0.8F : 0.65F) + 0.15F * random.uniform();
    traits.slowness = random.below(2) != 0 ? 0.6F * random.uniform() : 0;
    traits.common = random.below(2) != 0 ? 0.3F * random.uniform() : 0;
    return traits;
  }

  Rig(const Traits& drawn, std::uint32_t seed) : traits(drawn), random_(seed, 91) {
    normal_.start(Random(seed, 92));
    for (std::uint32_t index = 0; index < traits.channels; ++index) {
      const float threshold = traits.reading == Reading::rare_bits ? 0.8F + 0.6F * random_.uniform() : 0;
      sensors.push_back({index % traits.groups, traits.strength + 0.1F * (random_.uniform() - 0.5F), threshold,
                         1000 * random_.uniform(), std::exp(4 * random_.uniform() - 2)});
    }
    sources_.resize(traits.channels + traits.groups + 2);
    for (float& source : sources_) source = normal_.next();
    values.resize(traits.channels);
    bits.resize(sample_bytes(traits.channels));
    present.resize(bits.size());
  }

  bool has_bits() const { return traits.reading <= Reading::rare_bits; }

  Config config(std::uint32_t half_life) const {
    Config config{traits.channels, traits.groups, has_bits() ? Input::binary : Input::real};
    config.half_life = half_life;
    config.health = true;
    return config;
  }

  Labels truth() const {
    Labels labels;
    for (const Sensor& sensor : sensors) labels.push_back(static_cast<std::uint8_t>(sensor.group));
    return labels;
  }

  // A group's signal in the latest sample.
  float signal(std::uint32_t group) const {
    return std::sqrt(traits.common) * sources_.back() +
           std::sqrt(1 - traits.common) * sources_[traits.channels + group];
  }

  void draw() {
    ++time;
    const float fresh = std::sqrt(1 - traits.slowness * traits.slowness);
    for (float& source : sources_) source = traits.slowness * source + fresh * normal_.next();
    for (std::uint32_t index = 0; index < traits.channels; ++index) {
      Sensor& sensor = sensors[index];
      const float strength = sensor.coupling * sensor.strength;
      const float value =
          loudness * strength * signal(sensor.group) + std::sqrt(1 - strength * strength) * sources_[index];
      const float sign = sensor.inverted ? -1 : 1;
      if (!sensor.stuck)
        sensor.last = has_bits() ? sign * (value - sensor.threshold) : sensor.level + sign * sensor.scale * value;
      values[index] = sensor.last;
      set_bit(bits.data(), index, sensor.last > 0);
      set_bit(present.data(), index,
              !sensor.missing && (traits.reading != Reading::numbers_with_gaps || random_.below(10) != 0));
    }
  }

  void push(Detector& detector) {
    draw();
    must(has_bits() ? detector.push(bits.data()) : detector.push(values.data(), 1, present.data()));
  }

  // Polls after each sample, and shows every result to `see`.
  void follow(Detector& detector, std::uint32_t samples, const std::function<void()>& see = {}) {
    for (; samples != 0; --samples) {
      push(detector);
      for (Status status = Status::in_progress; status == Status::in_progress;) {
        status = detector.poll(Budget::kUnlimited);
        if (status == Status::ok && see) see();
      }
    }
  }

  const Traits traits;
  std::vector<Sensor> sensors;
  float loudness = 1;  // Of the groups' signals.
  std::uint32_t time = 0;
  std::vector<float> values;  // The latest sample, in three forms.
  std::vector<std::uint8_t> bits, present;

 private:
  Random random_;
  detail::NormalSource normal_;
  std::vector<float> sources_;  // Each channel's noise, each group's signal and a spare, and the common signal.
};

// One channel of a random rig fails at a random time.
struct FaultTrial {
  FaultTrial(std::uint32_t channels, Health fault, std::uint32_t half_life, std::uint16_t pace, std::uint32_t seed) {
    Rig rig(Rig::draw_traits(channels, seed), seed);
    Config config = rig.config(half_life);
    config.pace = pace;
    OwnedDetector detector(config);
    Random random(seed, 93);
    const std::uint32_t victim = random.below(channels), start = 2 * half_life + random.below(3 * half_life);
    const auto see = [&] {
      for (std::uint32_t index = 0; index < channels; ++index) {
        if (!detector.channel(index).flagged) continue;
        if (index != victim || rig.time <= start) {
          ++false_flags;
        } else if (flags++ == 0) {
          half_lives = static_cast<float>(rig.time - start) / static_cast<float>(half_life);
        }
      }
    };
    rig.follow(detector, start, see);
    rig.sensors[victim].stuck = fault == Health::stuck;
    rig.sensors[victim].inverted = fault == Health::inverted;
    rig.sensors[victim].coupling = fault == Health::floating ? 0 : fault == Health::weakened ? 0.4F : 1;
    rig.follow(detector, 5 * half_life, see);
    cause = detector.channel(victim).health;
  }

  std::uint32_t flags = 0, false_flags = 0;
  float half_lives = 1e9F;  // Until the first flag.
  Health cause;
};

}  // namespace bitflock::test
