#include "report/heat_map.hpp"

#include <algorithm>
#include <cmath>

namespace bitflock::cli {

std::vector<std::uint32_t> order_by_group(const Findings& findings) {
  std::vector<std::uint32_t> order;
  for (Members& members : list_members(findings)) {
    std::stable_sort(members.channels.begin(), members.channels.end(), [&](std::uint32_t a, std::uint32_t b) {
      return findings.channels[a].margin > findings.channels[b].margin;
    });
    order.insert(order.end(), members.channels.begin(), members.channels.end());
  }
  return order;
}

HeatMap::HeatMap(const Operator& matrix, const std::vector<std::uint32_t>& order, std::size_t most)
    : channels_(order.size()), side_(std::min(channels_, most)), means_(side_ * side_) {
  std::vector<std::uint16_t> cells(channels_);
  std::vector<double> members(side_);
  for (std::size_t position = 0; position < channels_; ++position) {
    cells[order[position]] = static_cast<std::uint16_t>(cell_of(position));
    ++members[cell_of(position)];
  }
  std::vector<float> scratch(channels_);
  for (std::uint32_t channel = 0; channel < channels_; ++channel) {
    const Row row = matrix.row(channel, scratch.data());
    double* sums = &means_[cells[channel] * side_];
    for (std::uint32_t entry = 0; entry < row.count; ++entry) {
      if (row.column(entry) != channel) sums[cells[row.column(entry)]] += row.values[entry];
    }
  }

  std::vector<double> sizes;
  for (std::size_t row = 0; row < side_; ++row) {
    for (std::size_t column = 0; column < side_; ++column) {
      double& mean = means_[row * side_ + column];
      const double pairs = members[row] * (members[column] - (row == column ? 1 : 0));
      mean = pairs > 0 ? mean / pairs : NAN;
      if (std::abs(mean) > 0) sizes.push_back(std::abs(mean));
    }
  }
  if (sizes.empty()) return;
  // A few strong pairs should not wash out the rest.
  const auto strong = sizes.begin() + static_cast<std::ptrdiff_t>(sizes.size() * 98 / 100);
  std::nth_element(sizes.begin(), strong, sizes.end());
  range_ = *strong;
}

double HeatMap::level(std::size_t row, std::size_t column) const {
  return std::clamp(means_[row * side_ + column] / range_, -1.0, 1.0);
}

Colour HeatMap::colour(double level) {
  if (std::isnan(level)) return kFaint;
  return blend(kWhite, level < 0 ? Colour{33, 102, 172} : Colour{178, 24, 43}, std::abs(level));
}

}  // namespace bitflock::cli
