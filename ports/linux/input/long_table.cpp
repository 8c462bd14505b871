// Tables with a row for each value or event.

#include <algorithm>
#include <cmath>
#include <map>

#include "input/bins.hpp"
#include "input/columns.hpp"
#include "input/entry_spool.hpp"
#include "input/name_index.hpp"
#include "input/readers.hpp"
#include "support/text.hpp"

namespace bitflock::cli {
namespace {

struct Roles {
  std::uint32_t time = 0;
  std::uint32_t name = 0;
  std::uint32_t value = 0;  // Unused for events.
};

// Gives each role the column that the options name, or else the only one that suits it, or else the next in order.
Roles find_roles(Table& table, bool events) {
  const InputOptions& options = table.options();
  const std::vector<Column>& columns = table.columns();
  const std::string* wanted[] = {&options.time_column, &options.name_column, &options.value_column};
  static constexpr const char* kOptions[] = {"--time-column", "--name-column", "--value-column"};
  const std::size_t count = events ? 2 : 3;
  std::optional<std::uint32_t> roles[3];
  const auto assign = [&](std::size_t role, auto suits, bool first_will_do = false) {
    std::vector<std::uint32_t> found;
    for (std::uint32_t i = 0; i < columns.size(); ++i) {
      if (std::count(roles, roles + count, i) == 0 && suits(i)) found.push_back(i);
    }
    if (!roles[role] && (found.size() == 1 || (first_will_do && !found.empty()))) roles[role] = found[0];
  };
  for (std::size_t role = 0; role < count; ++role) {
    if (!wanted[role]->empty()) roles[role] = find_column(table, *wanted[role], kOptions[role]);
  }
  assign(1, [&](std::uint32_t i) {
    return is_channel_heading(columns[i].name) || ascii_lower(columns[i].name) == "name";
  });
  if (!events)
    assign(2, [&](std::uint32_t i) { return is_one_of(ascii_lower(columns[i].name), "value state reading"); });
  assign(0, [&](std::uint32_t i) { return is_time_name(columns[i].name) || ascii_lower(columns[i].name) == "sample"; });
  assign(0, [&](std::uint32_t i) { return is_time_or_index(table, i); });
  assign(1, [&](std::uint32_t i) { return columns[i].kind == CellKind::text; });
  for (std::size_t role = 0; role < count; ++role) {
    assign(
        role, [](std::uint32_t /*column*/) { return true; }, columns.size() == count);
    if (!roles[role])
      throw Error("cannot tell the role of each of {}; give {}", counted(columns.size(), "column"), kOptions[role]);
  }

  const auto name = [&](std::size_t role) { return in_quotes(columns[*roles[role]].name); };
  table.notes().push_back(
      events
          ? fmt::format("took times from column {}, in bins of {}, and channels from {}", name(0), options.bin, name(1))
          : fmt::format("took samples from column {}, channels from {} and values from {}", name(0), name(1), name(2)));
  return {*roles[0], *roles[1], roles[2].value_or(0)};
}

// Makes samples of entries that come in order.
class Assembler {
 public:
  Assembler(const Names& names, bool events, SampleSink& sink)
      : names_(names), events_(events), sink_(sink), values_(names.size(), blank()), lines_(names.size()) {
    if (names.empty()) throw Error("there are no samples: the table has no rows to use");
    sink.start(names);
  }

  void add(const Entry& entry) {
    if (key_ && entry.key != *key_) {
      if (entry.key < *key_) throw BadRow("the time goes backwards, and a live table must come in order");
      if (events_) check_gap(entry.key - *key_);
      finish();
      several_ = true;
      const auto quiet_bins = events_ ? static_cast<std::int64_t>(entry.key - *key_) - 1 : 0;
      for (std::int64_t i = 0; i < quiet_bins; ++i) sink_.push_values(values_.data());
    }
    key_ = entry.key;
    double& value = values_[entry.channel];
    if (std::isnan(entry.value)) return;
    if (!events_ && !std::isnan(value) && value != entry.value) {
      throw Error("lines {} and {} give channel {} two values in one sample; check --time-column",
                  lines_[entry.channel], entry.line, in_quotes(names_[entry.channel]));
    }
    value = entry.value;
    lines_[entry.channel] = entry.line;
  }

  void finish() {
    if (key_) sink_.push_values(values_.data());
    std::fill(values_.begin(), values_.end(), blank());
  }

  bool made_several() const { return several_; }

 private:
  double blank() const { return events_ ? 0 : NAN; }

  const Names& names_;
  bool events_;
  SampleSink& sink_;
  std::optional<double> key_;
  bool several_ = false;
  std::vector<double> values_;
  std::vector<std::uint64_t> lines_;
};

// Reads each row as an Entry, and numbers the channels.
class EntryReader {
 public:
  explicit EntryReader(Table& table)
      : table_(table),
        events_(table.options().layout == Layout::events),
        roles_(find_roles(table, events_)),
        value_column_{roles_.value} {
    for (const std::string& name : table.options().ignore) ignored_[name] = false;
    for (const std::string& name : table.options().columns) channels_.add(name, 0);
    check_channel_count(channels_.size());
    wanted_ = channels_.size();
    const Column& times = table.columns()[roles_.time];
    // Dates in other spellings, and any other labels, are put in the order in which they first come.
    ordered_keys_ = events_ || (times.kind != CellKind::text && table.cells().time(times.example));
  }

  bool events() const { return events_; }
  Names names() const {
    return {channels_.names().begin(),
            channels_.names().begin() + static_cast<std::ptrdiff_t>(wanted_ != 0 ? wanted_ : channels_.size())};
  }

  template <class Take>
  void for_each(Take take) {
    table_.for_each_row([&](const Records& row) {
      const std::string_view name = trimmed(row[roles_.name]);
      const std::string_view label = trimmed(row[roles_.time]);
      // A row of notes beside the data has neither.
      if (name.empty() && label.empty()) return;
      if (const auto ignored = ignored_.find(name); ignored != ignored_.end()) {
        ignored->second = true;
        return;
      }
      if (name.empty() || label.empty()) throw BadRow("the {} is empty", name.empty() ? "channel's name" : "time");
      Entry entry{key_of(row, label), 1, row.line_number(), channels_.add(name, row.line_number())};
      if (wanted_ != 0 && entry.channel >= wanted_) return;
      check_channel_count(entry.channel + 1);
      if (!events_) table_.read_values(row, value_column_, &entry.value);
      take(entry);
    });
    channels_.note_doubts(table_.notes());
    Names unseen;
    for (const auto& [name, seen] : ignored_) {
      if (!seen) unseen.push_back(name);
    }
    if (!unseen.empty()) table_.notes().push_back(fmt::format("found no {} for --ignore", listed("channel", unseen)));
  }

 private:
  // Rows mostly come in runs of one time, which is then read once.
  double key_of(const Records& row, std::string_view label) {
    if (label == last_label_) return last_key_;
    last_key_ = ordered_keys_ ? table_.read_time(row, roles_.time) : keys_.add(label, row.line_number());
    if (events_) last_key_ = bin_of(last_key_, table_.options().bin);
    last_label_ = label;
    return last_key_;
  }

  Table& table_;
  bool events_;
  Roles roles_;
  std::vector<std::uint32_t> value_column_;
  std::map<std::string, bool, std::less<>> ignored_;  // Whether each has come.
  NameIndex channels_;
  std::size_t wanted_ = 0;  // With --columns, the channels that it lists come first.
  NameIndex keys_;
  bool ordered_keys_ = false;
  std::string last_label_;
  double last_key_ = 0;
};

}  // namespace

void read_long_table(Table& table, SampleSink& sink) {
  EntryReader reader(table);
  const bool live = table.options().live;
  if (live && reader.names().empty()) {
    throw UsageError("to follow this layout as it arrives, list its channels with --columns");
  }
  // Otherwise the channels are known only at the end, so the entries wait in a file.
  std::optional<EntrySpool> spool;
  if (!live) reader.for_each([&waiting = spool.emplace()](const Entry& entry) { waiting.add(entry); });

  const Names names = reader.names();
  Assembler assembler(names, reader.events(), sink);
  const auto assemble = [&assembler](const Entry& entry) { assembler.add(entry); };
  spool ? spool->for_each_in_order(assemble) : reader.for_each(assemble);
  assembler.finish();
  if (reader.events() && !assembler.made_several()) {
    table.notes().emplace_back("every event fell in one bin; give a narrower --bin, in the times' own unit");
  }
}

}  // namespace bitflock::cli
