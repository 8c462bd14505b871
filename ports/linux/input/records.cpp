#include "input/records.hpp"

#include <csv.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <map>

#include "support/error.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"

namespace bitflock::cli {
namespace {

class UnclosedQuote : public Error {
 public:
  using Error::Error;
};

// The length of the line that starts at `start` in the source's buffer, given that it is at least `known` bytes. It is
// all that remains if the line's end has not arrived.
std::size_t line_length(const Source& source, std::size_t start, std::size_t known, std::uint64_t number) {
  const std::string_view text = source.buffered().substr(start);
  const std::size_t length = known + std::strcspn(text.data() + known, "\r\n");
  if (length > kMaxLineBytes) throw Error("line {} is longer than the limit of {} MiB", number, kMaxLineBytes >> 20);
  if (length < text.size() && text[length] == '\0') {
    throw Error("line {} holds a zero byte, so this is not UTF-8 text; for packed samples give --format bits", number);
  }
  return length;
}

}  // namespace

bool has_comment_mark(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  if (text.empty()) return false;
  return text[0] == '#' || text[0] == '%' || starts_with(text, "//") || starts_with(text, "```");
}

// libcsv, for lines with quotes. It gathers a record's cells in `text`, each followed by a spare byte.
class Records::Unquoter {
 public:
  Unquoter() { csv_init(&parser_, CSV_EMPTY_IS_NULL); }
  Unquoter(const Unquoter&) = delete;
  Unquoter& operator=(const Unquoter&) = delete;
  ~Unquoter() { csv_free(&parser_); }

  void begin(char separator) {
    csv_set_delim(&parser_, static_cast<unsigned char>(separator));
    csv_set_blk_size(&parser_, 1 << 16);
    text.clear();
    ends.clear();
    complete_ = false;
  }

  // Returns whether the record is complete.
  bool feed(std::string_view line) {
    std::string copy(line);
    if (blanks_separate()) std::replace(copy.begin(), copy.end(), '\t', ' ');
    copy += '\n';
    if (csv_parse(&parser_, copy.data(), copy.size(), on_cell, on_record, this) != copy.size()) throw std::bad_alloc();
    return complete_;
  }

  void close_quote() { csv_fini(&parser_, on_cell, on_record, this); }

  std::string text;
  std::vector<std::uint32_t> ends;

 private:
  bool blanks_separate() { return csv_get_delim(&parser_) == ' '; }

  static void on_cell(void* bytes, std::size_t count, void* context) {
    auto& self = *static_cast<Unquoter*>(context);
    if ((bytes == nullptr && self.blanks_separate()) || self.ends.size() > kMaxCells) return;
    if (bytes != nullptr) self.text.append(static_cast<const char*>(bytes), count);
    self.text += '\0';
    self.ends.push_back(static_cast<std::uint32_t>(self.text.size()));
  }
  static void on_record(int /*terminator*/, void* context) { static_cast<Unquoter*>(context)->complete_ = true; }

  csv_parser parser_{};
  bool complete_ = false;
};

Records::Records(Source& source, char separator, std::uint64_t first_line)
    : source_(source), separator_(separator), lines_read_(first_line - 1), unquoter_(std::make_unique<Unquoter>()) {}

Records::~Records() = default;

bool Records::next_line() {
  if (after_carriage_return_ && source_.peek(1) == "\n") source_.consume(1);
  std::size_t length = line_length(source_, 0, 0, lines_read_ + 1);
  while (length == source_.buffered().size() && source_.fill()) {
    length = line_length(source_, 0, length, lines_read_ + 1);
  }
  const std::string_view text = source_.buffered();
  if (text.empty()) return false;
  line_ = text.substr(0, length);
  after_carriage_return_ = length < text.size() && text[length] == '\r';
  source_.consume(std::min(length + 1, text.size()));
  first_line_ = ++lines_read_;
  return true;
}

bool Records::next() {
  while (next_line()) {
    split();
    for (std::size_t cell = 0; cell < size_; ++cell) {
      if (!trimmed((*this)[cell]).empty()) return true;
    }
  }
  return false;
}

void Records::split() {
  if (line_.find('"') != std::string_view::npos) {
    split_quoted();
  } else if (separator_ == ' ') {
    split_blanks();
  } else {
    split_plain();
  }
  if (size_ > kMaxCells)
    throw Error("line {} has more cells than the limit of {}", first_line_, with_commas(kMaxCells));
}

// Splitting stops soon after kMaxCells, so the room is bounded too.
void Records::make_room(std::size_t cells) {
  bounds_.resize(std::max(bounds_.size(), std::min(cells, kMaxCells) + 2 * Source::kPadding));
  bounds_[0] = 0;
}

void Records::split_plain() {
  make_room(line_.size());
  base_ = line_.data();
  std::uint32_t* const bounds = bounds_.data();
  std::size_t cells = 0;
  const auto length = static_cast<std::uint32_t>(line_.size());
  for (std::uint32_t start = 0; start < length && cells <= kMaxCells; start += 64) {
    std::uint64_t marks = find_in_64_bytes(base_ + start, separator_);
    if (length - start < 64) marks &= (std::uint64_t{1} << (length - start)) - 1;
    for (; marks != 0; marks &= marks - 1)
      bounds[++cells] = start + static_cast<std::uint32_t>(__builtin_ctzll(marks)) + 1;
  }
  bounds[++cells] = length + 1;
  size_ = cells;
}

// A cell takes in all but one of the blanks that follow it.
void Records::split_blanks() {
  const std::string_view words = trimmed(line_);
  make_room(words.size());
  base_ = words.data();
  size_ = 0;
  std::uint64_t carry = 0;
  const auto length = static_cast<std::uint32_t>(words.size());
  for (std::uint32_t start = 0; start < length && size_ <= kMaxCells; start += 64) {
    const std::uint64_t blanks = find_in_64_bytes(base_ + start, ' ') | find_in_64_bytes(base_ + start, '\t');
    std::uint64_t marks = ~blanks & (blanks << 1 | carry);
    carry = blanks >> 63;
    if (length - start < 64) marks &= (std::uint64_t{1} << (length - start)) - 1;
    for (; marks != 0; marks &= marks - 1)
      bounds_[++size_] = start + static_cast<std::uint32_t>(__builtin_ctzll(marks));
  }
  bounds_[++size_] = length + 1;
}

void Records::split_quoted() {
  const std::uint64_t first = first_line_;
  const bool comment = has_comment_mark(line_);
  unquoter_->begin(separator_);
  for (std::size_t bytes = 0; !unquoter_->feed(line_);) {
    bytes += line_.size() + 1;
    if (comment) {
      unquoter_->close_quote();
      break;
    }
    if (bytes > kMaxLineBytes || !next_line()) throw UnclosedQuote("line {}: a quote is never closed", first);
  }
  first_line_ = first;
  unquoter_->text.append(sizeof(std::uint64_t), '\0');
  base_ = unquoter_->text.data();
  size_ = unquoter_->ends.size();
  make_room(size_);
  std::copy(unquoter_->ends.begin(), unquoter_->ends.end(), bounds_.begin() + 1);
}

Preview::Preview(Source& source, std::uint64_t skip, bool live) : first_line_(skip + 1) {
  using Clock = std::chrono::steady_clock;
  constexpr std::size_t kLines = 256;
  constexpr std::size_t kFewLines = 8;
  constexpr std::size_t kBytes = 1 << 18;

  if (source.peek(3) == "\xEF\xBB\xBF") source.consume(3);
  const std::string_view start = source.peek(5);
  if (skip == 0 && start.size() == 5 && starts_with(start, "sep=") && start[4] != '"') {
    declared_separator_ = start[4];
    skip = 1;
    first_line_ = 2;
  }
  for (Records skipped(source, ','); skip != 0 && skipped.next_line(); --skip) {
    // The last line's CRLF must go whole, since the next reader knows nothing of it.
    const bool carriage_return = skipped.line().data()[skipped.line().size()] == '\r';
    if (skip == 1 && carriage_return && source.peek(1) == "\n") source.consume(1);
  }

  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(1);
  std::size_t taken = 0;
  std::size_t lines = 0;
  std::size_t length = 0;
  while (lines < kLines && taken < (lines < kFewLines ? kMaxLineBytes : kBytes)) {
    length = line_length(source, taken, length, first_line_ + lines);
    const std::string_view rest = source.buffered().substr(taken + length);
    if (!rest.empty()) {
      const bool ends_crlf = length == 0 && rest[0] == '\n' && taken != 0 && source.buffered()[taken - 1] == '\r';
      lines += ends_crlf ? 0 : 1;
      taken += length + 1;
      length = 0;
    } else if (live && lines >= kFewLines && Clock::now() > deadline) {
      break;
    } else if (source.ready() && !source.fill()) {
      taken += length;
      break;
    }
  }
  text_ = source.buffered().substr(0, taken);
}

template <class Visit>
void Preview::for_each_record(char separator, std::size_t needed, Visit visit) const {
  Source source(Source::Memory{text_});
  Records records(source, separator, first_line_);
  std::size_t count = 0;
  try {
    while (records.next() && visit(records)) ++count;
  } catch (const UnclosedQuote&) {
    // It may close past the preview, or under another separator. If not, the real read says so.
    if (count < needed) throw;
  }
}

char Preview::likely_separator() const {
  if (declared_separator_ != 0) return declared_separator_;
  // How many lines a separator splits into one and the same number of cells.
  const auto even_lines = [this](char separator) {
    if (separator != ' ' && text_.find(separator) == std::string::npos) return std::size_t{0};
    std::map<std::size_t, std::size_t> lines_by_width;
    std::size_t most = 0;
    for_each_record(separator, 0, [&](const Records& records) {
      if (records.size() > 1 && !has_comment_mark(records[0])) most = std::max(most, ++lines_by_width[records.size()]);
      return true;
    });
    return most;
  };
  // Commas come late because they are also decimal marks, and blanks last because they are in names and dates.
  char best = ',';
  std::size_t best_lines = 0;
  for (const char separator : {'\t', ';', ',', '|', ' '}) {
    const std::size_t lines = even_lines(separator);
    if (4 * lines > (separator == ' ' ? 12 : 5) * best_lines) {
      best = separator;
      best_lines = lines;
    }
  }
  return best;
}

std::vector<PreviewRow> Preview::rows(char separator) const {
  std::vector<PreviewRow> rows;
  std::size_t cells = 0;
  for_each_record(separator, 4, [&](const Records& records) {
    PreviewRow& row = rows.emplace_back();
    row.line = records.line_number();
    row.cells.reserve(records.size());
    for (std::size_t i = 0; i < records.size(); ++i) row.cells.emplace_back(trimmed(records[i]));
    row.comment = has_comment_mark(row.cells[0]);
    cells += records.size();
    return cells <= 2 * kMaxCells;
  });
  return rows;
}

}  // namespace bitflock::cli
