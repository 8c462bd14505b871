// Reads what a logger writes: a header of names, then a row of 1, 0 or -1 per sample, with missing cells empty or NA.
// Anything else is refused with its line; the bitflock command reads far more.

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "bitflock/detector.hpp"
#include "demo.hpp"
#include "line_reader.hpp"

namespace demo {
namespace {

using bitflock::Status;

constexpr std::uint32_t kMaxChannels = 512;

constexpr bitflock::Config config_for(std::uint32_t channels) { return {channels, 2, bitflock::Input::real}; }

alignas(bitflock::kBufferAlignment) unsigned char buffer[bitflock::bytes_needed(config_for(kMaxChannels))];
char header[kMaxLineBytes];
char row[kMaxLineBytes];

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

enum class Cell : std::uint8_t { missing, off, on, other };

Cell meaning(std::string_view cell) {
  if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"') cell = {cell.data() + 1, cell.size() - 2};
  if (is_one_of(cell, {"", "NA"})) return Cell::missing;
  if (is_one_of(cell, {"1", "+1"})) return Cell::on;
  return is_one_of(cell, {"0", "-1"}) ? Cell::off : Cell::other;
}

int read_names(const char** names, std::uint32_t& channels) {
  constexpr char kByteOrderMark[] = "\xEF\xBB\xBF";
  for (char* rest = header + (std::strncmp(header, kByteOrderMark, 3) == 0 ? 3 : 0); rest != nullptr; ++channels) {
    const char* name = take_cell(rest);
    if (rest == nullptr && *name == '\0') break;  // A separator may end each line.
    if (channels == kMaxChannels) return fail("the header names more than ", kMaxChannels, " channels");
    names[channels] = name;
  }
  const bool named =
      std::any_of(names, names + channels, [](const char* name) { return meaning(name) == Cell::other; });
  return named ? 0 : fail("the first line is not a header of names");
}

int push_row(bitflock::Detector& detector, std::uint32_t line) {
  const std::uint32_t channels = detector.config().channels;
  std::uint8_t sample[bitflock::sample_bytes(kMaxChannels)] = {};
  std::uint8_t present[sizeof sample] = {};
  std::uint32_t cells = 0;
  for (char* rest = row; rest != nullptr; ++cells) {
    const Cell cell = meaning(take_cell(rest));
    if (rest == nullptr && cells == channels && cell == Cell::missing) break;
    if (cells >= channels || cell == Cell::missing) continue;
    if (cell == Cell::other) return fail("line ", line, ": cell ", cells + 1, " is not 1, 0 or -1");
    const auto bit = static_cast<std::uint8_t>(1U << cells % 8);
    present[cells / 8] |= bit;
    if (cell == Cell::on) sample[cells / 8] |= bit;
  }
  if (cells != channels) return fail("line ", line, " has ", cells, " cells, and the header ", channels);
  const Status status = detector.push(sample, 1, present);
  return status == Status::ok ? 0 : fail("line ", line, ": ", describe(status));
}

// Neither a terminal nor a spreadsheet may act on a name. Its quotes stay, since the output is CSV too.
void print_name(const char* name) {
  if (*name == '"') {
    board::print("\"");
    ++name;
  }
  if (std::strspn(name + std::strspn(name, " "), "=+-@") != 0) board::print("'");
  for (; *name != '\0'; ++name) {
    const auto byte = static_cast<unsigned char>(*name);
    const bool c1_control = byte == 0xC2 && (name[1] & 0xE0) == 0x80;
    const char shown[] = {byte < 0x20 || byte == 0x7F || c1_control ? '?' : *name, '\0'};
    board::print(shown);
    name += c1_control;
  }
}

void print_groups(const bitflock::Detector& detector, const char* const* names) {
  const bitflock::Verdict verdict = detector.result().verdict;
  board::print("name,group\n");
  for (std::uint32_t channel = 0; channel < detector.config().channels; ++channel) {
    const std::uint32_t group = detector.channel(channel).group;
    print_name(names[channel]);
    board::print(",");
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
    std::uint32_t channels = 0;
    if (read_names(names, channels) != 0) return 1;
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
