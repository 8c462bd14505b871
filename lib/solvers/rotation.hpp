#pragma once

namespace bitflock::detail {

// As kernels::rotate() takes it. A sine of 0 stands for no rotation.
struct Rotation {
  float cosine, sine;
};

// Diagonalises the symmetric matrix (first, coupling; coupling, second), and leaves the larger eigenvalue in `first`.
// Entries should lie within about 1e+-9.
Rotation diagonalise(float& first, float& second, float coupling);

}  // namespace bitflock::detail
