#include "bitflock/truth.hpp"

#include "input/name_index.hpp"
#include "input/preview.hpp"
#include "input/records.hpp"
#include "report/reports.hpp"
#include "support/text.hpp"

namespace bitflock::cli {

std::vector<std::uint8_t> read_truth(Source& source, const Names& names) {
  NameIndex channels;
  for (const std::string& name : names) channels.add(name, 0);
  NameIndex labels;
  std::vector<std::uint8_t> truth(names.size(), kUnassigned);
  const Preview preview(source, 0, false);
  Records row(source, preview.likely_separator(), preview.first_line());
  std::size_t name_column = 0;
  while (row.next()) {
    if (labels.size() == 0 && row.size() == 2 && is_one_of(ascii_lower(trimmed(row[1])), "name channel node"))
      name_column = 1;
    if (row.size() <= name_column) throw Error("line {}: expected a group and a name", row.line_number());
    std::string_view name = trimmed(row[name_column]);
    // The command's own CSV puts an apostrophe before a formula.
    if (starts_with(name, "'") && starts_with(csv_cell(name.substr(1)), "'")) name.remove_prefix(1);
    const std::uint32_t channel = channels.add(name, row.line_number());
    if (channel >= names.size()) continue;
    if (row.size() < 2) throw Error("line {}: expected a name and its group", row.line_number());
    const std::string group = folded(trimmed(row[1 - name_column]));
    const bool header = labels.size() == 0 && is_one_of(group, "group label");
    if (group.empty() || header || is_one_of(group, "na n/a nan ?")) continue;
    const std::uint32_t label = labels.add(group, row.line_number());
    if (label >= kMaxGroups) throw Error("line {}: more groups than the limit of {}", row.line_number(), kMaxGroups);
    if (truth[channel] != kUnassigned && truth[channel] != label) {
      throw Error("line {}: {} already has another group", row.line_number(), in_quotes(name));
    }
    truth[channel] = static_cast<std::uint8_t>(label);
  }
  if (labels.size() == 0) throw Error("no row names a channel, such as {}, and its group", in_quotes(names[0]));
  return truth;
}

Score score_against(const Findings& findings, const std::string& truth_path) {
  const std::vector<std::uint8_t> truth = in_file(truth_path, [&] {
    Source source(truth_path);
    return read_truth(source, findings.names);
  });
  Scorecard card;
  for (std::size_t i = 0; i < truth.size(); ++i) card.add(findings.channels[i].group, truth[i]);
  Score score{card.scored(), {}};
  score.misplaced.reserve(card.misplaced());
  for (std::uint32_t i = 0; i < truth.size(); ++i) {
    if (truth[i] != kUnassigned && card.is_misplaced(findings.channels[i].group, truth[i]))
      score.misplaced.push_back(i);
  }
  return score;
}

}  // namespace bitflock::cli
