#pragma once

#include <cstdint>

#include "bitflock/precise.hpp"

namespace bitflock::detail {

// What a sweep over the rows of the SDP's factor U reads and writes. It raises <unit C - a u' - u a', U U'>, with C's
// diagonal left out; a and u are as in Slack.
struct Sweep {
  float* rows = nullptr;
  std::uint32_t rank = 0;
  const float* diagonal = nullptr;
  float unit = 1;
  bool moves = false;   // False only measures `dual`.
  float overshoot = 0;  // From 0 to 0.5; over-relaxation by 1 / (1 - overshoot).

  const float* weights = nullptr;  // u; null without the balance constraint.
  const float* border = nullptr;   // a
  float* imbalance = nullptr;      // U'u
  float* multiplier = nullptr;     // U'a

  float* row_scratch = nullptr;   // For Operator::row.
  float* rank_scratch = nullptr;  // 2 x rank floats.

  Precise* dual = nullptr;  // Each row's gradient along itself, before it moved.
  float mass = 0;           // Adds up their sizes.
  float progress = 0;       // Adds up squared steps times the gradient's size: about the gain.
};

}  // namespace bitflock::detail
