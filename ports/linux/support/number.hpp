#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace bitflock::cli {

// The whole of `text` as a number, which may have a plus sign, and may be "nan" or "inf".
std::optional<double> parse_number(std::string_view text, char decimal_mark = '.');

// The whole of `text` as decimal digits.
std::optional<std::uint64_t> parse_count(std::string_view text);

}  // namespace bitflock::cli
