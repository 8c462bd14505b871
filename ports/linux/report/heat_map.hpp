#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "bitflock/operator.hpp"
#include "report/findings.hpp"
#include "support/svg.hpp"

namespace bitflock::cli {

// Channels by group, the firmest first, and then the unassigned.
std::vector<std::uint32_t> order_by_group(const Findings& findings);

// The matrix in that order, averaged down to at most `most` cells a side.
class HeatMap {
 public:
  HeatMap(const Operator& matrix, const std::vector<std::uint32_t>& order, std::size_t most);

  std::size_t side() const { return side_; }
  std::size_t cell_of(std::size_t position) const { return position * side_ / channels_; }
  // The size of an entry at which the colours are at their strongest.
  double range() const { return range_; }
  // From -1 to 1; NaN on the diagonal, unless several channels share the cell.
  double level(std::size_t row, std::size_t column) const;

  // Blue through white to red.
  static Colour colour(double level);

 private:
  std::size_t channels_;
  std::size_t side_;
  std::vector<double> means_;
  double range_ = 1;
};

}  // namespace bitflock::cli
