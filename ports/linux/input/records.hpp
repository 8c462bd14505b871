#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "input/source.hpp"

namespace bitflock::cli {

inline constexpr std::size_t kMaxLineBytes = 16 << 20;
inline constexpr std::size_t kMaxCells = 1 << 20;

inline bool is_blank(char c) { return c == ' ' || c == '\t'; }

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// Whether a line, or its first cell, begins as a comment does.
bool has_comment_mark(std::string_view text);

// Splits text into lines, and lines into cells. Lines end in LF, CRLF or CR.
class Records {
 public:
  // `first_line` is the number of the source's next line.
  Records(Source& source, char separator, std::uint64_t first_line = 1);
  ~Records();

  // Moves to the next line, without splitting it; false at the end.
  bool next_line();
  // Splits the current line. An open quote takes in further lines, unless the line begins as a comment.
  void split();
  // Moves to the next line that holds more than blanks and separators, and splits it.
  bool next();

  std::uint64_t line_number() const { return first_line_; }  // Where the current record begins.
  std::string_view line() const { return line_; }
  std::size_t size() const { return size_; }
  // It may have blanks around it. Eight bytes can be read from its start.
  std::string_view operator[](std::size_t cell) const {
    return {base_ + bounds_[cell], bounds_[cell + 1] - bounds_[cell] - 1};
  }

 private:
  class Unquoter;

  void split_plain();
  void split_blanks();
  void split_quoted();
  void make_room(std::size_t cells);

  Source& source_;
  char separator_;
  bool after_carriage_return_ = false;
  std::uint64_t lines_read_;
  std::uint64_t first_line_ = 0;
  std::string_view line_;
  // Cell i lies from base_ + bounds_[i] to one byte before base_ + bounds_[i + 1].
  const char* base_ = nullptr;
  std::vector<std::uint32_t> bounds_;
  std::size_t size_ = 0;
  std::unique_ptr<Unquoter> unquoter_;
};

struct PreviewRow {
  std::uint64_t line = 0;
  std::vector<std::string> cells;  // Trimmed.
  bool comment = false;
};

// The first few hundred lines of a text, from which readers work out its form.
class Preview {
 public:
  // Consumes a byte-order mark and `skip` lines, and nothing else. With `live`, a few lines do if more are slow to
  // come.
  Preview(Source& source, std::uint64_t skip, bool live);

  std::uint64_t first_line() const { return first_line_; }
  std::string_view text() const { return text_; }
  // The separator that a line "sep=;" declares, or else the one that splits the lines most evenly.
  char likely_separator() const;
  std::vector<PreviewRow> rows(char separator) const;

 private:
  // An open quote ends the visits, and is an error within the first `needed` records.
  template <class Visit>
  void for_each_record(char separator, std::size_t needed, Visit visit) const;

  std::string text_;
  std::uint64_t first_line_;
  char declared_separator_ = 0;
};

}  // namespace bitflock::cli
