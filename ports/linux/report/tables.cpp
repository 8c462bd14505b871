// The result for programs: CSV and JSON.

#include <fmt/compile.h>

#include <cmath>

#include "report/reports.hpp"
#include "support/text.hpp"

namespace bitflock::cli {

void write_csv(const Findings& findings, Output& output) {
  const auto cell = [](std::optional<std::uint32_t> group) { return group ? std::to_string(*group) : ""; };
  output.write("name,group,guess,margin,note\n");
  for (std::uint32_t i = 0; i < findings.channels.size(); ++i) {
    const std::string margin = findings.guess(i) ? fmt::format(FMT_COMPILE("{:.2f}"), findings.channels[i].margin) : "";
    output.write(fmt::format(FMT_COMPILE("{},{},{},{},{}\n"), csv_cell(findings.names[i]), cell(findings.group(i)),
                             cell(findings.guess(i)), margin, findings.note(i)));
  }
}

Json json_fields(const Findings& findings) {
  const Result& result = findings.result;
  Json fields;
  fields.set("verdict", describe(result.verdict)).set("groups", result.groups);
  fields.set("supported_groups", result.supported_groups).set("more_groups", result.more_groups);
  fields.set("obstacle", result.obstacle == Obstacle::none ? Json() : Json(describe(result.obstacle)));
  fields.set("assigned", result.assigned).set("firm", result.firm);
  fields.set("evidence", result.evidence).set("doubt", result.doubt);
  if (findings.is_graph()) {
    fields.set("edges", findings.edges).set("avoiding", result.avoiding);
  } else {
    fields.set("samples", result.samples).set("effective_samples", result.effective_samples).set("drift", result.drift);
    fields.set("wild_values", result.wild_values).set("faulty", result.faulty);
  }
  Json representatives = Json::array();
  for (const auto& [group, channels] : findings.representatives) {
    Json names = Json::array(), entry;
    for (const std::uint32_t channel : channels) names.append(findings.names[channel]);
    entry.set("group", group).set("names", std::move(names));
    representatives.append(std::move(entry));
  }
  fields.set("representatives", std::move(representatives));
  if (findings.config.method == Method::sdp) fields.set("certified", result.certified).set("unique", result.unique);
  if (const auto& model = findings.couplings) {
    fields.set("alpha", model->alpha).set("beta", model->beta).set("phase", describe(phase(model->alpha, model->beta)));
  }
  if (findings.score) fields.set("scored", findings.score->scored).set("misplaced", findings.score->misplaced.size());
  Json notes = Json::array();
  for (const std::string& remark : findings.remarks()) notes.append(remark);
  fields.set("notes", std::move(notes));
  return fields;
}

// Channels are written one by one, since a million of them as one value would take gigabytes.
void write_json(const Findings& findings, const Json& fields, Output& output) {
  std::string head = fields.text();
  head.pop_back();
  output.write(head + R"(,"channels":[)");
  Json row;
  for (std::uint32_t i = 0; i < findings.channels.size(); ++i) {
    const std::string note = findings.note(i);
    row.set("name", findings.names[i]).set("group", findings.group(i)).set("guess", findings.guess(i));
    row.set("margin", findings.guess(i) ? Json(std::round(100.0 * findings.channels[i].margin) / 100) : Json());
    row.set("firm", findings.channels[i].firm);
    if (const ChannelResult& channel = findings.channels[i]; !findings.is_graph()) {
      row.set("strength", findings.guess(i) ? Json(std::round(1e4 * channel.strength) / 1e4) : Json());
      row.set("health", describe(channel.health)).set("wild_values", channel.wild_values);
    }
    row.set("note", note.empty() ? Json() : Json(note));
    output.write((i == 0 ? "" : ",") + row.text());
  }
  output.write("]}\n");
}

}  // namespace bitflock::cli
