#pragma once

#include <cstdint>

#include "bitflock/precise.hpp"

namespace bitflock::detail {

// What a sweep over the rows of the SDP's factor U reads and writes. It raises <unit C - a u' - u a', U U'>, with C's
// diagonal left out; a and u are as in Slack.
struct Sweep {
  float* rows = nullptr;
  std::uint32_t rank = 0;
  float unit = 1;
  float mass = 0;                 // Adds up the sizes of the duals.
  float progress = 0;             // Adds up squared steps times the gradient's size: about the gain.
  float overshoot = 0;            // From 0 to 0.5; over-relaxation by 1 / (1 - overshoot).
  Precise* dual = nullptr;        // Each row's gradient along itself, before it moved.
  float* rank_scratch = nullptr;  // 2 x rank floats.
  float* row_scratch = nullptr;   // For Operator::row.
  const float* diagonal = nullptr;
  bool moves = false;  // False only measures `dual`.

  const float* weights = nullptr;  // u; null without the balance constraint.
  const float* border = nullptr;   // a
  float* imbalance = nullptr;      // U'u
  float* multiplier = nullptr;     // U'a
};

}  // namespace bitflock::detail
