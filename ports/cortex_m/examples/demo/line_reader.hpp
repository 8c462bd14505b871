#pragma once

#include <cstddef>
#include <cstdint>

#include "semihosting.hpp"

namespace demo {

inline constexpr std::size_t kMaxLineBytes = 32768;

// Lines end in LF, CRLF or CR.
class LineReader {
 public:
  enum class Outcome : std::uint8_t { line, end, too_long };

  explicit LineReader(const board::HostFile& file) : file_(file) {}

  // Copies the next line that is not blank, without its ending.
  Outcome next(char (&line)[kMaxLineBytes]) {
    std::size_t length = 0;
    bool blank = true;
    for (; fill(); ++position_) {
      const char letter = chunk_[position_];
      const bool ends_line = letter == '\n' || letter == '\r';
      if (ends_line && !blank) break;
      if (ends_line) {
        number_ += letter == '\r' || !after_carriage_return_;
        length = 0;
      } else {
        if (length + 1 == kMaxLineBytes) return Outcome::too_long;
        line[length++] = letter;
        blank = blank && (letter == ' ' || letter == '\t');
      }
      after_carriage_return_ = letter == '\r';
    }
    line[length] = '\0';
    return blank ? Outcome::end : Outcome::line;
  }

  std::uint32_t number() const { return number_; }

 private:
  bool fill() {
    if (position_ == filled_) {
      filled_ = file_.read(chunk_, sizeof chunk_);
      position_ = 0;
    }
    return filled_ != 0;
  }

  const board::HostFile& file_;
  char chunk_[512] = {};
  std::size_t position_ = 0;
  std::size_t filled_ = 0;
  std::uint32_t number_ = 1;
  bool after_carriage_return_ = false;
};

}  // namespace demo
