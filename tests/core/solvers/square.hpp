#pragma once

#include <algorithm>
#include <vector>

#include "bitflock/matrix.hpp"
#include "bitflock/random.hpp"

namespace bitflock::test {

// From -1 to 1.
inline std::vector<float> random_floats(std::uint32_t count, std::uint32_t seed) {
  Random random(seed);
  std::vector<float> values(count);
  for (float& value : values) value = 2 * random.uniform() - 1;
  return values;
}

// A small symmetric matrix, for tests that run without Eigen.
struct Square {
  explicit Square(std::uint32_t rows) : size(rows), values(rows * rows) {}

  // Entries from -1 to 1 with chance `density`, plus `signal` between rows of like parity and minus it elsewhere.
  static Square random(std::uint32_t size, std::uint32_t seed, float density, float signal = 0) {
    Square square(size);
    Random random(seed);
    for (std::uint32_t i = 0; i < size; ++i) {
      for (std::uint32_t j = 0; j <= i; ++j) {
        const float noise = random.uniform() < density ? 2 * random.uniform() - 1 : 0;
        square.at(i, j) = square.at(j, i) = noise + ((i + j) % 2 == 0 ? signal : -signal);
      }
    }
    return square;
  }

  static Square ring(std::uint32_t size, float weight) {
    Square square(size);
    for (std::uint32_t i = 0; i < size; ++i) square.at(i, (i + 1) % size) = square.at((i + 1) % size, i) = weight;
    return square;
  }

  float& at(std::uint32_t i, std::uint32_t j) { return values[i * size + j]; }
  float at(std::uint32_t i, std::uint32_t j) const { return values[i * size + j]; }
  DenseMatrix view() const { return {values.data(), size}; }

  std::uint32_t size;
  std::vector<float> values;
};

}  // namespace bitflock::test
