#pragma once

// The files that `detect` writes besides its result.

#include <string>
#include <vector>

#include "analysis/stream.hpp"
#include "support/output.hpp"

namespace bitflock::cli {

// A square CSV table with the names along both sides, from the latest solve.
void write_correlations(const Detector& detector, const Names& names, const std::string& path);

// Takes a stream's samples a second time, and writes a CSV row of the groups' signals for each.
class SignalWriter final : public SampleSink {
 public:
  SignalWriter(Stream& stream, const std::string& path);

  void start(Names /*names*/) override {}
  void push_bits(const std::uint8_t* samples, std::size_t count) override;
  void push_values(const double* values) override;
  bool has_signals() const { return !groups_.empty(); }
  void commit() { output_.commit(); }

 private:
  const Stream& stream_;
  Output output_;
  std::vector<SignalTerm> terms_;
  std::vector<double> centres_;        // Kept apart from the terms, to be taken off before a value is rounded.
  std::vector<std::uint32_t> groups_;  // The numbers that have a signal.
  std::vector<double> unpacked_;
  std::vector<float> deviations_;
  std::vector<std::uint8_t> present_;
};

}  // namespace bitflock::cli
