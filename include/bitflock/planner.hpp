#pragma once

// How much data and memory exact recovery of an Ising blockmodel takes. Uses double precision.

#include <cstdint>

#include "bitflock/config.hpp"
#include "bitflock/ising_theory.hpp"
#include "bitflock/status.hpp"

namespace bitflock {

struct Plan {
  // Independent samples after which Model::ising places every channel right, with the confidence asked for. It is an
  // approximation; docs/models.md compares it with measurements.
  double samples = 0;
  // The paper's bounds, which are for equal blocks and NaN otherwise. With no more than `lower_bound` samples every
  // estimator falls short of the confidence (Theorem 3.7). With more than `upper_bound` the SDP reaches it (Theorem
  // 3.3, with C = p (Delta - Omega) and without its vanishing term).
  double lower_bound = 0;
  double upper_bound = 0;
  Config config;            // A detector for this model.
  std::uint64_t bytes = 0;  // Its buffer, on the machine that this library was built for.
};

// Fails with bad_config unless check(model) passes, there are at least 4 channels, alpha < beta, and the confidence is
// from 0.5 to 0.999999; and with too_large if over 1e15 samples are needed.
Status make_plan(const IsingModel& model, double confidence, Method method, Plan& plan);

}  // namespace bitflock
