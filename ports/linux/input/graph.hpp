#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bitflock/matrix.hpp"
#include "input/sink.hpp"

namespace bitflock::cli {

// Entries of a matrix, or lines of an edge list. Both triangles then still fit 32-bit offsets.
inline constexpr std::uint64_t kMaxEntries = 1'000'000'000;

// Allows for a writer that rounded the two triangles apart. NaN agrees with anything.
bool mirrors_agree(double first, double second);

// Refuses more nodes or entries than a graph may have.
void check_graph_size(std::uint64_t nodes, std::uint64_t entries);

// A symmetric matrix with its storage: dense or sparse, whichever is smaller.
class Graph {
 public:
  Graph() = default;
  Graph(Graph&&) = default;
  Graph& operator=(Graph&&) = default;

  const Operator& matrix() const { return offsets_.empty() ? static_cast<const Operator&>(dense_) : sparse_; }
  std::uint32_t nodes() const { return matrix().size(); }
  std::uint64_t edges() const { return edges_; }

  Names names;  // Empty if the nodes are just numbered.

 private:
  friend class GraphBuilder;

  std::vector<std::uint32_t> offsets_;
  std::vector<std::uint32_t> columns_;
  std::vector<float> values_;
  std::uint64_t edges_ = 0;
  SparseMatrix sparse_;
  DenseMatrix dense_;
};

// What a listed entry says of its mirror image.
enum class Mirror : std::uint8_t {
  implied,  // It stands for both. If both are listed, they must agree.
  listed,   // Both must be listed, unless they are 0.
};

class GraphBuilder {
 public:
  // With `repeats`, an entry may be listed again, unchanged.
  explicit GraphBuilder(Mirror mirror, bool repeats = false) : mirror_(mirror), repeats_(repeats) {}

  // `line` is for messages, and 0 where there are no lines.
  void add(std::uint32_t row, std::uint32_t column, double weight, std::uint64_t line);

  // Throws, naming the lines, if entries disagree.
  Graph build(std::uint32_t nodes, Names names);

 private:
  struct Entry {
    std::uint32_t row;
    std::uint32_t column;
  };
  // From this entry on, lines go up by `step` an entry.
  struct LineRun {
    std::uint64_t entry;
    std::uint64_t line;
    std::uint64_t step;

    std::uint64_t line_of(std::uint64_t later) const { return line + (later - entry) * step; }
  };

  float weight(std::size_t entry) const { return weights_.empty() ? 1.0F : weights_[entry]; }
  void scatter(Graph& graph, std::uint32_t nodes) const;
  void join_repeats(Graph& graph) const;
  static void choose_storage(Graph& graph);
  [[noreturn]] void refuse(const Graph& graph, std::uint32_t row, std::uint32_t column) const;

  Mirror mirror_;
  bool repeats_;
  std::vector<Entry> entries_;
  std::vector<float> weights_;  // Empty while all are 1.
  std::vector<LineRun> lines_;
  double largest_ = 0;
};

}  // namespace bitflock::cli
