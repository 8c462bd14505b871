#pragma once

#include "bitflock/operator.hpp"

namespace bitflock::detail {

// The caller's matrix with its diagonal removed, times a factor that brings it to a safe size and may negate it.
class GraphView final : public Operator {
 public:
  GraphView(const Operator& matrix, float* loops) : Operator(matrix.size()), graph(&matrix), diagonal(loops) {}

  std::uint32_t multiply(const float* x, float* y, std::uint32_t cursor, Budget& budget) const override;
  Row row(std::uint32_t index, float* scratch) const override;

  const Operator* graph;
  float* diagonal;
  float factor = 1;
  bool has_loops = false;
  // If set, a product fills in only the rows where this is not 0. So testing every group costs
  // no more than testing the whole graph.
  const float* wanted = nullptr;
  float* row_scratch = nullptr;

 private:
  std::uint32_t multiply_wanted(const float* x, float* y, std::uint32_t index, Budget& budget) const;
};

}  // namespace bitflock::detail
