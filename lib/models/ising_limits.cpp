// The Ising blockmodel as its equal blocks grow.

#include <cmath>
#include <limits>

#include "bitflock/ising_theory.hpp"

namespace bitflock {
namespace {

// Of a spin with this mean.
double entropy(double mean) {
  const auto term = [](double chance) { return chance > 0 ? -chance * std::log(chance) : 0; };
  return term((1 + mean) / 2) + term((1 - mean) / 2);
}

// How far each block leans: the largest root of x = tanh(x (beta + |alpha|) / 2).
double lean(double alpha, double beta) {
  const Phase kind = phase(alpha, beta);
  if (kind == Phase::disordered || kind == Phase::critical) return 0;
  double low = 0;
  double high = 1;
  for (int step = 0; step < std::numeric_limits<double>::digits; ++step) {
    const double middle = (low + high) / 2;
    (std::tanh(middle * (beta + std::fabs(alpha)) / 2) > middle ? low : high) = middle;
  }
  return low;
}

}  // namespace

Phase phase(double alpha, double beta) {
  constexpr double kRounding = 1e-12;
  const double excess = beta + std::fabs(alpha) - 2;
  if (std::fabs(excess) <= kRounding) return Phase::critical;
  if (excess < 0) return Phase::disordered;
  if (alpha == 0) return Phase::decoupled;
  return alpha < 0 ? Phase::polarised : Phase::ordered;
}

const char* describe(Phase phase) {
  switch (phase) {
    case Phase::disordered: return "disordered";
    case Phase::polarised: return "polarised";
    case Phase::decoupled: return "decoupled";
    case Phase::ordered: return "ordered";
    case Phase::critical: return "critical";
  }
  return "unknown phase";
}

double free_energy(double alpha, double beta, Magnetisation at) {
  const auto [x, y] = at;
  return -2 * alpha * x * y - beta * (x * x + y * y) - 4 * (entropy(x) + entropy(y));
}

GroundStates ground_states(double alpha, double beta) {
  const double x = lean(alpha, beta);
  GroundStates ground;
  ground.hessian_diagonal = 4 / (1 - x * x) - 2 * beta;
  ground.hessian_off_diagonal = -2 * alpha;
  const auto add_pair = [&](double y) {
    ground.states[ground.count++] = {x, y};
    ground.states[ground.count++] = {-x, -y};
  };
  if (x == 0) ground.count = 1;
  if (x > 0 && alpha >= 0) add_pair(x);
  if (x > 0 && alpha <= 0) add_pair(-x);
  return ground;
}

double limiting_gap(std::uint32_t channels, double alpha, double beta) {
  const double x = lean(alpha, beta);
  switch (phase(alpha, beta)) {
    case Phase::critical: return std::numeric_limits<double>::quiet_NaN();
    case Phase::polarised: return 2 * x * x;
    case Phase::decoupled: return x * x;
    default: break;
  }
  const double variance = 1 - x * x;
  return 2.0 / channels * (beta - alpha) * variance * variance / (2 - (beta - alpha) * variance);
}

}  // namespace bitflock
