#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

namespace bitflock::test {

inline bool near(double value, double expected, double tolerance) { return std::abs(value - expected) <= tolerance; }

inline int spin(std::uint32_t state, std::size_t channel) { return (state >> channel & 1U) != 0 ? 1 : -1; }

// The Ising blockmodel's probability of every state, straight from its definition.
inline std::vector<double> ising_law(const std::vector<std::uint8_t>& labels, double alpha, double beta) {
  const std::size_t channels = labels.size();
  std::vector<double> law(std::size_t{1} << channels);
  double total = 0;
  for (std::uint32_t state = 0; state < law.size(); ++state) {
    double energy = 0;
    for (std::size_t i = 0; i < channels; ++i) {
      for (std::size_t j = 0; j < channels; ++j) {
        energy += (labels[i] == labels[j] ? beta : alpha) * spin(state, i) * spin(state, j);
      }
    }
    total += law[state] = std::exp(energy / (2 * static_cast<double>(channels)));
  }
  for (double& chance : law) chance /= total;
  return law;
}

}  // namespace bitflock::test
