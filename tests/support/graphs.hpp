#pragma once

// Graphs with known groups, for the detector's tests and its calibration.

#include <algorithm>
#include <vector>

#include "bitflock/matrix.hpp"
#include "bitflock/random.hpp"
#include "support/owned_detector.hpp"
#include "support/sparse_rows.hpp"

namespace bitflock::test {

class Graph {
 public:
  // `weight` takes two nodes, the larger first, and gives 0 for no edge.
  template <class Weight>
  Graph(std::uint32_t size, Weight weight) : size_(size), dense_(std::size_t{size} * size) {
    for (std::uint32_t i = 0; i < size; ++i) {
      for (std::uint32_t j = 0; j < i; ++j) dense_[i * size + j] = dense_[j * size + i] = weight(i, j);
    }
  }

  float& at(std::uint32_t row, std::uint32_t column) { return dense_[row * size_ + column]; }

  const Operator& dense() {
    must(dense_view_.init(dense_.data(), size_));
    return dense_view_;
  }

  const Operator& sparse() {
    rows_ = SparseRows(DenseMatrix(dense_.data(), size_));
    rows_.columns.reserve(1);
    must(sparse_view_.init(rows_.offsets.data(), rows_.columns.data(), rows_.values.data(), size_));
    return sparse_view_;
  }

 private:
  std::uint32_t size_;
  std::vector<float> dense_;
  SparseRows rows_;
  DenseMatrix dense_view_;
  SparseMatrix sparse_view_;
};

// Each edge has chance `within` inside a group, and `across` between groups.
inline Graph block_graph(const Labels& labels, float within, float across, std::uint32_t seed) {
  Random random(seed, 78);
  return {static_cast<std::uint32_t>(labels.size()), [&](std::uint32_t i, std::uint32_t j) {
            return random.uniform() < (labels[i] == labels[j] ? within : across) ? 1.0F : 0.0F;
          }};
}

}  // namespace bitflock::test
