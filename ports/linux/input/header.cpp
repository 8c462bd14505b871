#include "input/header.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "support/text.hpp"

namespace bitflock::cli {
namespace {

bool is_binary(double value) { return value == 0 || std::abs(value) == 1; }

// The width that accounts for most cells.
std::size_t usual_width(const std::vector<PreviewRow>& rows) {
  std::map<std::size_t, std::size_t> cells_by_width;
  std::size_t best = 0;
  for (const PreviewRow& row : rows) {
    if (row.comment) continue;
    const std::size_t width = row.cells.size();
    cells_by_width[width] += width;
    if (cells_by_width[width] > cells_by_width[best]) best = width;
  }
  return best;
}

std::ptrdiff_t filled(const PreviewRow& row) {
  return std::count_if(row.cells.begin(), row.cells.end(), [](const std::string& cell) { return !cell.empty(); });
}

// Tells the rows above the data from the data, by how they differ from the later half of the preview.
class HeaderFinder {
 public:
  HeaderFinder(const std::vector<PreviewRow>& rows, const CellReader& cells, Notes& notes)
      : rows_(rows), cells_(cells), notes_(notes), width_(usual_width(rows)) {
    std::vector<std::size_t> usual;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (!rows[i].comment && rows[i].cells.size() == width_) usual.push_back(i);
    }
    if (usual.empty()) throw Error("there are no samples: the input is empty");
    // In a short table, only rows with a value in them say what the data look like.
    std::size_t half = usual.size() / 2;
    while (half + 1 < usual.size() && values_in(rows[usual[half]]) == 0) ++half;
    const bool header_only = usual.size() == 1 && 2 * values_in(rows[usual[0]]) < width_;
    for (std::size_t column = 0; column < width_; ++column) {
      surveys_.push_back(survey_column(rows, usual[half], column, cells));
      const CellKind kind = surveys_.back().kind();
      if (kind != CellKind::text && kind != CellKind::missing && !header_only) telling_.push_back(column);
    }
  }

  Header find(std::optional<std::uint64_t> line, bool mid_stream) {
    if (mid_stream && !line && !is_heading(rows_[0])) top_ = 1;
    const std::optional<std::size_t> row = !line ? guess_row() : *line == kNoHeader ? std::nullopt : row_at(*line);
    Header header;
    header.width = width_;
    if (row) take_names(rows_[*row], header);
    header.columns = row ? header.names.size() : width_;
    while (header.columns > 1 && is_spare(header, header.columns - 1)) --header.columns;

    std::size_t data = row ? *row + 1 : top_;
    if (row) {
      note_skipped(top_, *row, "above the header");
      while (data < rows_.size() && is_units(rows_[data], header)) ++data;
      note_skipped(*row + 1, data, "of units or labels below the header");
    } else if (!line) {
      while (data < rows_.size() && is_title(rows_[data])) ++data;
      note_skipped(top_, data, "above the table");
      notes_.emplace_back("found no header, so the first row is data (see --header)");
    }
    header.first_data_line = data < rows_.size() ? rows_[data].line : rows_.back().line + 1;
    return header;
  }

 private:
  std::size_t values_in(const PreviewRow& row) const {
    return static_cast<std::size_t>(std::count_if(row.cells.begin(), row.cells.end(), [this](const std::string& cell) {
      const CellKind kind = cells_.kind(cell);
      return kind == CellKind::number || kind == CellKind::word;
    }));
  }

  // Cells of another kind than their column's.
  std::size_t misfits(const PreviewRow& row) const {
    return static_cast<std::size_t>(std::count_if(telling_.begin(), telling_.end(), [&](std::size_t column) {
      const CellKind kind = column < row.cells.size() ? cells_.kind(row.cells[column]) : CellKind::missing;
      return kind != CellKind::missing && kind != surveys_[column].kind();
    }));
  }

  bool is_data(const PreviewRow& row) const {
    return !row.comment && row.cells.size() == width_ && misfits(row) == 0 &&
           std::any_of(telling_.begin(), telling_.end(),
                       [&](std::size_t column) { return !row.cells[column].empty(); });
  }
  bool is_heading(const PreviewRow& row) const { return 2 * misfits(row) > telling_.size(); }
  bool is_title(const PreviewRow& row) const {
    if (row.comment) return true;
    return cells_.kind(row.cells[0]) == CellKind::text && filled(row) <= 2 && width_ > 2 && !is_data(row);
  }
  bool is_units(const PreviewRow& row, const Header& header) const {
    // Units such as "F" and "N" read as values.
    return !row.comment && row.cells.size() >= header.columns && is_heading(row) &&
           std::none_of(row.cells.begin(), row.cells.end(),
                        [this](const std::string& cell) { return cells_.kind(cell) == CellKind::number; });
  }

  bool is_spare(const Header& header, std::size_t column) const {
    if (column < header.names.size() && !header.names[column].empty()) return false;
    return std::all_of(rows_.begin(), rows_.end(), [&](const PreviewRow& row) {
      return row.comment || row.cells.size() != width_ || column >= width_ || row.cells[column].empty();
    });
  }

  // Whether the row gives each column of values a name of its own.
  bool names_all(const PreviewRow& row) const {
    std::set<std::string_view> names;
    for (const std::size_t column : telling_) {
      if (column >= row.cells.size()) return row.cells.size() + 1 == width_;
      if (column != 0 && row.cells[column].empty()) return false;
      if (!names.insert(row.cells[column]).second) return false;
    }
    return true;
  }

  // Whether a row of numbers names the columns: 1, 2, 3 and so on, or anything else that the columns never hold.
  bool has_numeric_names(const PreviewRow& row) const {
    if (row.cells.size() != width_ || !names_all(row)) return false;
    std::vector<double> numbers;
    std::size_t not_binary = 0;
    std::size_t whole_over_fractions = 0;
    for (const std::size_t column : telling_) {
      const double value = cells_.guess(row.cells[column]);
      if (!std::isfinite(value)) continue;
      numbers.push_back(value);
      not_binary += surveys_[column].binary && !is_binary(value) ? 1 : 0;
      whole_over_fractions += !surveys_[column].whole && value == std::floor(value) ? 1 : 0;
    }
    bool counting = numbers.size() >= 3 || (numbers.size() == 2 && not_binary != 0);
    for (std::size_t i = 1; counting && i < numbers.size(); ++i) counting = numbers[i] == numbers[i - 1] + 1;
    if (counting || (not_binary > 1 && 2 * not_binary >= numbers.size())) return true;
    const bool corner = cells_.kind(row.cells[0]) == CellKind::text && surveys_[0].kind() == CellKind::date;
    if (corner || numbers.size() < 3 || whole_over_fractions != numbers.size()) return corner;
    throw in_doubt(row);
  }

  static Error in_doubt(const PreviewRow& row) {
    return Error("line {0} may be the header or a faulty row of data; give --header {0} or --header none", row.line);
  }

  static bool is_bracketed(const PreviewRow& row) {
    return std::all_of(row.cells.begin(), row.cells.end(),
                       [](const std::string& cell) { return cell.empty() || cell[0] == '(' || cell[0] == '['; });
  }

  std::optional<std::size_t> row_at(std::uint64_t line) const {
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (rows_[i].line == line) return i;
    }
    throw Error("--header: line {} is empty or too far down; --skip passes over any number of lines", line);
  }

  std::optional<std::size_t> guess_row() const {
    if (telling_.empty()) return first_of_usual_width();
    std::size_t data = top_;
    while (data < rows_.size() && !is_data(rows_[data])) ++data;

    std::optional<std::size_t> header;
    std::optional<std::size_t> second_best;
    for (std::size_t i = top_; i < data; ++i) {
      const PreviewRow& row = rows_[i];
      if (row.comment || !is_heading(row) || (row.cells.size() == 1 && width_ > 2)) continue;
      const bool complete = row.cells.size() + 1 >= width_ && names_all(row);
      if (!complete && (!second_best || row.cells.size() > rows_[*second_best].cells.size())) second_best = i;
      if (!complete || (header && is_bracketed(row))) continue;
      const bool rival = header && rows_[*header].cells.size() == width_;
      if (rival && (values_in(row) != 0 || filled(row) < filled(rows_[*header]))) break;
      if (rival && rows_[*header].line + 1 == row.line && filled(row) == filled(rows_[*header])) {
        throw Error("lines {0} and {1} both look like the header; give --header {0} or --header {1}",
                    rows_[*header].line, row.line);
      }
      header = i;
    }
    if (header) return header;

    std::size_t first = top_;
    while (first < rows_.size() && is_title(rows_[first])) ++first;
    if (first < rows_.size() && has_numeric_names(rows_[first])) return first;
    if (second_best && !is_title(rows_[*second_best])) return second_best;
    if (first < data && rows_[first].cells.size() == width_ && names_all(rows_[first])) throw in_doubt(rows_[first]);
    // numpy.savetxt writes the header as a comment.
    if (data > top_ && rows_[data - 1].comment && uncommented(rows_[data - 1]).size() == width_) return data - 1;
    return std::nullopt;
  }

  std::size_t first_of_usual_width() const {
    std::size_t row = 0;
    while (rows_[row].comment || rows_[row].cells.size() != width_) ++row;
    return row;
  }

  Names uncommented(const PreviewRow& row) const {
    Names names = row.cells;
    if (!row.comment) return names;
    if (names[0].size() == 1 && names.size() > width_) names.erase(names.begin());
    if (names[0].size() > 2 && is_blank(names[0][1])) names[0] = trimmed(std::string_view(names[0]).substr(1));
    return names;
  }

  void take_names(const PreviewRow& row, Header& header) const {
    // A header of numbers may also be an honest row of readings.
    const bool readings = std::any_of(surveys_.begin(), surveys_.end(), [](auto& survey) { return !survey.binary; });
    if (!readings || values_in(row) != row.cells.size()) header.cells = row.cells;
    header.names = uncommented(row);
    // R leaves out the corner above its column of row names.
    const bool corner_missing = header.names.size() + 1 == width_ && !is_spare(header, width_ - 1);
    if (corner_missing && (surveys_[0].kind() == CellKind::text || !surveys_[0].binary) && has_row_names()) {
      header.names.emplace(header.names.begin());
    }
    for (const std::string& name : header.names) check_name(name, row.line);
  }

  bool has_row_names() const {
    if (surveys_[0].kind() == CellKind::text) return true;
    const std::size_t last = rows_.size() - 1;
    return last > 1 && cells_.guess(rows_[last].cells[0]) == cells_.guess(rows_[last - 1].cells[0]) + 1;
  }

  void note_skipped(std::size_t begin, std::size_t end, const char* where) {
    std::vector<std::uint64_t> lines;
    for (std::size_t i = begin; i < end; ++i) {
      if (!rows_[i].comment) lines.push_back(rows_[i].line);
    }
    if (lines.size() == 1) notes_.push_back(fmt::format("skipped line {} {}", lines[0], where));
    if (lines.size() > 1) notes_.push_back(fmt::format("skipped lines {} to {} {}", lines[0], lines.back(), where));
  }

  const std::vector<PreviewRow>& rows_;
  const CellReader& cells_;
  Notes& notes_;
  std::size_t width_;
  std::size_t top_ = 0;
  std::vector<ColumnSurvey> surveys_;
  std::vector<std::size_t> telling_;  // Columns of values or dates, in which a name stands out.
};

}  // namespace

CellKind ColumnSurvey::kind() const {
  const std::size_t values = count(CellKind::number) + count(CellKind::word);
  if (values != 0 && 9 * values >= count(CellKind::text) + count(CellKind::date)) {
    return count(CellKind::word) > count(CellKind::number) ? CellKind::word : CellKind::number;
  }
  if (count(CellKind::date) > count(CellKind::text)) return CellKind::date;
  return count(CellKind::text) != 0 ? CellKind::text : CellKind::missing;
}

ColumnSurvey survey_column(const std::vector<PreviewRow>& rows, std::size_t first, std::size_t column,
                           const CellReader& cells) {
  ColumnSurvey survey;
  for (std::size_t i = first; i < rows.size(); ++i) {
    if (rows[i].comment || column >= rows[i].cells.size()) continue;
    const std::string& cell = rows[i].cells[column];
    const auto [kind, value] = cells.glance(cell);
    if (survey.counts[static_cast<std::size_t>(kind)]++ == 0) survey.examples[static_cast<std::size_t>(kind)] = cell;
    if (kind != CellKind::number || std::isnan(value) || !survey.whole) continue;
    survey.binary = survey.binary && is_binary(value);
    survey.whole = value == std::floor(value);
  }
  return survey;
}

Header find_header(const std::vector<PreviewRow>& rows, const CellReader& cells, std::optional<std::uint64_t> line,
                   bool mid_stream, Notes& notes) {
  return HeaderFinder(rows, cells, notes).find(line, mid_stream);
}

}  // namespace bitflock::cli
