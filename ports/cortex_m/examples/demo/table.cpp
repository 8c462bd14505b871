// Reads what a logger writes: a header of names, then a row of 1, 0 or -1 per sample, with missing cells empty or NA.
// Anything else is refused with its line; the bitflock command reads far more.

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "bitflock/detector.hpp"
#include "demo.hpp"

namespace demo {
namespace {

using bitflock::Status;

constexpr std::uint32_t kMaxChannels = 512;
constexpr std::size_t kMaxLineBytes = 32768;

constexpr bitflock::Config config_for(std::uint32_t channels) { return {channels, 2, bitflock::Input::real}; }

alignas(bitflock::kBufferAlignment) unsigned char buffer[bitflock::bytes_needed(config_for(kMaxChannels))];
char header[kMaxLineBytes];
char row[kMaxLineBytes];

class LineReader {
 public:
  enum class Outcome : std::uint8_t { line, end, too_long };

  explicit LineReader(const board::HostFile& file) : file_(file) {}

  // Copies the next line that is not blank, without its ending.
  Outcome next(char (&line)[kMaxLineBytes]) {
    std::size_t length = 0;
    for (number_ = lines_ended_ + 1; fill(); ++position_) {
      const char letter = chunk_[position_];
      if (letter == '\n' || letter == '\r') {
        if (length != 0) break;
        lines_ended_ += letter == '\n';
        number_ = lines_ended_ + 1;
      } else {
        if (length + 1 == kMaxLineBytes) return Outcome::too_long;
        line[length++] = letter;
      }
    }
    line[length] = '\0';
    return length != 0 ? Outcome::line : Outcome::end;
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
  std::uint32_t lines_ended_ = 0;
  std::uint32_t number_ = 0;
};

// Ends the first cell of `rest` in place and returns it. `rest` moves on, and is null after the last cell.
const char* take_cell(char*& rest) {
  char* cell = rest;
  bool quoted = false;
  for (; *rest != '\0' && (quoted || std::strchr(",;\t", *rest) == nullptr); ++rest) quoted ^= *rest == '"';
  char* end = rest;
  rest = *rest != '\0' ? rest + 1 : nullptr;
  while (end != cell && end[-1] == ' ') --end;
  *end = '\0';
  return cell + std::strspn(cell, " ");
}

bool is_one_of(std::string_view cell, std::initializer_list<std::string_view> spellings) {
  return std::find(spellings.begin(), spellings.end(), cell) != spellings.end();
}

int push_row(bitflock::Detector& detector, std::uint32_t line) {
  const std::uint32_t channels = detector.config().channels;
  std::uint8_t sample[bitflock::sample_bytes(kMaxChannels)] = {};
  std::uint8_t present[sizeof sample] = {};
  std::uint32_t cells = 0;
  for (char* rest = row; rest != nullptr; ++cells) {
    const char* cell = take_cell(rest);
    if (cells >= channels || is_one_of(cell, {"", "NA"})) continue;
    const bool high = is_one_of(cell, {"1", "+1"});
    if (!high && !is_one_of(cell, {"0", "-1"})) return fail("line ", line, ": cell ", cells + 1, " is not 1, 0 or -1");
    const auto bit = static_cast<std::uint8_t>(1U << cells % 8);
    present[cells / 8] |= bit;
    if (high) sample[cells / 8] |= bit;
  }
  if (cells != channels) return fail("line ", line, " has ", cells, " cells, and the header ", channels);
  const Status status = detector.push(sample, 1, present);
  return status == Status::ok ? 0 : fail("line ", line, ": ", describe(status));
}

void print_groups(const bitflock::Detector& detector, const char* const* names) {
  const bitflock::Verdict verdict = detector.result().verdict;
  board::print("name,group\n");
  for (std::uint32_t channel = 0; channel < detector.config().channels; ++channel) {
    const std::uint32_t group = detector.channel(channel).group;
    board::print(names[channel], ",");
    if (group != bitflock::kUnassigned && verdict != bitflock::Verdict::none) board::print(group);
    board::print("\n");
  }
  board::print("# ", describe(verdict), "\n");
}

}  // namespace

int detect_in_table(const char* path) {
  const board::HostFile file(path);
  if (!file.is_open()) return fail("cannot open ", path);
  LineReader lines(file);
  bitflock::Detector detector;
  static const char* names[kMaxChannels];

  LineReader::Outcome outcome = lines.next(header);
  if (outcome == LineReader::Outcome::end) return fail(path, " is empty");
  if (outcome == LineReader::Outcome::line) {
    constexpr char kByteOrderMark[] = "\xEF\xBB\xBF";
    std::uint32_t channels = 0;
    for (char* rest = header + (std::strncmp(header, kByteOrderMark, 3) == 0 ? 3 : 0); rest != nullptr; ++channels) {
      if (channels == kMaxChannels) return fail("the header names more than ", kMaxChannels, " channels");
      names[channels] = take_cell(rest);
    }
    const Status status = detector.init(config_for(channels), buffer, sizeof buffer);
    if (status != Status::ok) return fail("line ", lines.number(), ": ", describe(status));
    while ((outcome = lines.next(row)) == LineReader::Outcome::line) {
      if (push_row(detector, lines.number()) != 0) return 1;
    }
  }
  if (outcome == LineReader::Outcome::too_long) return fail("line ", lines.number(), " is too long");

  const Status status = detector.solve();
  if (status != Status::ok) return fail(describe(status));
  print_groups(detector, names);
  return 0;
}

}  // namespace demo
