#include "solvers/rotation.hpp"

#include <cmath>
#include <utility>

#include "support/scalar.hpp"

namespace bitflock::detail {

Rotation diagonalise(float& first, float& second, float coupling) {
  const float half = 0.5F * (first - second), mean = second + half;
  const float radius = square_root(half * half + coupling * coupling);
  float along = radius + std::fabs(half), across = coupling;
  if (half < 0) std::swap(along, across);
  if (!(std::fabs(across) > 0x1p-24F * std::fabs(mean) + 1e-15F)) return {1, 0};
  first = mean + radius;
  second = mean - radius;
  const float length = square_root(along * along + across * across);
  return {along / length, across / length};
}

}  // namespace bitflock::detail
