#pragma once

#include <optional>
#include <string_view>

namespace bitflock::cli {

// An ISO 8601 date and time, or a time of day, in seconds.
std::optional<double> clock_seconds(std::string_view cell);

// Whether the text is a date or a time of day in any usual spelling, even one that clock_seconds() cannot order.
bool looks_like_date(std::string_view text);

}  // namespace bitflock::cli
