#pragma once

#include <cstdint>
#include <vector>

#include "input/sink.hpp"

namespace bitflock::cli {

// Notices channels that move only one way, as a clock does that the first rows did not give away. The notes are added
// when reading ends, however it does.
class ClockWatch {
 public:
  ClockWatch(const Names& names, Notes& notes);
  ClockWatch(const ClockWatch&) = delete;
  ClockWatch& operator=(const ClockWatch&) = delete;
  ~ClockWatch();

  void see(const double* values);

 private:
  struct Suspect {
    std::uint32_t channel = 0;
    double last = 0;
    std::uint64_t rises = 0;
    std::uint64_t falls = 0;
  };

  const Names& names_;
  Notes& notes_;
  std::vector<Suspect> suspects_;
};

}  // namespace bitflock::cli
