#include "input/cells.hpp"

#include <algorithm>
#include <cmath>

#include "input/sink.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"

namespace bitflock::cli {
namespace {

// A number as people type it: with a typographic minus, or with its thousands set apart in whole groups of three.
std::optional<double> typed_number(std::string_view cell, char decimal_mark) {
  if (const auto plain = parse_number(cell, decimal_mark)) return plain;
  if (cell.size() > 64) return std::nullopt;
  std::string text(cell);
  replace_all(text, "\u2212", "-");
  for (const char* space : {"\u00A0", "\u202F", "\u2009"}) replace_all(text, space, " ");

  const std::size_t first = text.find_first_not_of("+-");
  const std::size_t end = std::min(text.find(decimal_mark), text.size());
  const std::size_t gap = text.find_first_of(decimal_mark == '.' ? ", '" : ". '");
  if (gap < end) {
    if (gap == first || gap - first > 3 || text[first] == '0' || (end - gap) % 4 != 0) return std::nullopt;
    const char between = text[gap];
    for (std::size_t at = end; at > gap; at -= 4) {
      if (text[at - 4] != between || !std::all_of(&text[at - 3], &text[at], is_digit)) return std::nullopt;
      text.erase(at - 4, 1);
    }
  }
  return parse_number(text, decimal_mark);
}

// A number under each decimal mark.
struct Readings {
  explicit Readings(std::string_view cell) : point(typed_number(cell, '.')), comma(typed_number(cell, ',')) {}

  char only_mark() const { return point.has_value() == comma.has_value() ? '\0' : point ? '.' : ','; }
  bool differ() const { return point && comma && *point != *comma && !std::isnan(*point); }

  std::optional<double> point;
  std::optional<double> comma;
};

BadRow ambiguous_number(std::string_view cell) {
  return BadRow("{} may have a decimal mark or a thousands separator; give --decimal point or --decimal comma",
                in_quotes(cell));
}

// Eight bytes can be read from the start of a cell.
std::uint64_t bytes_of(std::string_view short_cell) {
  return load_word(short_cell.data()) & ((std::uint64_t{1} << 8 * short_cell.size()) - 1);
}

}  // namespace

CellReader::CellReader(const InputOptions& options, char separator)
    : separator_(separator), decimal_mark_(options.decimal_mark) {
  add_codes({"true", "t", "yes", "y", "on", "high"}, 1);
  add_codes({"false", "f", "no", "n", "off", "low"}, 0);
  add_codes({"", "na", "n/a", "#n/a", "<na>", "null", "?"}, NAN);
  if (options.layout == Layout::changes) add_codes({"x"}, NAN);  // A logic analyser's gap in the capture.
  add_codes(options.on, 1);
  add_codes(options.off, 0);
  only_codes_ = !numeric_codes_.empty();
  add_codes(options.missing, NAN);
}

void CellReader::add_codes(const std::vector<std::string>& codes, double value) {
  for (const std::string& code : codes) {
    const std::optional<double> numeric = parse_number(trimmed(code));
    if (numeric && !std::isnan(*numeric)) {
      numeric_codes_[*numeric] = value;
    } else {
      words_[ascii_lower(trimmed(code))] = value;
    }
  }
}

void CellReader::learn(const std::vector<PreviewRow>& rows) {
  if (decimal_mark_ != 0) return;
  std::size_t points = 0;
  std::size_t commas = 0;
  std::optional<BadRow> doubt;
  constexpr std::size_t kEnough = 1000;
  for (const PreviewRow& row : rows) {
    if (points + commas > kEnough) break;
    for (const std::string& cell : row.cells) {
      if (row.comment || cell.size() < 2 || cell.find_first_of(".,") == std::string::npos) continue;
      const Readings readings(cell);
      points += readings.only_mark() == '.' ? 1 : 0;
      commas += readings.only_mark() == ',' ? 1 : 0;
      // Those who separate with semicolons may write a thousand as 1.000.
      if (!doubt && separator_ == ';' && readings.differ()) {
        doubt = BadRow("line {}: {}", row.line, ambiguous_number(cell).what());
      }
    }
  }
  if (points + commas != 0) decimal_mark_ = commas > points ? ',' : '.';
  if (decimal_mark_ == 0 && doubt) throw BadRow(*doubt);
}

std::optional<double> CellReader::word(std::string_view cell) const {
  const auto found = words_.find(ascii_lower(cell));
  if (found == words_.end()) return std::nullopt;
  return found->second;
}

std::optional<double> CellReader::any_number(std::string_view cell) const {
  if (const auto usual = typed_number(cell, usual_mark())) return usual;
  return typed_number(cell, usual_mark() == ',' ? '.' : ',');
}

CellReader::Glance CellReader::glance(std::string_view cell) const {
  if (const auto numeric = cell.size() == 1 && is_digit(cell[0]) ? cell[0] - '0' : any_number(cell)) {
    if (std::isnan(*numeric)) return {CellKind::missing, NAN};
    const auto code = numeric_codes_.find(*numeric);
    return {CellKind::number, code == numeric_codes_.end() ? *numeric : code->second};
  }
  if (const auto code = word(cell)) return {std::isnan(*code) ? CellKind::missing : CellKind::word, *code};
  if (!looks_like_date(cell)) return {CellKind::text, NAN};
  return {CellKind::date, clock_seconds(cell).value_or(NAN)};
}

std::optional<double> CellReader::unusual_number(std::string_view cell) {
  if (decimal_mark_ != 0) return typed_number(cell, decimal_mark_);
  const Readings readings(cell);
  if (readings.differ()) throw ambiguous_number(cell);
  decimal_mark_ = readings.only_mark();
  return readings.point ? readings.point : readings.comma;
}

double CellReader::value(std::string_view cell) {
  cell = trimmed(cell);
  const std::optional<double> numeric = number(cell);
  if (!numeric) {
    if (const auto code = word(cell)) return *code;
    if (any_number(cell)) throw BadRow("{} has another decimal mark than the rest; see --decimal", in_quotes(cell));
    throw BadRow("{} is not a number or a known code; give it a meaning with --on, --off or --missing",
                 in_quotes(cell));
  }
  return meaning(*numeric);
}

double CellReader::coded_meaning(double number) const {
  if (std::isnan(number)) return NAN;
  if (const auto code = numeric_codes_.find(number); code != numeric_codes_.end()) return code->second;
  if (only_codes_) throw BadRow("{} is not among the codes of --on, --off and --missing", number);
  if (std::abs(number) > kMaxValue) {
    throw BadRow("{} is infinite or larger than {:g}; if it stands for no reading, give it to --missing", number,
                 kMaxValue);
  }
  return number;
}

void CellReader::values(const Records& record, const std::vector<std::uint32_t>& columns, double* out,
                        std::uint32_t& failed) {
  for (std::size_t first = 0; first < columns.size(); first += ReadingBatch::kSize, out += ReadingBatch::kSize) {
    const std::uint32_t* const batch = &columns[first];
    const std::size_t count = std::min(ReadingBatch::kSize, columns.size() - first);
    std::uint64_t left = 0;  // A bit for each cell that has no value yet.
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view cell = record[batch[i]];
      if (cell.size() <= kShortCell) {
        const Remembered& slot = slot_for(bytes_of(cell));
        out[i] = slot.value;
        if (slot.bytes == bytes_of(cell)) continue;
      }
      readings_.set(i, cell);
      left |= std::uint64_t{1} << i;
    }
    // Readings are too many to remember. Anything else goes the long way, and then is.
    if (left != 0 && numeric_codes_.empty()) left = readings_.read(left, usual_mark(), out);
    for (; left != 0; left &= left - 1) {
      const std::uint32_t i = lowest_mark(left);
      failed = batch[i];
      const std::string_view cell = record[failed];
      out[i] = value(cell);
      if (cell.size() <= kShortCell) slot_for(bytes_of(cell)) = {bytes_of(cell), out[i]};
    }
  }
}

}  // namespace bitflock::cli
