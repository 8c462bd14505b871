#pragma once

#include "bitflock/detector.hpp"
#include "support/buffer.hpp"

namespace bitflock::cli {

// A Detector with a buffer of its own, and the faster settings that a computer's memory allows.
class OwnedDetector : public Detector {
 public:
  // Throws Error, with the cause, if the configuration does not suit this many channels or does not fit in memory.
  explicit OwnedDetector(Config config);

 private:
  Buffer buffer_;
};

}  // namespace bitflock::cli
