#include "input/truth_table.hpp"

#include "bitflock/config.hpp"
#include "bitflock/result.hpp"
#include "input/name_index.hpp"
#include "input/preview.hpp"
#include "input/records.hpp"
#include "support/text.hpp"

namespace bitflock::cli {

Truth read_truth(Source& source, const Names& names, Notes& notes) {
  NameIndex channels;
  std::vector<std::uint32_t> indices;
  for (const std::string& name : names) indices.push_back(channels.add(name, 0));
  Truth by_index(channels.size(), kUnassigned);
  NameIndex labels;
  const Preview preview(source, 0, false);
  Records row(source, preview.likely_separator(), preview.first_line());
  std::size_t name_column = 0;
  while (row.next()) {
    if (labels.size() == 0 && row.size() == 2 && is_one_of(ascii_lower(trimmed(row[1])), "name channel node")) {
      name_column = 1;
    }
    if (row.size() <= name_column) throw Error("line {}: expected a group and a name", row.line_number());
    std::string_view name = trimmed(row[name_column]);
    // The command's own CSV puts an apostrophe before a formula.
    if (starts_with(name, "'") && starts_with(csv_cell(name.substr(1)), "'")) name.remove_prefix(1);
    const std::uint32_t index = channels.add(name, row.line_number());
    if (index >= by_index.size()) continue;
    if (row.size() < 2) throw Error("line {}: expected a name and its group", row.line_number());
    const std::string group = folded(trimmed(row[1 - name_column]));
    const bool header = labels.size() == 0 && is_one_of(group, "group label");
    if (group.empty() || header || is_one_of(group, "na n/a nan ?")) continue;
    const std::uint32_t label = labels.add(group, row.line_number());
    if (label >= kMaxGroups) throw Error("line {}: more groups than the limit of {}", row.line_number(), kMaxGroups);
    if (by_index[index] != kUnassigned && by_index[index] != label) {
      throw Error("line {}: {} already has another group", row.line_number(), in_quotes(name));
    }
    by_index[index] = static_cast<std::uint8_t>(label);
  }
  if (labels.size() == 0) throw Error("no row names a channel, such as {}, and its group", in_quotes(names[0]));

  Truth truth;
  Names omitted;
  for (std::size_t i = 0; i < names.size(); ++i) {
    truth.push_back(by_index[indices[i]]);
    if (truth[i] == kUnassigned) omitted.push_back(names[i]);
  }
  Notes doubts;
  labels.note_doubts(doubts);
  if (!omitted.empty()) doubts.push_back("found no group for the " + listed("name", omitted));
  for (const std::string& doubt : doubts) notes.push_back("in the truth, " + doubt);
  return truth;
}

}  // namespace bitflock::cli
