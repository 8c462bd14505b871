#pragma once

#include "confirm/fitted.hpp"

namespace bitflock::detail {

// What the model leaves of the correlations within one set, less the patterns that a sensor's bending can add, and
// weighted so that every entry's noise has a variance of 1. The direction of the set's own signal is left out, because
// the error in its strength is no pattern.
class ResidualMatrix final : public Product {
 public:
  // The weights are those of the workspace.
  ResidualMatrix(const Fitted& fitted, const PatternWorkspace& workspace, float* scratch)
      : Product(fitted.model.partition.size), fitted_(fitted), workspace_(workspace), scratch_(scratch) {}

  // Call once the weights are set. `signal` has an entry for each channel.
  void prepare(const float* signal, float members);
  bool leaves_out_signal() const { return per_length_ != 0; }

  std::uint32_t multiply(const float* x, float* y, std::uint32_t cursor, Budget& budget) const override;

 private:
  void leave_out_signal(float* vector, const float* direction) const;
  void subtract_model(float* y) const;

  const Fitted& fitted_;
  const PatternWorkspace& workspace_;
  float* scratch_;
  const float* signal_ = nullptr;
  float per_length_ = 0;  // One over the weighted signal's squared length; 0 if it is not left out.
  bool by_rows_ = false;
};

// Looks for the strongest pattern that the model misses within one set, and holds it against what noise can make.
class PatternTest {
 public:
  // Fewer channels cannot show two groups apart from one.
  static constexpr float kFewest = 3;

  // What is tested: the strongest pattern that the model misses, or the signal that it has fitted. A `suspect` is the
  // first of those, but is given no limits if it is plainly noise.
  enum class Subject : std::uint8_t { residual, suspect, signal };

  // The most that noise gives an eigenvalue of the ResidualMatrix.
  struct Limit {
    float bulk = 1;  // With unlimited samples. It grows with the noise's deviation,
    float tail = 0;  // and this, the price of having few, with its variance.

    BITFLOCK_SHARED_IF_SMALLER float at(float inflation) const {
      return square_root(inflation) * bulk + inflation * tail;
    }
  };

  struct Strength {
    float value = 0;     // The pattern's eigenvalue, less what drift and gaps could explain.
    float glitches = 0;  // How much of that a few samples could make.
    Limit proof;

    float evidence(float inflation, Glitches treat = Glitches::count) const;
  };

  struct Result {
    Strength strength;
    // Its eigenvalue over what the set's own signal has on the same channels; 0 if noise could well have made it.
    float share = 0;
    bool beyond_gaps = false;  // Nor are gaps likely to have made it.
    bool drifting = false;     // Drift makes up much of a pattern that is beyond noise.
  };

  // The channels in `aside` are left out.
  PatternTest(const Fitted& fitted, Subject subject, std::uint32_t set, ChannelSet aside, std::uint32_t seed,
              const PatternWorkspace& workspace, float* scratch)
      : fitted_(fitted),
        workspace_(workspace),
        aside_(aside),
        set_(set),
        seed_(seed),
        subject_(subject),
        residual_(fitted, workspace, scratch) {}

  bool run(Budget& budget);

  // The pattern itself is in the workspace.
  const Result& result() const { return result_; }
  Status status() const { return status_; }
  const Product& residual() const { return residual_; }

 private:
  // Sums over the pattern's channels.
  struct Shape {
    float slowness = 0;  // These three are weighted by the squared entries: one over the root of the samples,
    float loudness = 0;  // and two factors of a variance's skewness.
    float bunching = 0;
    float cubed_skewness = 0;  // The channels' skewness, by the cubes of the entries,
    float spikes = 0;          // and the size of their spikes, by the squares.
    float signal = 0, absence = 0, glitches = 0, segments[kSegments] = {};
    float presence = 0;  // Weighted by the squared entries.
    float exposure = 0;  // How much of the signals it carries while some of its channels are missing.
  };

  void weigh(std::uint32_t channel);
  void take_signal();
  void start_solver();
  void describe(std::uint32_t channel);
  Limit noise_limit(float surprise, float loudness) const;
  float suspicion() const;
  void judge();

  const Fitted& fitted_;
  const PatternWorkspace& workspace_;
  ChannelSet aside_;
  std::uint32_t set_, seed_;
  Subject subject_;
  ResumePoint resume_ = 0;
  Status status_ = Status::ok;
  std::uint32_t channel_ = 0;
  float members_ = 0;
  Shape shape_;
  Result result_;
  ResidualMatrix residual_;
  EigenSolver solver_;
};

// Only a pattern that stands clear of the noise matters, and such a one emerges within a few iterations.
EigenSettings pattern_search_settings(std::uint32_t seed);

}  // namespace bitflock::detail
