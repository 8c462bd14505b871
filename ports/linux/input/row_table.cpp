// Tables with a row for each channel or node.

#include <algorithm>
#include <cmath>

#include "input/columns.hpp"
#include "input/readers.hpp"
#include "input/spool.hpp"
#include "support/text.hpp"

namespace bitflock::cli {
namespace {

std::optional<std::uint32_t> find_name_column(const Table& table) {
  const InputOptions& options = table.options();
  if (!options.name_column.empty()) return find_column(table, options.name_column, "--name-column");
  const std::vector<Column>& columns = table.columns();
  const std::vector<bool> chosen = chosen_by_options(table.names(), options);
  for (std::uint32_t index = 0; index < columns.size(); ++index) {
    if (columns[index].kind == CellKind::text && (chosen[index] || options.ignore.empty())) return index;
  }
  const bool named_first = is_channel_heading(columns[0].name) || is_one_of(ascii_lower(columns[0].name), "id name");
  if (chosen[0] && (named_first || is_time_or_index(table, 0) || is_labelled_matrix(table))) return 0;
  return std::nullopt;
}

std::string name_of(const Records& row, std::optional<std::uint32_t> column, std::size_t number) {
  const std::string_view name = column ? trimmed(row[*column]) : "";
  check_name(name, row.line_number());
  return name.empty() ? std::to_string(number) : std::string(name);
}

// Whether the values go up by one and the same step.
bool counts_up(const std::vector<double>& values) {
  const double step = values.size() < 8 ? 0 : values[1] - values[0];
  const auto uneven = [step](double a, double b) { return !(std::abs(b - a - step) <= 1e-3 * step); };
  return step > 0 && std::adjacent_find(values.begin(), values.end(), uneven) == values.end();
}

}  // namespace

void read_channel_rows(Table& table, SampleSink& sink) {
  const std::optional<std::uint32_t> name_column = find_name_column(table);
  const std::vector<std::uint32_t> samples = choose_value_columns(table, name_column);
  Names names;
  std::vector<std::uint64_t> places;
  std::vector<double> values(samples.size());
  Spool spool;
  std::size_t number = 0;
  table.for_each_row([&](const Records& row) {
    std::string name = name_of(row, name_column, ++number);
    const bool time = is_time_name(name);
    if (!time) table.read_values(row, samples, values.data());
    if (time || counts_up(values)) {
      table.notes().push_back(fmt::format("left out row {}: a time or index", in_quotes(name)));
      return;
    }
    check_channel_count(names.size() + 1);
    names.push_back(std::move(name));
    places.push_back(number);
    spool.append(values.data(), values.size() * sizeof(double));
  });
  if (names.empty() || samples.empty()) throw Error("there are no samples: the table has no values");

  make_unique(names, places, "row");
  sink.start(std::move(names));
  spool.for_each_column(places.size(), samples.size(), sizeof(double),
                        [&sink](const char* sample) { sink.push_values(reinterpret_cast<const double*>(sample)); });
}

bool is_labelled_matrix(const Table& table) {
  const std::vector<PreviewRow>& rows = table.first_rows();
  const std::vector<Column>& columns = table.columns();
  if (rows.size() < 3 || rows.size() >= columns.size()) return false;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!columns[i + 1].named || columns[i + 1].name != rows[i].cells[0]) return false;
  }
  if (columns[0].kind == CellKind::text) return true;
  // Row numbers beside numbered channels look the same, but are not symmetric.
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (rows[i].cells[j + 1] != rows[j].cells[i + 1]) return false;
    }
  }
  return rows.size() >= 7 || rows.size() + 1 == columns.size();
}

Graph read_matrix_table(Table& table) {
  const std::optional<std::uint32_t> name_column = find_name_column(table);
  const std::vector<std::uint32_t> columns = choose_value_columns(table, name_column);
  const auto nodes = static_cast<std::uint32_t>(columns.size());
  const bool undirected = table.options().undirected;
  GraphBuilder builder(undirected ? Mirror::implied : Mirror::listed);
  Names names;
  std::vector<std::uint64_t> places;
  std::vector<double> values(nodes);
  const auto not_square = [&] { return Error("the matrix is not square: it has {}", counted(nodes, "column")); };
  table.for_each_row([&](const Records& row) {
    const auto node = static_cast<std::uint32_t>(names.size());
    if (node == nodes) throw not_square();
    const Column& column = table.columns()[columns[node]];
    const std::string name = name_column ? name_of(row, name_column, node + 1) : column.name;
    if (column.named && name != column.name) {
      throw Error("line {}: row {} faces column {}; a matrix needs both in one order", row.line_number(),
                  in_quotes(name), in_quotes(column.name));
    }
    table.read_values(row, columns, values.data());
    for (std::uint32_t other = 0; other < nodes; ++other) {
      if (std::isnan(values[other]) && other != node && !undirected) {
        throw BadRow("column {} is missing; --undirected reads a matrix with one triangle",
                     in_quotes(table.columns()[columns[other]].name));
      }
      if (std::abs(values[other]) > 0) builder.add(node, other, values[other], row.line_number());
    }
    names.push_back(name);
    places.push_back(node + 1);
  });
  if (names.size() != nodes) throw not_square();
  make_unique(names, places, "row");
  return builder.build(nodes, std::move(names));
}

}  // namespace bitflock::cli
