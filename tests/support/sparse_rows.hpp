#pragma once

#include <vector>

#include "bitflock/matrix.hpp"

namespace bitflock::test {

// Owns the sparse form of a dense matrix.
struct SparseRows {
  SparseRows() = default;
  explicit SparseRows(const DenseMatrix& matrix) {
    for (std::uint32_t i = 0; i < matrix.size(); ++i) {
      const Row row = matrix.row(i, nullptr);
      for (std::uint32_t j = 0; j < row.count; ++j) {
        if (row.values[j] == 0) continue;
        columns.push_back(j);
        values.push_back(row.values[j]);
      }
      offsets.push_back(static_cast<std::uint32_t>(columns.size()));
    }
  }

  SparseMatrix view() const {
    return {offsets.data(), columns.data(), values.data(), static_cast<std::uint32_t>(offsets.size() - 1)};
  }

  std::vector<std::uint32_t> offsets{0}, columns;
  std::vector<float> values;
};

}  // namespace bitflock::test
