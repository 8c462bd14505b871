#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bitflock/moments.hpp"
#include "input/dates.hpp"
#include "input/options.hpp"
#include "input/preview.hpp"
#include "input/reading_batch.hpp"
#include "input/records.hpp"
#include "support/number.hpp"

namespace bitflock::cli {

enum class CellKind : std::uint8_t { missing, number, word, date, text };

// Turns a table's cells into values: on is 1, off is 0, and missing is NaN.
class CellReader {
 public:
  CellReader(const InputOptions& options, char separator);

  // Works out the decimal mark, unless the options give it.
  void learn(const std::vector<PreviewRow>& rows);

  // For looking ahead: what a cell is, and its value or time, or else NaN. Never throws.
  struct Glance {
    CellKind kind;
    double value;
  };
  Glance glance(std::string_view cell) const;
  CellKind kind(std::string_view cell) const { return glance(cell).kind; }
  double guess(std::string_view cell) const { return glance(cell).value; }

  // The number as written, whatever the codes. Throws BadRow if it could be two numbers.
  std::optional<double> number(std::string_view cell) {
    if (const auto plain = parse_number(trimmed(cell), usual_mark())) return *plain;
    return unusual_number(trimmed(cell));
  }
  // What a number stands for under the codes. Throws BadRow for one that no channel may hold.
  double meaning(double number) const {
    return numeric_codes_.empty() && std::abs(number) <= kMaxValue ? number : coded_meaning(number);
  }
  // A cell of a channel. Throws BadRow for what is not a value.
  double value(std::string_view cell);
  // value() of the cells at `columns`. On BadRow, `failed` is the column.
  void values(const Records& record, const std::vector<std::uint32_t>& columns, double* out, std::uint32_t& failed);
  // A number, or else clock_seconds().
  std::optional<double> time(std::string_view cell) {
    const std::optional<double> numeric = number(cell);
    if (!numeric) return clock_seconds(trimmed(cell));
    return std::isfinite(*numeric) ? numeric : std::nullopt;
  }

 private:
  // What value() gave for a short cell. Most tables have only a handful of different cells.
  struct Remembered {
    std::uint64_t bytes = ~std::uint64_t{0};
    double value = 0;
  };

  static constexpr std::size_t kShortCell = 7;

  char usual_mark() const { return decimal_mark_ == ',' ? ',' : '.'; }
  Remembered& slot_for(std::uint64_t bytes) { return remembered_[bytes * 0x9E3779B97F4A7C15 >> 56]; }
  std::optional<double> unusual_number(std::string_view cell);
  void add_codes(const std::vector<std::string>& codes, double value);
  double coded_meaning(double number) const;
  std::optional<double> word(std::string_view cell) const;
  std::optional<double> any_number(std::string_view cell) const;

  std::map<std::string, double, std::less<>> words_;
  std::map<double, double> numeric_codes_;
  bool only_codes_ = false;  // On or off has a numeric code, so other numbers are mistakes.
  char separator_;
  char decimal_mark_;  // 0 while unknown.
  std::array<Remembered, 256> remembered_{};
  ReadingBatch readings_;
};

}  // namespace bitflock::cli
