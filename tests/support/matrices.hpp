#pragma once

#include <Eigen/Core>
#include <cmath>
#include <random>
#include <vector>

#include "bitflock/matrix.hpp"

namespace bitflock::test {

inline Eigen::MatrixXf noise(int size, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<float> normal;
  Eigen::MatrixXf matrix = Eigen::MatrixXf::Zero(size, size);
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j < i; ++j) matrix(i, j) = matrix(j, i) = normal(random);
  }
  return matrix;
}

// +1 for even rows, -1 for odd ones.
inline Eigen::VectorXf alternating(int size) {
  return Eigen::VectorXf::NullaryExpr(size, [](Eigen::Index i) { return i % 2 == 0 ? 1.0F : -1.0F; });
}

// The Gaussian block model on alternating(), which can be recovered exactly above an SNR of 1.
inline Eigen::MatrixXf planted(int size, double snr, unsigned seed) {
  const auto mean = static_cast<float>(std::sqrt(2 * snr * std::log(size) / size));
  return noise(size, seed) + mean * alternating(size) * alternating(size).transpose();
}

// A quarter of the Laplacian of a random graph: the SDP of its largest cut.
inline Eigen::MatrixXf cut_matrix(int size, double degree, unsigned seed) {
  std::mt19937 random(seed);
  std::bernoulli_distribution edge(degree / size);
  Eigen::MatrixXf matrix = Eigen::MatrixXf::Zero(size, size);
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j < i; ++j) matrix(i, j) = matrix(j, i) = edge(random) ? -0.25F : 0;
  }
  matrix.diagonal() = -matrix.rowwise().sum().eval();
  return matrix;
}

inline DenseMatrix view(const Eigen::MatrixXf& matrix) {
  return {matrix.data(), static_cast<std::uint32_t>(matrix.rows())};
}

}  // namespace bitflock::test
