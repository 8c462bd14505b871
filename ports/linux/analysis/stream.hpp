#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/owned_detector.hpp"
#include "input/sink.hpp"
#include "input/snapshot_file.hpp"

namespace bitflock::cli {

// Gathers samples and snapshots in one Detector. It keeps exact counts for as long as every value is on or off, and
// moves to moments at the first that is not, so that no input is read twice.
class Stream final : public SampleSink {
 public:
  // The configuration's channels are ignored. With Input::real, it keeps moments from the start.
  Stream(const Config& config, Notes& notes) : config_(config), notes_(notes) { config_.health = true; }

  // Has these channels off, and all others on, from the next sample.
  void set_switches(Names off) { off_ = std::move(off); }
  // Or from now.
  void apply_switches();

  void start(Names names) override;
  void push_bits(const std::uint8_t* samples, std::size_t count) override;
  void push_values(const double* values) override;
  // Appends a snapshot's stream. The first also brings its tracking, and its half-life, detrending and keep_wild
  // unless the configuration sets them.
  void add(const SnapshotFile& snapshot);

  // Calls `visit` after `first` more samples, and again after as many more as each call returns.
  void set_checkpoints(std::uint64_t first, std::function<std::uint64_t()> visit);

  // Does all the work that Detector::poll() has due. True if that gave a result.
  bool poll();

  // Replaces the file atomically.
  void save(const std::string& path);

  std::uint64_t samples() const { return samples_; }
  const Names& names() const { return labels_.names; }
  // Throws if there have been no samples. Any push may replace it.
  Detector& detector();
  // How the input writes off.
  float low() const { return labels_.levels == Levels::zero_one ? 0 : -1; }
  // A value of the input as the detector has it: counts read off as -1, and so may the Ising model.
  double as_pushed(double value) const {
    return (to_spins_ || config_.input == Input::binary) && value == 0 ? -1 : value;
  }

 private:
  void join_names(Names names);
  void join_levels(Levels levels, bool counts);
  void learn_levels(const double* values);
  void keep_moments();
  void note_first_real(const double* values);
  void advance(std::uint64_t samples);

  Config config_;
  Notes& notes_;
  Labels labels_;
  bool input_levels_known_ = false;
  bool to_spins_ = false;
  std::optional<Names> off_;                 // Until they have been switched.
  std::unique_ptr<OwnedDetector> detector_;  // Made for the first sample.
  std::vector<std::uint8_t> bits_;
  std::vector<double> unpacked_;
  std::uint64_t samples_ = 0;
  std::uint64_t until_checkpoint_ = UINT64_MAX;
  std::function<std::uint64_t()> checkpoint_;
};

// Adds the snapshot in a file, and names the file in any error.
void add_snapshot_file(Stream& stream, const std::string& path);

// Refuses a path that cannot be written, or that holds something other than a snapshot.
void check_snapshot_path(const std::string& path);

}  // namespace bitflock::cli
