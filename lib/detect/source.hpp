#pragma once

#include "detect/scene.hpp"

namespace bitflock::detail {

// Where the matrix comes from, and so what its noise looks like: a stream or a graph.
class Source {
 public:
  // Drops any job under way.
  virtual void restart() = 0;

  // Sets the scene's matrix, and labels each channel 0 or with the reason why it takes no part.
  virtual bool prepare(Budget& budget) = 0;

  // Sets `evidence` that `group` (or kEveryone) holds more than one group, on a scale where 1 is what noise can do.
  virtual bool test(std::uint32_t group, Budget& budget, float& evidence) = 0;

  // Independent samples behind a channel's row; 0 for a graph.
  virtual float effective_samples(std::uint32_t channel) const = 0;

 protected:
  ~Source() = default;
};

}  // namespace bitflock::detail
