#pragma once

#include <cstdint>
#include <cstdlib>
#include <vector>

#include "bitflock/detector.hpp"
#include "bitflock/truth.hpp"
#include "support/memory.hpp"

namespace bitflock::test {

using Labels = std::vector<std::uint8_t>;

// For calls that only a broken test could make fail.
inline void must(Status status) {
  if (status != Status::ok) std::abort();
}

// A Detector with a buffer of its own.
class OwnedDetector : public Detector {
 public:
  explicit OwnedDetector(const Config& config) : memory_(bytes_needed(config)) {
    must(init(config, memory_.data(), memory_.size()));
  }
  OwnedDetector(const OwnedDetector&) = delete;
  OwnedDetector& operator=(const OwnedDetector&) = delete;

  Labels groups() const {
    Labels labels(config().channels);
    for (std::uint32_t i = 0; i < config().channels; ++i) labels[i] = channel(i).group;
    return labels;
  }

  // Among the assigned channels.
  std::uint32_t misplaced(const Labels& truth) const {
    std::vector<Scorecard> card(1);
    for (std::uint32_t i = 0; i < config().channels; ++i) {
      if (channel(i).group != kUnassigned) card[0].add(channel(i).group, truth[i]);
    }
    return card[0].misplaced();
  }

 private:
  Memory memory_;
};

// Shuffled groups of these sizes.
inline Labels planted(const std::vector<std::uint32_t>& sizes, std::uint32_t seed) {
  std::uint32_t channels = 0;
  for (const std::uint32_t size : sizes) channels += size;
  Labels labels(channels);
  plant_groups(labels.data(), sizes.data(), static_cast<std::uint32_t>(sizes.size()), seed);
  return labels;
}

}  // namespace bitflock::test
