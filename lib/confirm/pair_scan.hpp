#pragma once

#include "confirm/fitted.hpp"

namespace bitflock::detail {

// The pairs of channels that the model explains least.
struct TightPairs {
  // A few pairs can prove together what none does alone. More than this would share their causes too often.
  static constexpr std::uint32_t kKept = 5;

  std::uint16_t first = 0, second = 0;  // Of the best.
  bool glitch = false;                  // A few samples could account for the best.
  float level = 1;                      // The surprise that one pair of pure noise is expected to pass.
  float surprises[kKept] = {};          // At an inflation of 1, in falling order.

  // How far they go together, over the most that chance gives with this surprise.
  float evidence(float inflation, float surprise) const;
  bool best_holds(float inflation, float surprise) const;
};

// Reads what the model leaves of each correlation. That measures the noise, and finds a tight pair among many channels,
// or among slow ones, long before an eigenvalue can.
class PairScan {
 public:
  PairScan(const Fitted& fitted, const ScanWorkspace& workspace, float* scratch, bool add_squares = true)
      : fitted_(fitted), workspace_(workspace), scratch_(scratch), add_squares_(add_squares) {}

  bool run(Budget& budget);

  const TightPairs& pairs() const { return pairs_; }
  // The variance of the residuals between channels of different groups, over what the channels' summaries lead one to
  // expect. It comes from their median, which the patterns that the model misses hardly move.
  // The estimate is moved by a number of its standard errors, and then kept between 1 and `most`.
  float inflation(float most, float errors) const;
  // The sum of the squared correlations, diagonal included. Without `add_squares`, that of the diagonal alone.
  float squares() const { return squares_; }

 private:
  static constexpr std::uint32_t kBins = 16;

  // The pair in a row that shares the most beyond the model.
  struct Partner {
    std::uint32_t channel;
    float residual;
    float squared_errors;  // The residual's square, over its variance.
  };

  void weigh(std::uint32_t channel);
  void read_row();
  void scan_columns();
  void offer_pair();
  float weigh_pair(const ChannelSummary& one, const ChannelSummary& other) const;

  const Fitted& fitted_;
  const ScanWorkspace& workspace_;
  float* scratch_;
  bool add_squares_;
  ResumePoint resume_ = 0;
  std::uint32_t channel_ = 0, column_ = 0, residuals_ = 0;
  const float* row_ = nullptr;
  Partner partner_{};
  float channels_ = 0, fitted_gains_ = 0, squares_ = 0;
  TightPairs pairs_;
  std::uint32_t bins_[kBins] = {};  // Of the squared residuals, two to each doubling.
};

}  // namespace bitflock::detail
