#include "input/columns.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "support/number.hpp"
#include "support/text.hpp"

namespace bitflock::cli {
namespace {

// Finds columns by name, by name in another letter case, by number, or by a range of numbers.
class ColumnFinder {
 public:
  explicit ColumnFinder(const Names& names) : count_(names.size()) {
    for (std::uint32_t i = 0; i < names.size(); ++i) {
      exact_[names[i]].push_back(i);
      folded_[folded(names[i])].push_back(i);
    }
  }

  std::vector<std::uint32_t> find(const std::string& wanted, const char* option) const {
    if (const auto found = exact_.find(wanted); found != exact_.end()) return found->second;
    if (const auto found = folded_.find(folded(wanted)); found != folded_.end()) return found->second;
    const std::size_t dash = wanted.find('-');
    const std::uint64_t first = parse_count(wanted.substr(0, dash)).value_or(0);
    const std::uint64_t last = dash == std::string::npos   ? first
                               : dash + 1 == wanted.size() ? count_
                                                           : parse_count(wanted.substr(dash + 1)).value_or(0);
    if (first == 0 || first > last || last > count_) {
      throw UsageError("{}: {} is not a name in the input, or a number or range within 1-{}", option, in_quotes(wanted),
                       count_);
    }
    std::vector<std::uint32_t> range;
    for (std::uint64_t number = first; number <= last; ++number)
      range.push_back(static_cast<std::uint32_t>(number - 1));
    return range;
  }

 private:
  std::size_t count_;
  std::unordered_map<std::string, std::vector<std::uint32_t>> exact_;
  std::unordered_map<std::string, std::vector<std::uint32_t>> folded_;
};

// "elapsedTime [ms]" is "elapsed", "time" and "ms".
std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  bool inside = false;
  char before = ' ';
  for (const char c : name) {
    const bool upper = c >= 'A' && c <= 'Z';
    const bool letter = upper || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || (c & 0x80) != 0;
    if (letter && (!inside || (upper && before >= 'a' && before <= 'z'))) words.emplace_back();
    if (letter) words.back() += c;
    inside = letter;
    before = c;
  }
  for (std::string& word : words) word = folded(word);
  return words;
}

constexpr std::string_view kTimeWords =
    "time timestamp stamp date datetime epoch uptime millis micros index idx unnamed year month day hour minute second "
    "zeit datum temps tiempo fecha tempo время дата 时间 時間 日期 日付 시간";
constexpr std::string_view kUnitWords = "s ms us ns µs sec secs seconds min h utc local unix elapsed 0";
constexpr std::string_view kCounterWords =
    "t ts n i k no nr num number id row line sample samples frame tick ticks step seq sequence count counter cycle "
    "scan record trial";

bool hints_at_time(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  return words.empty() || std::any_of(words.begin(), words.end(), [](const std::string& word) {
           return is_one_of(word, kTimeWords) || is_one_of(word, kUnitWords) || is_one_of(word, kCounterWords);
         });
}

// How a column moves from row to row.
struct Steps {
  explicit Steps(const std::vector<double>& values) {
    std::vector<double> steps;
    for (std::size_t i = 1; i < values.size(); ++i) steps.push_back(values[i] - values[i - 1]);
    count = steps.size();
    if (steps.empty()) return;
    std::sort(steps.begin(), steps.end());
    usual = steps[count / 2];
    for (const double step : steps) {
      rises += step > 0 ? 1 : 0;
      falls += step < 0 ? 1 : 0;
      even += usual != 0 && std::abs(step - usual) <= 1e-3 * std::abs(usual) ? 1 : 0;
    }
  }

  std::size_t count = 0;
  std::size_t rises = 0;
  std::size_t falls = 0;
  std::size_t even = 0;  // Equal to the usual step.
  double usual = 0;
};

void note_left_out(Notes& notes, const Names& names, const std::string& reason) {
  if (!names.empty()) notes.push_back(fmt::format("left out {}: {}", listed("column", names), reason));
}

}  // namespace

std::uint32_t find_column(const Table& table, const std::string& wanted, const char* option) {
  const std::vector<std::uint32_t> found = ColumnFinder(table.names()).find(wanted, option);
  if (found.size() != 1) throw UsageError("{}: {} is more than one column", option, in_quotes(wanted));
  return found[0];
}

std::vector<bool> chosen_by_options(const Names& names, const InputOptions& options) {
  std::vector<bool> chosen(names.size(), options.columns.empty());
  if (options.columns.empty() && options.ignore.empty()) return chosen;
  const ColumnFinder finder(names);
  for (const std::string& wanted : options.columns) {
    for (const std::uint32_t column : finder.find(wanted, "--columns")) chosen[column] = true;
  }
  for (const std::string& unwanted : options.ignore) {
    for (const std::uint32_t column : finder.find(unwanted, "--ignore")) chosen[column] = false;
  }
  return chosen;
}

bool is_time_name(std::string_view name) {
  bool time = false;
  for (const std::string& word : words_of(name)) {
    if (is_one_of(word, kTimeWords)) {
      time = true;
    } else if (!is_one_of(word, kUnitWords)) {
      return false;
    }
  }
  return time;
}

bool is_channel_heading(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  return !words.empty() && is_one_of(words[0], "channel sensor electrode signal variable neuron unit pin device") &&
         (words.size() == 1 || (words.size() == 2 && is_one_of(words[1], "id name no number")));
}

bool is_time_or_index(const Table& table, std::uint32_t index) {
  const Column& column = table.columns()[index];
  if (column.kind == CellKind::date) return true;
  if (column.kind != CellKind::number) return false;
  // The corner of a header is empty above row numbers.
  const bool corner = index == 0 && !column.named && table.columns().back().named;
  if (column.binary && !corner && !is_time_name(column.name)) return false;

  const Steps steps(table.first_values(index));
  const bool one_way = steps.rises == 0 || steps.falls == 0;
  if (corner || is_time_name(column.name)) return !column.binary || one_way;
  if (column.named && hints_at_time(column.name) && steps.falls == 0 && (steps.rises != 0 || index == 0)) return true;
  // A counter may wrap round or skip.
  if (steps.count >= 7) return 10 * steps.even >= 9 * steps.count || (index == 0 && one_way && steps.rises >= 4);
  return index == 0 && steps.count >= 2 && steps.even == steps.count && steps.usual == 1;
}

std::optional<std::uint32_t> find_time_column(const Table& table) {
  const std::string& wanted = table.options().time_column;
  if (!wanted.empty()) return find_column(table, wanted, "--time-column");
  // A row number may stand before the time.
  std::optional<std::uint32_t> first;
  for (std::uint32_t index = 0; index < table.columns().size(); ++index) {
    if (!is_time_or_index(table, index)) continue;
    const Column& column = table.columns()[index];
    if (ascii_lower(column.name).find("time") != std::string::npos) return index;
    if (!first) first = index;
  }
  return first;
}

std::optional<std::uint32_t> find_name_column(const Table& table, bool first_will_do) {
  const InputOptions& options = table.options();
  if (!options.name_column.empty()) return find_column(table, options.name_column, "--name-column");
  const std::vector<Column>& columns = table.columns();
  const std::vector<bool> chosen = chosen_by_options(table.names(), options);
  for (std::uint32_t index = 0; index < columns.size(); ++index) {
    if (columns[index].kind == CellKind::text && (chosen[index] || options.ignore.empty())) return index;
  }
  const bool named_first = is_channel_heading(columns[0].name) || is_one_of(ascii_lower(columns[0].name), "id name");
  if (chosen[0] && (first_will_do || named_first || is_time_or_index(table, 0))) return 0;
  return std::nullopt;
}

std::string row_name(const Records& row, std::optional<std::uint32_t> column, std::size_t number) {
  const std::string_view name = column ? trimmed(row[*column]) : "";
  check_name(name, row.line_number());
  return name.empty() ? std::to_string(number) : std::string(name);
}

std::vector<std::uint32_t> choose_value_columns(Table& table, std::optional<std::uint32_t> taken) {
  const InputOptions& options = table.options();
  std::vector<bool> chosen = chosen_by_options(table.names(), options);
  if (taken) chosen[*taken] = false;
  if (!options.time_column.empty()) chosen[find_column(table, options.time_column, "--time-column")] = false;

  // A range says where the channels lie, and is no reason to take a clock among them for one.
  const auto asked_for = [&options](const Column& column, std::uint32_t index) {
    return std::any_of(options.columns.begin(), options.columns.end(), [&](const std::string& wanted) {
      return folded(wanted) == folded(column.name) || wanted == std::to_string(index + 1);
    });
  };
  // Where each row is a channel, even steps down a column are chance.
  const bool by_column = options.layout != Layout::channels && options.layout != Layout::matrix;
  std::vector<std::uint32_t> columns;
  Names times;
  Names texts;
  std::string example;
  for (std::uint32_t index = 0; index < chosen.size(); ++index) {
    if (!chosen[index]) continue;
    const Column& column = table.columns()[index];
    const bool time = (by_column || column.kind == CellKind::date) && is_time_or_index(table, index);
    if ((!time && column.has_values()) || asked_for(column, index)) {
      columns.push_back(index);
    } else {
      (time ? times : texts).push_back(column.name);
      if (!time && example.empty()) example = column.example;
    }
  }
  note_left_out(table.notes(), times, "a time or index (--columns brings one back)");
  note_left_out(table.notes(), texts,
                fmt::format("text such as {} (--on and --off give it a meaning)", in_quotes(example)));
  return columns;
}

void make_unique(Names& names, const std::vector<std::uint64_t>& places, const char* noun) {
  std::unordered_map<std::string, std::size_t> uses;
  for (const std::string& name : names) ++uses[name];
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (uses[names[i]] > 1) names[i] += fmt::format(" ({} {})", noun, places[i]);
  }
}

}  // namespace bitflock::cli
