#pragma once

#include <optional>
#include <string_view>

namespace bitflock::cli {

// A date, a time of day or both, in seconds. Not 01/02/2024, whose day may come first or second.
std::optional<double> clock_seconds(std::string_view cell);

// Whether the text is a date or a time of day in any usual spelling, even one that clock_seconds() cannot order.
bool looks_like_date(std::string_view text);

}  // namespace bitflock::cli
