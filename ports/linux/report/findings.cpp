#include "report/findings.hpp"

#include <algorithm>
#include <map>

#include "bitflock/counts.hpp"
#include "bitflock/moments.hpp"
#include "bitflock/truth.hpp"
#include "support/text.hpp"

namespace bitflock::cli {
namespace {

// The fewest channels among which a faulty one can be told from the others.
constexpr std::uint32_t kRepresentatives = 3;
// For the notes that name channels.
constexpr std::size_t kMostNamed = 3, kNameWidth = 24;

std::optional<IsingModel> fit_couplings(const Detector& detector, const std::vector<ChannelResult>& channels) {
  IsingModel model;
  model.channels = static_cast<std::uint32_t>(channels.size());
  std::vector<std::uint8_t> labels;
  for (const ChannelResult& channel : channels) {
    if (channel.group > 1) return std::nullopt;
    labels.push_back(channel.group);
    model.size += channel.group;
  }
  std::vector<float> scratch(channels.size());
  if (fit(model, observed_moments(*detector.matrix(), labels.data(), scratch.data())) != Status::ok)
    return std::nullopt;
  return model;
}

std::string explain_obstacle(const Findings& findings) {
  const std::string noun = findings.noun();
  switch (findings.result.obstacle) {
    case Obstacle::none:
    case Obstacle::no_evidence: break;
    case Obstacle::drift: return "the channels' levels drift";
    case Obstacle::inverted: return "some channel runs against a group";
    case Obstacle::unknown_pairs: return "some channels were too seldom seen together";
    case Obstacle::more_groups: return "the data hold more groups";
    case Obstacle::fewer_groups: return "the data support fewer groups";
    case Obstacle::unexplained: return "the groups may leave a pattern unexplained";
    case Obstacle::little_evidence: return "the groups have only just emerged from the noise, or rest on a few samples";
    case Obstacle::moving: return "some " + noun + " is part-way through a move";
    case Obstacle::unsure_channels:
      return findings.result.firm < findings.result.assigned ? "the others are in doubt"
                                                             : "small doubts about many " + noun + "s add up";
  }
  return "";
}

std::string describe_wild_values(const Findings& findings) {
  std::vector<std::uint32_t> hit;
  for (std::uint32_t i = 0; i < findings.channels.size(); ++i) {
    if (findings.channels[i].wild_values != 0) hit.push_back(i);
  }
  const auto wild = [&](std::uint32_t channel) { return findings.channels[channel].wild_values; };
  std::stable_sort(hit.begin(), hit.end(), [&](auto a, auto b) { return wild(a) > wild(b); });
  std::string places;
  for (std::size_t i = 0; i < std::min(hit.size(), kMostNamed); ++i) {
    places += fmt::format("{}{} in {}", i == 0 ? "" : ", ", with_commas(wild(hit[i])),
                          shortened(findings.names[hit[i]], kNameWidth));
  }
  if (hit.size() > kMostNamed) places += ", and more in " + counted(hit.size() - kMostNamed, "other channel");
  return fmt::format("set aside {}, far from all other readings: {}; --keep-wild keeps them",
                     counted(findings.result.wild_values, "wild value"), places);
}

std::string describe_faults(const Findings& findings) {
  std::string text = counted(findings.result.faulty, "faulty channel") + ":";
  std::size_t named = 0;
  for (std::uint32_t i = 0; i < findings.channels.size(); ++i) {
    if (findings.channels[i].health == Health::ok) continue;
    if (named == 2 * kMostNamed) return text + ", and more";
    text += fmt::format("{} {} is {}", named++ == 0 ? "" : ",", shortened(findings.names[i], kNameWidth),
                        describe(findings.channels[i].health));
  }
  return text;
}

}  // namespace

Findings::Findings(Detector& detector, const Names& channel_names, Notes input_notes)
    : config(detector.config()), result(detector.result()), names(channel_names), notes(std::move(input_notes)) {
  channels.reserve(config.channels);
  for (std::uint32_t i = 0; i < config.channels; ++i) channels.push_back(detector.channel(i));
  for (const ChannelResult& channel : channels) {
    if (result.verdict == Verdict::none || channel.group == kUnassigned || representatives.count(channel.group) != 0)
      continue;
    std::vector<std::uint32_t>& best = representatives[channel.group];
    best.resize(kRepresentatives);
    best.resize(detector.representatives(channel.group, best.data(), kRepresentatives));
  }
  if (!is_graph() && config.half_life == 0) {
    halvings = detector.counts() != nullptr ? detector.counts()->halvings() : detector.moments()->halvings();
  }
  // The fit is for plain spins, which polarity flips and detrending would no longer be.
  if (config.model == Model::ising && !is_graph() && !config.ignore_polarity && config.detrend == 0) {
    couplings = fit_couplings(detector, channels);
  }
}

std::optional<std::uint32_t> Findings::guess(std::uint32_t channel) const {
  if (channels[channel].group == kUnassigned) return std::nullopt;
  return channels[channel].group;
}

std::optional<std::uint32_t> Findings::group(std::uint32_t channel) const {
  return result.verdict == Verdict::none ? std::nullopt : guess(channel);
}

std::string Findings::note(std::uint32_t channel) const {
  if (channels[channel].off) return "switched off";
  return channels[channel].inverted ? "inverted" : describe(channels[channel].reason);
}

std::string Findings::headline() const {
  const std::string found = result.verdict == Verdict::none ? "no evidence of groups" : counted(result.groups, "group");
  return fmt::format("{}: {} among {}, from {}", describe(result.verdict), found, counted(config.channels, noun()),
                     is_graph() ? counted(edges, "edge") : counted(result.samples, "sample"));
}

std::string Findings::standing() const {
  if (result.verdict == Verdict::none) return "";
  const std::string firm = fmt::format("{} of {} firm", with_commas(result.firm), with_commas(result.assigned));
  return result.verdict == Verdict::settled ? firm : firm + "; not settled, because " + explain_obstacle(*this);
}

Notes Findings::remarks() const {
  Notes remarks;
  const bool found = result.verdict != Verdict::none;
  if (result.faulty != 0) remarks.push_back(describe_faults(*this));
  if (result.drift) {
    remarks.emplace_back(
        "the channels' levels drift, which can pass for groups; --detrend N removes drift slower than N samples");
  }
  if (found && result.more_groups) {
    remarks.emplace_back(config.auto_groups ? "some group splits further"
                                            : "the data hold more groups than these; try --groups auto");
  }
  const std::uint32_t supported = found ? result.supported_groups : result.groups;
  if (!config.auto_groups && supported < config.groups && (found || supported >= 2)) {
    remarks.push_back(fmt::format("the data support only {} of the {} groups asked for{}", supported, config.groups,
                                  found && config.model == Model::general ? "; try --groups auto" : ""));
  }
  const auto inverted = [](const ChannelResult& channel) { return channel.inverted; };
  if (!config.ignore_polarity && std::any_of(channels.begin(), channels.end(), inverted)) {
    remarks.emplace_back("some channels run against a group, as active-low ones do; --ignore-polarity puts them in it");
  }
  if (result.avoiding) remarks.emplace_back("the groups avoid each other: edges run between them rather than within");
  if (config.method == Method::sdp) {
    remarks.emplace_back(result.unique      ? "certificate: this split is the SDP's only optimum"
                         : result.certified ? "certificate: the SDP is solved to a proved bound"
                                            : "no certificate: the SDP's optimum is not proved");
  }
  if (couplings) {
    remarks.push_back(fmt::format("fitted couplings: alpha {:.3g}, beta {:.3g} ({} phase)", couplings->alpha,
                                  couplings->beta, describe(phase(couplings->alpha, couplings->beta))));
  }
  if (result.wild_values != 0) remarks.push_back(describe_wild_values(*this));
  if (halvings != 0) {
    remarks.push_back(fmt::format("the counts were halved {} to stay in range, so older samples count for less",
                                  counted(halvings, "time")));
  }
  remarks.insert(remarks.end(), notes.begin(), notes.end());
  return remarks;
}

Score score_against(const Findings& findings, const Truth& truth) {
  Scorecard card;
  for (std::size_t i = 0; i < truth.size(); ++i) card.add(findings.channels[i].group, truth[i]);
  Score score{card.scored(), {}};
  score.misplaced.reserve(card.misplaced());
  for (std::uint32_t i = 0; i < truth.size(); ++i) {
    if (truth[i] != kUnassigned && card.is_misplaced(findings.channels[i].group, truth[i])) {
      score.misplaced.push_back(i);
    }
  }
  return score;
}

std::string Members::title() const {
  return group != kUnassigned ? fmt::format("group {}", group) : fmt::format("unassigned, {}", describe(reason));
}

std::vector<Members> list_members(const Findings& findings) {
  std::map<std::pair<std::uint8_t, Reason>, std::vector<std::uint32_t>> sorted;
  for (std::uint32_t i = 0; i < findings.channels.size(); ++i) {
    sorted[{findings.channels[i].group, findings.channels[i].reason}].push_back(i);
  }
  std::vector<Members> lists;
  lists.reserve(sorted.size());
  for (auto& [key, channels] : sorted) lists.push_back({key.first, key.second, std::move(channels)});
  return lists;
}

}  // namespace bitflock::cli
