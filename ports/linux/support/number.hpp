#pragma once

#include <fast_float/fast_float.h>

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace bitflock::cli {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

// The whole of `text` as a number, which may have a plus sign, and may be "nan" or "inf".
inline std::optional<double> parse_number(std::string_view text, char decimal_mark = '.') {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  const char* end = text.data() + text.size();
  double value = 0;
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
  const auto parsed = fast_float::from_chars_advanced(text.data(), end, value, options);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  return value;
}

// The whole of `text` as decimal digits.
inline std::optional<std::uint64_t> parse_count(std::string_view text) {
  const char* end = text.data() + text.size();
  std::uint64_t value = 0;
  const auto parsed = std::from_chars(text.data(), end, value);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  return value;
}

}  // namespace bitflock::cli
