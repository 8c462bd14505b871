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

// The columns that hold values, but for `taken`. Notes those left out. --columns overrules what the cells suggest.
std::vector<std::uint32_t> choose_value_columns(Table& table, std::optional<std::uint32_t> taken = std::nullopt);

// Notices channels that move only one way, as a clock does that the first rows did not give away. The notes are added
// when reading ends, however it does.
class ClockWatch {
 public:
  ClockWatch(const Names& names, Notes& notes);
  ClockWatch(const ClockWatch&) = delete;
  ClockWatch& operator=(const ClockWatch&) = delete;
  ~ClockWatch();

  void see(const double* values);

 private:
  struct Suspect {
    std::uint32_t channel = 0;
    double last = 0;
    std::uint64_t rises = 0;
    std::uint64_t falls = 0;
  };

  const Names& names_;
  Notes& notes_;
  std::vector<Suspect> suspects_;
};

// Adds its place to each name that occurs more than once: "supply (column 4)".
void make_unique(Names& names, const std::vector<std::uint64_t>& places, const char* noun);

}  // namespace bitflock::cli
