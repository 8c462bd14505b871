#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "input/cells.hpp"
#include "input/header.hpp"
#include "input/records.hpp"
#include "input/sink.hpp"

namespace bitflock::cli {

// A column, as far as the first rows show.
struct Column {
  std::string name;  // Its number, if the header gives none.
  bool named = false;
  CellKind kind = CellKind::missing;  // Of most of its cells.
  bool binary = true;                 // It has no value but 0, 1 and -1.
  bool whole = true;                  // It has no fractions.
  std::string example;                // A cell of that kind.

  bool has_values() const { return kind != CellKind::text && kind != CellKind::date; }
};

// A table of any layout: its columns, and its rows without titles, header and comments.
class Table {
 public:
  Table(Source& source, const InputOptions& options, Notes& notes);

  const InputOptions& options() const { return options_; }
  Notes& notes() { return notes_; }
  CellReader& cells() { return cells_; }
  const CellReader& cells() const { return cells_; }
  const std::vector<Column>& columns() const { return columns_; }
  Names names() const;
  const std::vector<PreviewRow>& first_rows() const { return rows_; }
  // A column's values in the first rows, without those missing.
  std::vector<double> first_values(std::uint32_t column) const;

  // Calls `take` with each row, which has a cell for every column. Adds the line to a BadRow, or skips the row if the
  // options say so.
  void for_each_row(const std::function<void(const Records&)>& take);
  // The row's values at `columns`.
  void read_values(const Records& row, const std::vector<std::uint32_t>& columns, double* values);
  double read_time(const Records& row, std::uint32_t column);

 private:
  void describe_columns();
  bool is_comment(const Records& row) const;
  bool repeats_header(const Records& row) const;
  void check_shape(const Records& row) const;

  Source& source_;
  const InputOptions& options_;
  Notes& notes_;
  Preview preview_;
  char separator_;
  CellReader cells_;
  std::vector<PreviewRow> rows_;
  Header header_;
  std::vector<Column> columns_;
};

}  // namespace bitflock::cli
