#include <algorithm>
#include <cmath>

#include "bitflock/config.hpp"
#include "input/cells.hpp"
#include "input/name_index.hpp"
#include "input/readers.hpp"
#include "support/number.hpp"
#include "support/text.hpp"

namespace bitflock::cli {
namespace {

// Tabs and spaces are alike, unless tabs stand between names with spaces in them.
char edge_separator(const Preview& preview) {
  const char likely = preview.likely_separator();
  if (likely != '\t') return likely;
  for (const PreviewRow& row : preview.rows('\t')) {
    if (!row.comment && row.cells.size() > 1 && row.cells[0].find(' ') != std::string::npos) return '\t';
  }
  return ' ';
}

bool has_numbered_nodes(const PreviewRow& row) {
  return parse_count(row.cells[0]) && (row.cells.size() == 1 || parse_count(row.cells[1]));
}

bool is_header(const PreviewRow& row) { return find_edge_columns(row.cells).has_value(); }

bool is_spreadsheet_error(std::string_view cell) {
  return starts_with(cell, "#") && is_one_of(cell, "#N/A #DIV/0! #REF! #VALUE! #NAME? #NUM! #NULL!");
}

// A third column holds the weights by any name, if it holds numbers.
void find_unnamed_weight(EdgeColumns& columns, const std::vector<PreviewRow>& rows, std::uint64_t heading,
                         const CellReader& cells) {
  if (columns.weight || columns.count != 3) return;
  const std::size_t third = 3 - columns.from - columns.to;
  const auto has_number = [&](const PreviewRow& row) {
    return row.line > heading && !row.comment && third < row.cells.size() &&
           cells.kind(row.cells[third]) == CellKind::number;
  };
  if (std::any_of(rows.begin(), rows.end(), has_number)) columns.weight = third;
}

// The last line of the title and header, or 0.
std::uint64_t find_heading(std::vector<PreviewRow> rows) {
  rows.erase(std::remove_if(rows.begin(), rows.end(), [](const PreviewRow& row) { return row.comment; }), rows.end());
  constexpr std::ptrdiff_t kMostLines = 5;
  const auto last = rows.begin() + std::min(kMostLines, static_cast<std::ptrdiff_t>(rows.size()));
  if (const auto header = std::find_if(rows.begin(), last, is_header); header != last) return header->line;
  const auto numbered = std::find_if(rows.begin(), last, has_numbered_nodes);
  const bool words_above_numbers = numbered != rows.begin() && rows.end() - numbered >= kMostLines &&
                                   std::all_of(numbered, rows.end(), has_numbered_nodes);
  return words_above_numbers ? std::prev(numbered)->line : 0;
}

class EdgeReader {
 public:
  EdgeReader(CellReader& cells, char separator, std::optional<EdgeColumns> columns)
      : separator_(separator), columns_(columns), cells_(cells) {}

  void read(const Records& row) {
    const auto cell = [&row](std::size_t index) { return index < row.size() ? trimmed(row[index]) : ""; };
    std::size_t size = row.size();
    while (cell(size - 1).empty()) --size;
    // networkx writes an edge's attributes, even if it has none.
    if (size == 3 && cell(2) == "{}") size = 2;
    if (size > (columns_ ? columns_->count : 3)) {
      throw BadRow("{}, but an edge is two nodes and perhaps a weight; see --separator and --skip",
                   counted(size, "cell"));
    }
    const EdgeColumns columns =
        size == 1
            ? EdgeColumns{0, 0, std::nullopt, 1}
            : columns_.value_or(EdgeColumns{0, 1, size == 3 ? std::optional<std::size_t>(2) : std::nullopt, size});
    const std::string_view from = cell(columns.from);
    const std::string_view to = cell(columns.to);
    if (from.empty() || to.empty()) throw BadRow("a node's name is empty");
    for (const std::string_view node : {from, to}) {
      if (is_spreadsheet_error(node)) throw BadRow("{} is a spreadsheet's error, not a node", in_quotes(node));
    }
    if (row.size() == 1 && separator_ != ' ' && from.find_first_of(" \t") != std::string_view::npos) {
      throw BadRow(
          "{} may be an edge with another separator than the rest; for a node on its own, end the line with one",
          in_quotes(from));
    }
    const std::optional<double> weight = columns.weight ? cells_.number(cell(*columns.weight)) : 1;
    if (!weight) {
      throw BadRow("the weight {} is not a number; for a title or header, see --skip",
                   in_quotes(cell(*columns.weight)));
    }

    if (rows_++ == 0 && size == 2) claim_ = {parse_count(from).value_or(0), parse_count(to).value_or(0)};
    const std::uint32_t first = nodes_.add(from, row.line_number());
    const std::uint32_t second = nodes_.add(to, row.line_number());
    if (nodes_.size() > kMaxNodes) check_graph_size(nodes_.size(), 0);
    if (rows_ > 1 && (first == 1 || second == 1)) claim_ = {};
    if (first != second) builder_.add(first, second, *weight, row.line_number());
    listed_ += first != second && static_cast<float>(*weight) != 0 ? 1 : 0;
    loops_ += first == second && size > 1 ? 1 : 0;
  }

  Graph finish(bool first_line_is_known, Notes& notes) {
    if (!first_line_is_known && claim_.second > 2 && claim_.second + 1 == rows_ && claim_.first + 2 >= nodes_.size()) {
      throw Error(
          "the first line seems to count the nodes and edges; give --skip 1, or --header none if it is an edge");
    }
    if (loops_ != 0) notes.push_back(fmt::format("ignored {}", counted(loops_, "self-loop")));
    nodes_.note_doubts(notes);
    const auto count = static_cast<std::uint32_t>(nodes_.size());
    Graph graph = builder_.build(count, nodes_.take());
    if (listed_ != graph.edges())
      notes.push_back(fmt::format("ignored {} of an edge", counted(listed_ - graph.edges(), "repeat")));
    return graph;
  }

 private:
  char separator_;
  std::optional<EdgeColumns> columns_;
  CellReader& cells_;
  NameIndex nodes_;
  GraphBuilder builder_{Mirror::implied, true};
  std::uint64_t rows_ = 0;
  std::uint64_t listed_ = 0;
  std::uint64_t loops_ = 0;
  // The first line's numbers, while the second is no other line's node.
  std::pair<std::uint64_t, std::uint64_t> claim_;
};

}  // namespace

std::optional<EdgeColumns> find_edge_columns(const Names& header) {
  const auto find = [&header](std::string_view words) -> std::optional<std::size_t> {
    for (std::size_t i = 0; i < header.size(); ++i) {
      if (is_one_of(ascii_lower(header[i]), words)) return i;
    }
    return std::nullopt;
  };
  const auto from = find("source from src node1 node_1 id1 id_1");
  const auto to = find("target to dst dest node2 node_2 id2 id_2");
  if (!from || !to) {
    const bool named_weight = header.size() == 3 && find("weight") == 2;
    return named_weight ? std::optional(EdgeColumns{0, 1, 2, 3}) : std::nullopt;
  }
  return EdgeColumns{*from, *to, find("weight w value"), header.size()};
}

Graph read_edges(Source& source, const InputOptions& options, Notes& notes) {
  const Preview preview(source, options.skip, false);
  const char separator = options.separator != 0 ? options.separator : edge_separator(preview);
  const std::vector<PreviewRow> rows = preview.rows(separator);
  const std::uint64_t heading = options.header ? *options.header : find_heading(rows);

  const auto header =
      std::find_if(rows.begin(), rows.end(), [&](const PreviewRow& row) { return row.line == heading; });
  CellReader cells(options, separator);
  cells.learn(rows);
  std::optional<EdgeColumns> columns = header != rows.end() ? find_edge_columns(header->cells) : std::nullopt;
  if (columns) find_unnamed_weight(*columns, rows, heading, cells);
  if (heading != 0) {
    const std::string weights = !columns          ? ""
                                : columns->weight ? ", with weights in " + in_quotes(header->cells[*columns->weight])
                                                  : ", with no weights";
    notes.push_back(fmt::format("took line {} for the header{} (see --header)", heading, weights));
  }
  EdgeReader reader(cells, separator, columns);
  Records records(source, separator, preview.first_line());
  BadRows bad_rows(options.skip_bad_rows, notes);
  std::uint64_t comments = 0;
  while (records.next()) {
    if (records.line_number() <= heading) continue;
    if (has_comment_mark(records.line()) && !is_spreadsheet_error(trimmed(records[0]))) {
      ++comments;
      continue;
    }
    try {
      reader.read(records);
    } catch (const BadRow& bad) {
      bad_rows.add(records.line_number(), bad);
    }
  }
  if (comments != 0) notes.push_back(fmt::format("skipped {}", counted(comments, "comment line")));
  return reader.finish(options.header.has_value(), notes);
}

}  // namespace bitflock::cli
