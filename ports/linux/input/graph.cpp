#include "input/graph.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "bitflock/config.hpp"
#include "support/text.hpp"

namespace bitflock::cli {

bool mirrors_agree(double first, double second) {
  return !(std::abs(first - second) > 1e-6 * std::max(std::abs(first), std::abs(second)));
}

void check_graph_size(std::uint64_t nodes, std::uint64_t entries) {
  if (nodes > kMaxNodes) throw Error("{} nodes are past the limit of {}", with_commas(nodes), with_commas(kMaxNodes));
  if (entries > kMaxEntries) {
    throw Error("{} entries are past the limit of {}", with_commas(entries), with_commas(kMaxEntries));
  }
}

void GraphBuilder::add(std::uint32_t row, std::uint32_t column, double weight, std::uint64_t line) {
  if (!(std::abs(weight) <= kLargestEntry))
    throw BadRow("the weight {} is not finite, or past {:g}", weight, kLargestEntry);
  const std::size_t index = entries_.size();
  if (index == kMaxEntries) check_graph_size(0, index + 1);
  if (lines_.empty() || lines_.back().line_of(index) != line) {
    if (!lines_.empty() && lines_.back().entry + 1 == index) {
      lines_.back().step = line - lines_.back().line;
    } else {
      lines_.push_back({index, line, 0});
    }
  }
  entries_.push_back({row, column});
  largest_ = std::max(largest_, std::abs(weight));
  if (weight != 1 || !weights_.empty()) {
    weights_.resize(index, 1);
    weights_.push_back(static_cast<float>(weight));
  }
}

Graph GraphBuilder::build(std::uint32_t nodes, Names names) {
  if (nodes == 0) throw Error("there are no nodes: the input is empty");
  if (largest_ != 0 && largest_ < 1 / kLargestEntry)
    throw Error("every weight is below {:g}; scale them up", 1 / kLargestEntry);
  Graph graph;
  graph.names = std::move(names);
  scatter(graph, nodes);
  join_repeats(graph);
  entries_ = std::vector<Entry>();
  weights_ = std::vector<float>();
  choose_storage(graph);
  return graph;
}

// Lists each entry in its row and in its mirror's. For now a column is doubled, plus 1 for a mirror image.
void GraphBuilder::scatter(Graph& graph, std::uint32_t nodes) const {
  std::vector<std::uint32_t>& offsets = graph.offsets_;
  offsets.assign(std::size_t{nodes} + 1, 0);
  for (const Entry& entry : entries_) {
    ++offsets[entry.row + 1];
    if (entry.row != entry.column) ++offsets[entry.column + 1];
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  graph.columns_.resize(offsets.back());
  graph.values_.resize(weights_.empty() ? 0 : offsets.back());

  std::vector<std::uint32_t> next(offsets);
  const auto place = [&](std::uint32_t row, std::uint32_t tagged_column, std::size_t entry) {
    const std::uint32_t slot = next[row]++;
    graph.columns_[slot] = tagged_column;
    if (!weights_.empty()) graph.values_[slot] = weights_[entry];
  };
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const auto [row, column] = entries_[i];
    place(row, 2 * column, i);
    if (row != column) place(column, 2 * row + 1, i);
  }
}

// Sorts each row, and makes one entry of all those for the same pair.
void GraphBuilder::join_repeats(Graph& graph) const {
  const bool weighted = !graph.values_.empty();
  std::vector<std::pair<std::uint32_t, float>> sorted;
  std::uint32_t kept = 0;
  for (std::uint32_t row = 0, begin = 0; row + 1 < graph.offsets_.size(); ++row) {
    const std::uint32_t end = graph.offsets_[row + 1];
    std::uint32_t* const columns = graph.columns_.data();
    if (weighted) {
      sorted.clear();
      for (std::uint32_t i = begin; i < end; ++i) sorted.emplace_back(columns[i], graph.values_[i]);
      std::sort(sorted.begin(), sorted.end(), [](auto a, auto b) { return a.first < b.first; });
      for (std::uint32_t i = begin; i < end; ++i) std::tie(columns[i], graph.values_[i]) = sorted[i - begin];
    } else {
      std::sort(columns + begin, columns + end);
    }

    while (begin < end) {
      const std::uint32_t column = columns[begin] / 2;
      unsigned sides = 0;
      float low = INFINITY;
      float high = -INFINITY;
      for (; begin < end && columns[begin] / 2 == column; ++begin) {
        if (!repeats_ && (sides >> (columns[begin] % 2) & 1) != 0) refuse(graph, row, column);
        sides |= 1U << (columns[begin] % 2);
        low = std::min(low, weighted ? graph.values_[begin] : 1);
        high = std::max(high, weighted ? graph.values_[begin] : 1);
      }
      const bool one_sided = mirror_ == Mirror::listed && row != column && sides != 3;
      if (!mirrors_agree(low, high) || (one_sided && low != 0)) refuse(graph, row, column);
      if (low == 0) continue;
      if (weighted) graph.values_[kept] = low;
      columns[kept++] = column;
      graph.edges_ += column < row ? 1 : 0;
    }
    graph.offsets_[row + 1] = kept;
  }
  graph.columns_.resize(kept);
  graph.values_.resize(weighted ? kept : 0);
}

void GraphBuilder::choose_storage(Graph& graph) {
  const auto nodes = static_cast<std::uint32_t>(graph.offsets_.size() - 1);
  const float* values = graph.values_.empty() ? nullptr : graph.values_.data();
  graph.sparse_ = SparseMatrix(graph.offsets_.data(), graph.columns_.data(), values, nodes);
  if (2 * graph.columns_.size() < std::uint64_t{nodes} * nodes) return;

  std::vector<float> square(std::size_t{nodes} * nodes);
  for (std::size_t row = 0; row < nodes; ++row) {
    for (std::uint32_t i = graph.offsets_[row]; i < graph.offsets_[row + 1]; ++i) {
      square[row * nodes + graph.columns_[i]] = values != nullptr ? values[i] : 1;
    }
  }
  graph.values_ = std::move(square);
  graph.offsets_ = std::vector<std::uint32_t>();
  graph.columns_ = std::vector<std::uint32_t>();
  graph.dense_ = DenseMatrix(graph.values_.data(), nodes);
}

void GraphBuilder::refuse(const Graph& graph, std::uint32_t row, std::uint32_t column) const {
  const auto name = [&](std::uint32_t node) {
    return graph.names.empty() ? std::to_string(node + 1) : in_quotes(graph.names[node]);
  };
  const auto describe = [&](std::size_t index) {
    const auto after = std::partition_point(lines_.begin(), lines_.end(), [=](auto run) { return run.entry <= index; });
    const std::uint64_t line = std::prev(after)->line_of(index);
    return fmt::format("({}, {}) is {}{}", name(entries_[index].row), name(entries_[index].column), weight(index),
                       line != 0 ? fmt::format(" on line {}", line) : "");
  };
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    if (std::minmax(entries_[i].row, entries_[i].column) == std::minmax(row, column)) found.push_back(i);
  }
  // Some programs add up an entry that is listed twice, and others keep the last.
  for (std::size_t later = 1; !repeats_ && later < std::min<std::size_t>(found.size(), 3); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      if (entries_[found[earlier]].row != entries_[found[later]].row) continue;
      throw Error("an entry is listed twice: {}, and {}", describe(found[earlier]), describe(found[later]));
    }
  }
  auto [low, high] =
      std::minmax_element(found.begin(), found.end(), [&](auto a, auto b) { return weight(a) < weight(b); });
  if (mirrors_agree(weight(*low), weight(*high))) {
    throw Error("the matrix is not symmetric: {}, but its mirror image is 0; --undirected fills that in",
                describe(*low));
  }
  throw Error("{}: {}, but {}", mirror_ == Mirror::listed ? "the matrix is not symmetric" : "conflicting weights",
              describe(std::min(*low, *high)), describe(std::max(*low, *high)));
}

}  // namespace bitflock::cli
