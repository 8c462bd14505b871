// Tables with a column for each channel.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "input/bins.hpp"
#include "input/clock_watch.hpp"
#include "input/columns.hpp"
#include "input/readers.hpp"
#include "support/text.hpp"

namespace bitflock::cli {
namespace {

// In a long table the first two columns are labels that repeat, one of them in runs, and never as the same pair.
bool has_long_keys(const Table& table) {
  const std::vector<Column>& columns = table.columns();
  const std::vector<PreviewRow>& rows = table.first_rows();
  if (columns.size() < 3 || columns.size() > 4 || rows.size() < 16) return false;
  std::set<std::string_view> labels[2];
  std::set<std::pair<std::string_view, std::string_view>> pairs;
  std::size_t in_runs = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::vector<std::string>& cells = rows[i].cells;
    for (const std::size_t column : {0U, 1U}) labels[column].insert(cells[column]);
    pairs.emplace(cells[0], cells[1]);
    in_runs += i != 0 && (cells[0] == rows[i - 1].cells[0] || cells[1] == rows[i - 1].cells[1]) ? 1 : 0;
  }
  return pairs.size() == rows.size() && 2 * in_runs >= rows.size() &&
         2 * std::max(labels[0].size(), labels[1].size()) <= rows.size();
}

// A short, wide table whose first column gives each row a name of its own.
bool has_named_rows(const Table& table) {
  const std::vector<PreviewRow>& rows = table.first_rows();
  const Column& first = table.columns()[0];
  if (first.kind != CellKind::text || is_time_name(first.name) || rows.size() < 2) return false;
  std::set<std::string_view> names;
  for (const PreviewRow& row : rows) names.insert(row.cells[0]);
  return names.size() == rows.size() && rows.size() + 1 < std::min<std::size_t>(table.columns().size(), 240);
}

void refuse_other_layouts(const Table& table) {
  const std::vector<Column>& columns = table.columns();
  if (columns.size() <= 8 && find_edge_columns(table.names())) {
    throw Error("the header looks like an edge list's; give --format edges, or --layout samples");
  }
  for (const Column& column : columns) {
    const bool labels = column.kind == CellKind::text || (!column.binary && column.whole);
    if (labels && columns.size() <= 6 && is_channel_heading(column.name)) {
      throw Error("column {} seems to name each row's channel; give --layout long, events, channels or samples",
                  in_quotes(column.name));
    }
  }
  if (has_named_rows(table))
    throw Error("each row has a name, as if it were a channel; give --layout channels or --layout samples");
  if (has_long_keys(table))
    throw Error("each row seems to hold one channel's value; give --layout long or --layout samples");
}

// A logic analyser writes a row only when something changes, and such rows are not samples of equal weight.
void refuse_change_log(Table& table, const std::vector<std::uint32_t>& channels) {
  const std::vector<PreviewRow>& rows = table.first_rows();
  const auto binary = [&](std::uint32_t column) { return table.columns()[column].binary; };
  if (rows.size() < 4 || !std::all_of(channels.begin(), channels.end(), binary)) return;
  const std::optional<std::uint32_t> time = find_time_column(table);
  if (!time || !chosen_by_options(table.names(), table.options())[*time]) return;
  const Column& clock = table.columns()[*time];
  const std::vector<double> times = table.first_values(*time);
  const bool fine_times = clock.kind == CellKind::date
                              ? clock.example.find(':') != std::string::npos
                              : is_time_name(clock.name) || is_one_of(ascii_lower(clock.name), "t sample") ||
                                    clock.example.find_first_of(".,") != std::string::npos;
  if (!fine_times || times.size() != rows.size()) return;

  // The last row may only mark the end of the capture.
  std::vector<double> steps;
  std::size_t changes = 0;
  for (std::size_t i = 1; i + 1 < rows.size(); ++i) {
    const auto differs = [&](std::uint32_t column) { return rows[i].cells[column] != rows[i - 1].cells[column]; };
    const auto changed = static_cast<std::size_t>(std::count_if(channels.begin(), channels.end(), differs));
    if (changed == 0 || times[i] <= times[i - 1]) return;
    changes += changed;
    steps.push_back(times[i] - times[i - 1]);
  }
  std::sort(steps.begin(), steps.end());
  const double usual = steps[steps.size() / 2];
  double unevenness = 0;
  for (const double step : steps) unevenness += std::abs(step - usual);
  if (changes > 12 * steps.size() || unevenness < 0.3 * std::accumulate(steps.begin(), steps.end(), 0.0)) return;
  throw Error(
      "the rows come at uneven times and each differs from the last, as in a logic analyser's export; give "
      "--layout changes --bin {:.2g} to weight them by duration, or --layout samples to count each once",
      usual);
}

void read_samples(Table& table, const std::vector<std::uint32_t>& channels, const Names& names, SampleSink& sink) {
  std::vector<double> values(channels.size());
  ClockWatch watch(names, table.notes());
  table.for_each_row([&](const Records& row) {
    table.read_values(row, channels, values.data());
    watch.see(values.data());
    sink.push_values(values.data());
  });
}

// Samples the state at the middle of each bin.
void read_changes(Table& table, std::uint32_t clock, const std::vector<std::uint32_t>& channels, SampleSink& sink) {
  const double bin = table.options().bin;
  std::vector<double> held(channels.size());
  std::vector<double> next(channels.size());
  std::optional<double> start;
  double last = 0;
  std::uint64_t samples = 0;
  std::uint64_t states = 0;
  std::uint64_t missed = 0;
  table.for_each_row([&](const Records& row) {
    const double time = table.read_time(row, clock);
    if (start && time < last) throw BadRow("the time goes backwards; sort the rows by time");
    table.read_values(row, channels, next.data());
    if (start) {
      const double due = bin_of(time - *start + bin / 2, bin) - static_cast<double>(samples);
      check_gap(due);
      ++states;
      missed += due < 1 ? 1 : 0;
      for (auto left = static_cast<std::int64_t>(due); left > 0; --left, ++samples) sink.push_values(held.data());
    } else {
      start = time;
    }
    last = time;
    held.swap(next);
  });
  table.notes().push_back(fmt::format("sampled {} every {} by column {}; {} fell between two samples",
                                      counted(states, "state"), bin, in_quotes(table.columns()[clock].name),
                                      with_commas(missed)));
}

}  // namespace

void read_wide_table(Table& table, SampleSink& sink) {
  const InputOptions& options = table.options();
  if (options.layout == Layout::automatic) refuse_other_layouts(table);
  std::optional<std::uint32_t> clock;
  if (options.layout == Layout::changes) {
    clock = find_time_column(table);
    if (!clock) throw Error("found no column of times; name it with --time-column");
  }

  const std::vector<std::uint32_t> channels = choose_value_columns(table, clock);
  check_channel_count(channels.size());
  if (channels.size() < 2) {
    throw Error("groups need two channels or more, and the table has {}{}; see --layout and --separator",
                channels.size(), table.notes().empty() ? "" : " (" + table.notes().back() + ")");
  }
  if (options.layout == Layout::automatic) refuse_change_log(table, channels);

  Names names;
  std::vector<std::uint64_t> places;
  for (const std::uint32_t column : channels) {
    names.push_back(table.columns()[column].name);
    places.push_back(column + 1);
  }
  make_unique(names, places, "column");
  sink.start(names);
  if (clock) {
    read_changes(table, *clock, channels, sink);
  } else {
    read_samples(table, channels, names, sink);
  }
}

}  // namespace bitflock::cli
