#include "input/dates.hpp"

#include <algorithm>
#include <ctime>
#include <string>

#include "support/number.hpp"

namespace bitflock::cli {

std::optional<double> clock_seconds(std::string_view cell) {
  const std::string text(cell);
  for (const char* format : {"%Y-%m-%dT%T", "%Y-%m-%d %T", "%Y/%m/%d %T", "%Y-%m-%dT%R", "%Y-%m-%d %R", "%Y/%m/%d %R",
                             "%Y-%m-%d", "%Y/%m/%d", "%T"}) {
    std::tm parts{};
    parts.tm_year = 70;
    parts.tm_mday = 1;
    const char* rest = strptime(text.c_str(), format, &parts);
    // strptime would take the day of 01/02/03 for a year.
    if (rest == nullptr || (format[1] == 'Y' && parts.tm_year < -900)) continue;
    auto seconds = static_cast<double>(timegm(&parts));
    if (*rest == '.' || *rest == ',') {
      const char* end = std::find_if_not(rest + 1, text.c_str() + text.size(), is_digit);
      seconds += parse_number({rest, static_cast<std::size_t>(end - rest)}, *rest).value_or(0);
      rest = end;
    }
    std::tm zone{};
    if (*rest != '\0') rest = strptime(rest, " %z", &zone);
    if (rest != nullptr && *rest == '\0') return seconds - static_cast<double>(zone.tm_gmtoff);
  }
  return std::nullopt;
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
