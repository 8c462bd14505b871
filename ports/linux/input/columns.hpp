#pragma once

// Which columns of a table are channels, and which hold times, indices or names.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "input/table.hpp"

namespace bitflock::cli {

// The one column that `option` names. Throws UsageError if there is none.
std::uint32_t find_column(const Table& table, const std::string& wanted, const char* option);

// Marks the entries of `names` that --columns keeps, or all of them, less those that --ignore drops.
std::vector<bool> chosen_by_options(const Names& names, const InputOptions& options);

// Whether the name is one that no channel would have, such as "Time (s)" or "index".
bool is_time_name(std::string_view name);

// Whether the name heads a column that says which channel each row is about, such as "sensor_id".
bool is_channel_heading(std::string_view name);

bool is_time_or_index(const Table& table, std::uint32_t column);

// The column that --time-column names, or else the first time or index column.
std::optional<std::uint32_t> find_time_column(const Table& table);

// The column that names each row: as --name-column says, or else the first of text, or else the very first if it looks
// like one or `first_will_do`.
std::optional<std::uint32_t> find_name_column(const Table& table, bool first_will_do);

// The name in that column, or else the row's number.
std::string row_name(const Records& row, std::optional<std::uint32_t> column, std::size_t number);

// The columns that hold values, but for `taken`. Notes those left out. --columns overrules what the cells suggest.
std::vector<std::uint32_t> choose_value_columns(Table& table, std::optional<std::uint32_t> taken = std::nullopt);

// Adds its place to each name that occurs more than once: "supply (column 4)".
void make_unique(Names& names, const std::vector<std::uint64_t>& places, const char* noun);

}  // namespace bitflock::cli
