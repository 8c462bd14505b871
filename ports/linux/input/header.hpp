#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "input/cells.hpp"
#include "input/sink.hpp"

namespace bitflock::cli {

// What one column holds.
struct ColumnSurvey {
  // Text only if values are rare in it, so that a channel with some bad cells is refused rather than left out.
  CellKind kind() const;
  std::size_t count(CellKind kind) const { return counts[static_cast<std::size_t>(kind)]; }
  std::string_view example(CellKind kind) const { return examples[static_cast<std::size_t>(kind)]; }

  std::array<std::size_t, 5> counts{};
  std::array<std::string_view, 5> examples{};
  bool binary = true;  // No value but 0, 1 and -1.
  bool whole = true;   // No fractions.
};

// Looks at the rows from `first` on, but for comments and rows too short.
ColumnSurvey survey_column(const std::vector<PreviewRow>& rows, std::size_t first, std::size_t column,
                           const CellReader& cells);

// Where a table begins, and what its columns are called.
struct Header {
  Names names;                     // Empty without a header.
  std::vector<std::string> cells;  // As written, to know the header if it comes again.
  std::uint64_t first_data_line = 0;
  std::size_t width = 0;    // Cells in a usual row.
  std::size_t columns = 0;  // Without the empty ones that a separator at the end of each row makes.
};

// `line` is the user's word on it. With `mid_stream`, the first row may be the tail of a line. Throws if the rows hold
// no table, or leave the header in doubt.
Header find_header(const std::vector<PreviewRow>& rows, const CellReader& cells, std::optional<std::uint64_t> line,
                   bool mid_stream, Notes& notes);

}  // namespace bitflock::cli
