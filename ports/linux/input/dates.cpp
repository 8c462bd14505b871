#include "input/dates.hpp"

#include <algorithm>
#include <ctime>
#include <string>

#include "support/number.hpp"

namespace bitflock::cli {
namespace {

// What follows the text if it begins in one of the formats, or else null.
const char* read_any(const char* text, std::initializer_list<const char*> formats, std::tm& parts) {
  for (const char* format : formats) {
    std::tm tried = parts;
    const char* const rest = strptime(text, format, &tried);
    // strptime would take a number of one or two digits for a whole year.
    if (rest == nullptr || tried.tm_year < 1000 - 1900) continue;
    parts = tried;
    return rest;
  }
  return nullptr;
}

}  // namespace

std::optional<double> clock_seconds(std::string_view cell) {
  const std::string text(cell);
  std::tm parts{};
  parts.tm_year = 70;
  parts.tm_mday = 1;
  const char* rest =
      read_any(text.c_str(), {"%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y"}, parts);
  if (rest == nullptr) {
    // Without a date, 10:30 may be hours or minutes.
    rest = read_any(text.c_str(), {"%I:%M:%S %p", "%T"}, parts);
  } else if (const char* after = read_any(rest + (*rest == 'T'), {"%T", "%R"}, parts)) {
    const char* const with_half = *after == ' ' ? read_any(rest, {"%I:%M:%S %p", "%I:%M %p"}, parts) : nullptr;
    rest = with_half != nullptr ? with_half : after;
  }
  if (rest == nullptr) return std::nullopt;

  auto seconds = static_cast<double>(timegm(&parts));
  if (*rest == '.' || *rest == ',') {
    const char* end = std::find_if_not(rest + 1, text.c_str() + text.size(), is_digit);
    seconds += parse_number({rest, static_cast<std::size_t>(end - rest)}, *rest).value_or(0);
    rest = end;
  }
  std::tm zone{};
  if (*rest != '\0') rest = strptime(rest, " %z", &zone);
  if (rest == nullptr || *rest != '\0') return std::nullopt;
  return seconds - static_cast<double>(zone.tm_gmtoff);
}

bool looks_like_date(std::string_view text) {
  if (text.size() > 48 || text.find_first_of("0123456789") == std::string_view::npos) return false;
  const std::string copy(text);
  for (const char* format : {"%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d %b %Y",
                             "%d-%b-%Y", "%b %d, %Y", "%b %d", "%a %b %d", "%a, %d %b", "%R"}) {
    std::tm parts{};
    if (strptime(copy.c_str(), format, &parts) != nullptr) return true;
  }
  return false;
}

}  // namespace bitflock::cli
