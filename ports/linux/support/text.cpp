#include "support/text.hpp"

#include <csv.h>
#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "support/number.hpp"

namespace bitflock::cli {
namespace {

struct Character {
  std::string_view bytes;
  std::int32_t code = -1;  // Negative for a byte that is not UTF-8.

  std::size_t width() const { return code < 0 ? 1 : static_cast<std::size_t>(utf8proc_charwidth(code)); }
};

Character take_character(std::string_view& text) {
  Character character;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       static_cast<utf8proc_ssize_t>(text.size()), &character.code);
  character.bytes = text.substr(0, length > 0 ? static_cast<std::size_t>(length) : 1);
  text.remove_prefix(character.bytes.size());
  return character;
}

// C0 and C1 controls, line separators, direction overrides and isolates, and the two code points that XML forbids.
bool acts_on_display(std::int32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0xFFFE || code == 0xFFFF;
}

std::string normalised(std::string_view text, utf8proc_uint8_t* (*form)(const utf8proc_uint8_t*)) {
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> result(
      form(reinterpret_cast<const utf8proc_uint8_t*>(std::string(text).c_str())), std::free);
  return std::string(result != nullptr ? reinterpret_cast<const char*>(result.get()) : text);
}

}  // namespace

bool is_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return (c & 0x80) == 0; });
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    if (take_character(text).code < 0) return false;
  }
  return true;
}

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const Character character = take_character(text);
    if (!acts_on_display(character.code)) {
      safe += character.bytes;
    } else if (character.bytes.size() == 1) {
      safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(character.bytes[0]));
    } else {
      safe += fmt::format("\\u{:04x}", character.code);
    }
  }
  return safe;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += take_character(text).width();
  return width;
}

std::string shortened(std::string_view text, std::size_t width) {
  constexpr std::size_t kMostBytesPerCell = 16;
  const std::string_view start = text.substr(0, kMostBytesPerCell * (width + 1));
  std::string safe = printable(start);
  if (start.size() == text.size() && display_width(safe) <= width) return safe;
  std::string cut;
  std::size_t used = 1;
  for (std::string_view rest = safe; !rest.empty();) {
    const Character character = take_character(rest);
    used += character.width();
    if (used > width) break;
    cut += character.bytes;
  }
  return cut + "…";
}

std::string in_quotes(std::string_view text) { return '"' + shortened(text, 40) + '"'; }

std::string csv_cell(std::string_view text) {
  std::string safe = printable(text);
  const std::size_t first = safe.find_first_not_of(' ');
  const bool formula = first != std::string::npos && std::string_view("=+-@").find(safe[first]) != std::string::npos;
  if (formula && !parse_number(safe)) safe.insert(0, 1, '\'');
  if (safe.find_first_of(",;\"") == std::string::npos) return safe;
  std::string cell(2 * safe.size() + 2, '\0');
  cell.resize(csv_write(cell.data(), cell.size(), safe.data(), safe.size()));
  return cell;
}

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    switch (c) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

std::string folded(std::string_view text) {
  return is_ascii(text) ? ascii_lower(text) : normalised(text, utf8proc_NFKC_Casefold);
}

std::string as_it_looks(std::string_view text) {
  std::string composed = normalised(text, utf8proc_NFC);
  replace_all(composed, "\u00A0", " ");
  return composed;
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
}

std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  std::transform(lower.begin(), lower.end(), lower.begin(),
                 [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; });
  return lower;
}

bool is_one_of(std::string_view word, std::string_view list) {
  while (!list.empty()) {
    const std::string_view entry = list.substr(0, list.find(' '));
    if (entry == word) return true;
    list.remove_prefix(std::min(entry.size() + 1, list.size()));
  }
  return false;
}

std::string with_commas(std::uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string listed(const std::string& noun, const std::vector<std::string>& names) {
  constexpr std::size_t kShown = 6;
  std::string list = noun + (names.size() == 1 ? " " : "s ");
  for (std::size_t i = 0; i < std::min(names.size(), kShown); ++i) list += (i == 0 ? "" : ", ") + in_quotes(names[i]);
  if (names.size() > kShown) list += fmt::format(" and {} more", names.size() - kShown);
  return list;
}

}  // namespace bitflock::cli
