// Tables that hold a symmetric matrix.

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "input/columns.hpp"
#include "input/readers.hpp"
#include "support/text.hpp"

namespace bitflock::cli {
namespace {

// Whether most of the first rows are named after a column, each after another one.
bool has_rows_named_as_columns(const Table& table) {
  const std::vector<Column>& columns = table.columns();
  const auto is_text = [](const Column& column) { return column.kind == CellKind::text; };
  const auto labels = static_cast<std::size_t>(std::find_if(columns.begin(), columns.end(), is_text) - columns.begin());
  if (labels == columns.size()) return false;
  std::set<std::string> names;
  for (const PreviewRow& row : table.first_rows()) names.insert(folded(row.cells[labels]));
  std::size_t shared = 0;
  for (const Column& column : columns) shared += column.named ? names.erase(folded(column.name)) : 0;
  return 2 * shared > table.first_rows().size();
}

// Whether the first rows are symmetric from column `first` on, and too many and varied for that to be chance.
bool is_symmetric(const Table& table, std::size_t first) {
  const std::vector<PreviewRow>& rows = table.first_rows();
  const std::size_t size = table.columns().size() - first;
  if (rows.size() > size || rows.size() < std::min<std::size_t>(size, 7)) return false;
  const auto at = [&](std::size_t i, std::size_t j) { return table.cells().guess(rows[i].cells[first + j]); };
  std::set<double> values;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double below = at(i, j);
      const double above = at(j, i);
      if (std::isnan(below) != std::isnan(above) || !mirrors_agree(below, above)) return false;
      if (!std::isnan(below) && values.size() < 2) values.insert(below);
    }
  }
  return values.size() == 2 || first != 0;
}

// Row numbers beside numbered channels look the same, but are not symmetric.
bool is_numbered_matrix(const Table& table) {
  const std::vector<PreviewRow>& rows = table.first_rows();
  const std::vector<Column>& columns = table.columns();
  if (rows.size() >= columns.size()) return false;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!columns[i + 1].named || columns[i + 1].name != rows[i].cells[0]) return false;
  }
  return is_symmetric(table, 1);
}

}  // namespace

const char* sign_of_matrix(const Table& table) {
  const std::size_t rows = table.first_rows().size();
  if (rows < 3 || rows > table.columns().size()) return nullptr;
  if (has_rows_named_as_columns(table) || is_numbered_matrix(table)) return "its rows and columns have the same names";
  return rows >= 5 && is_symmetric(table, 0) ? "it is symmetric" : nullptr;
}

Graph read_matrix_table(Table& table) {
  const std::optional<std::uint32_t> name_column = find_name_column(table, is_numbered_matrix(table));
  const std::size_t notes_before = table.notes().size();
  const std::vector<std::uint32_t> columns = choose_value_columns(table, name_column);
  const std::string left_out = table.notes().size() != notes_before ? "; " + table.notes().back() : "";
  const auto nodes = static_cast<std::uint32_t>(columns.size());
  const bool undirected = table.options().undirected;
  GraphBuilder builder(undirected ? Mirror::implied : Mirror::listed);
  Names names(nodes);
  std::vector<std::uint64_t> places(nodes);
  std::uint32_t rows = 0;
  // A row goes with the first column of its name that has no row yet, or with the next if there are no names.
  const bool by_name = name_column && nodes != 0 && table.columns()[columns[0]].named;
  std::multimap<std::string, std::uint32_t> waiting;
  for (std::uint32_t node = 0; node < nodes; ++node) {
    waiting.emplace(by_name ? folded(table.columns()[columns[node]].name) : "", node);
  }
  std::vector<double> values(nodes);
  const auto not_square = [&] {
    return Error("the matrix is not square: it has {}{} (see --layout)", counted(nodes, "column"), left_out);
  };
  table.for_each_row([&](const Records& row) {
    if (rows == nodes) throw not_square();
    const std::string name = name_column ? row_name(row, name_column, rows + 1) : table.columns()[columns[rows]].name;
    const auto [match, end] = waiting.equal_range(by_name ? folded(name) : "");
    if (match == end) {
      throw Error("line {}: row {} has no column of its own by that name{} (see --layout)", row.line_number(),
                  in_quotes(name), left_out);
    }
    const std::uint32_t node = match->second;
    table.read_values(row, columns, values.data());
    for (std::uint32_t other = 0; other < nodes; ++other) {
      if (std::isnan(values[other]) && other != node && !undirected) {
        throw BadRow("column {} is missing; --undirected reads a matrix with one triangle",
                     in_quotes(table.columns()[columns[other]].name));
      }
      if (std::abs(values[other]) > 0) builder.add(node, other, values[other], row.line_number());
    }
    names[node] = name;
    places[node] = ++rows;
    waiting.erase(match);
  });
  if (rows != nodes) throw not_square();
  make_unique(names, places, "row");
  return builder.build(nodes, std::move(names));
}

}  // namespace bitflock::cli
