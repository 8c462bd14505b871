#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace bitflock::cli {

bool is_ascii(std::string_view text);
bool is_utf8(std::string_view text);

// Users' text as it may be shown: control characters, direction overrides and stray bytes are spelled out, as "\x1b".
std::string printable(std::string_view text);

// Terminal cells that printable text takes.
std::size_t display_width(std::string_view text);

// Printable, and cut with an ellipsis to at most `width` cells.
std::string shortened(std::string_view text, std::size_t width);

// Shortened and in quotes, for a message.
std::string in_quotes(std::string_view text);

// Printable, quoted where CSV needs it, and with an apostrophe before what a spreadsheet would run as a formula.
std::string csv_cell(std::string_view text);

// Printable, with markup characters as entities.
std::string xml_text(std::string_view text);

// One spelling for texts that differ only in letter case, or in how Unicode composes them.
std::string folded(std::string_view text);

// One spelling for texts that look the same: accents are composed, and a no-break space is a space.
std::string as_it_looks(std::string_view text);

void replace_all(std::string& text, std::string_view from, std::string_view to);

std::string ascii_lower(std::string_view text);

inline bool starts_with(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }

// Whether `word` is in a list written "one two three".
bool is_one_of(std::string_view word, std::string_view list);

// 1234567 as "1,234,567".
std::string with_commas(std::uint64_t count);

// "1 sample", "2,000 samples".
std::string counted(std::uint64_t count, std::string_view noun);

// `columns "a", "b" and 9 more`.
std::string listed(const std::string& noun, const std::vector<std::string>& names);

}  // namespace bitflock::cli
