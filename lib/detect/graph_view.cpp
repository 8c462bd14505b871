#include "detect/graph_view.hpp"

#include "kernels/vector.hpp"

namespace bitflock::detail {

std::uint32_t GraphView::multiply(const float* x, float* y, std::uint32_t cursor, Budget& budget) const {
  cursor = wanted == nullptr ? graph->multiply(x, y, cursor, budget) : multiply_wanted(x, y, cursor, budget);
  if (cursor == 0 && (has_loops || factor != 1)) {
    for (std::uint32_t i = 0; i < size_; ++i) y[i] = factor * (y[i] - diagonal[i] * x[i]);
    budget.spend(2 * kernels::pass_cost(size_));
  }
  return cursor;
}

std::uint32_t GraphView::multiply_wanted(const float* x, float* y, std::uint32_t index, Budget& budget) const {
  do {
    const Row row = wanted[index] != 0 ? graph->row(index, row_scratch) : Row{};
    y[index] = row.count != 0 ? kernels::dot(row, x) : 0;
    budget.spend(2 * kernels::pass_cost(row.count));
  } while (++index < size_ && !budget.empty());
  return index < size_ ? index : 0;
}

Row GraphView::row(std::uint32_t index, float* scratch) const {
  const Row row = graph->row(index, scratch);
  if (factor == 1 && !has_loops) return row;
  for (std::uint32_t entry = 0; entry < row.count; ++entry) {
    scratch[entry] = row.column(entry) == index ? 0 : factor * row.values[entry];
  }
  return {scratch, row.columns, row.count};
}

}  // namespace bitflock::detail
