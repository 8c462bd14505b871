#include "simulate/scenario.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "bitflock/ising_sampler.hpp"
#include "bitflock/truth.hpp"
#include "support/text.hpp"

namespace bitflock::cli {
namespace {

constexpr const char* kFamilyNames[] = {"ising", "curie-weiss",  "glauber",       "sensors",
                                        "sbm",   "gaussian-sbm", "dense-subgraph"};

void check_parameters(const Scenario& scenario) {
  for (const Parameter& parameter : parameters()) {
    const std::optional<double>& value = scenario.*parameter.member;
    if (!value) continue;
    if (!parameter.applies_to(scenario.family)) {
      throw UsageError("--{} does not apply to the {} model", parameter.name, name_of(scenario.family));
    }
    const bool in_range = *value >= parameter.low && *value <= parameter.high;
    if (!in_range || (parameter.whole && *value != std::floor(*value))) {
      throw UsageError("--{} must be a {}number from {} to {}, not {}", parameter.name, parameter.whole ? "whole " : "",
                       parameter.low, parameter.high, *value);
    }
  }
}

void set_default(std::optional<double>& setting, double value) { setting = setting.value_or(value); }

std::vector<std::uint32_t> default_sizes(const Scenario& scenario) {
  const auto channels = static_cast<std::uint32_t>(scenario.channels.value_or(scenario.is_graph() ? 300 : 64));
  if (scenario.size) {
    if (scenario.groups) throw UsageError("--size is for two groups; give --sizes in place of --size and --groups");
    const auto size = static_cast<std::uint32_t>(*scenario.size);
    if (size >= channels) throw UsageError("--size must be less than the {}", counted(channels, "channel"));
    return {channels - size, size};
  }
  const auto groups =
      static_cast<std::uint32_t>(scenario.groups.value_or(scenario.family == Family::curie_weiss ? 1 : 2));
  if (groups > channels) throw UsageError("{} cannot fill {} groups", counted(channels, "channel"), groups);
  std::vector<std::uint32_t> sizes(groups, channels / groups);
  std::fill_n(sizes.begin(), channels % groups, channels / groups + 1);
  return sizes;
}

void complete_sizes(Scenario& scenario) {
  const Family family = scenario.family;
  std::vector<std::uint32_t>& sizes = scenario.sizes;
  if (sizes.empty()) {
    sizes = default_sizes(scenario);
  } else if (scenario.channels || scenario.size || scenario.groups) {
    throw UsageError("--sizes takes the place of --channels, --size and --groups");
  } else if (family == Family::curie_weiss) {
    throw UsageError("--sizes does not apply to the curie-weiss model, which has no groups");
  } else if ((scenario.is_ising() || family == Family::dense_subgraph) && sizes.size() != 2) {
    throw UsageError("the {} model has two groups, but --sizes lists {}", name_of(family), sizes.size());
  } else if (sizes.size() > kMaxGroups || std::count(sizes.begin(), sizes.end(), 0) != 0) {
    throw UsageError("--sizes takes at most {} sizes, none of them 0", kMaxGroups);
  }
  const double total = std::accumulate(sizes.begin(), sizes.end(), 0.0);
  const std::uint32_t limit = family == Family::sbm ? kMaxNodes : scenario.is_graph() ? kMaxDenseNodes : kMaxChannels;
  if (total < 2 || total > limit) {
    throw UsageError("the {} model takes 2 to {} channels or nodes", name_of(family), with_commas(limit));
  }
  scenario.channels = total;
}

void complete_graph(Scenario& scenario) {
  const bool binary = scenario.family == Family::sbm;
  if (scenario.within && scenario.snr) throw UsageError("--snr sets --within, so give only one of them");
  set_default(scenario.across, binary ? 1 : 0);
  if (binary && std::min(scenario.across.value_or(0), scenario.within.value_or(0)) < 0) {
    throw UsageError("--within and --across set chances of an edge, which cannot be negative");
  }
  GraphModel model = scenario.graph_model();
  if (!scenario.within) model = with_signal_to_noise(model, scenario.snr.value_or(2 * recovery_threshold(model.kind)));
  if (binary && !scenario.within && !scenario.snr) {
    constexpr double kDensest = 0.9;  // A small graph has no room for the default ratio.
    model.within = std::min(model.within, kDensest * model.nodes / std::log(model.nodes));
  }
  scenario.within = model.within;
  set_default(scenario.snr, signal_to_noise(model));
  if (GraphSampler().start(nullptr, model, 1) != Status::ok) {
    throw UsageError(
        "with {} nodes, --within {:.4g} and --across {:.4g} give an edge a chance above 1; lower them or --snr",
        model.nodes, model.within, model.across);
  }
}

}  // namespace

const std::vector<Parameter>& parameters() {
  using F = Family;
  using S = Scenario;
  constexpr double kCoupling = kMaxCoupling;
  static const std::vector<Parameter> table = {
      {"channels", "P", &S::channels, {}, 2, kMaxNodes, true, "Channels (64), or nodes (300)"},
      {"size",
       "K",
       &S::size,
       {F::ising, F::glauber, F::sensors, F::sbm, F::gaussian_sbm, F::dense_subgraph},
       1,
       kMaxNodes,
       true,
       "Members of group 1, which is the dense one (half)"},
      {"groups",
       "K",
       &S::groups,
       {F::sensors, F::sbm, F::gaussian_sbm},
       1,
       kMaxGroups,
       true,
       "sensors, sbm, gaussian-sbm: equal groups (2)"},
      {"alpha",
       "A",
       &S::alpha,
       {F::ising, F::glauber},
       -kCoupling,
       kCoupling,
       false,
       "ising, glauber: coupling across blocks (0)"},
      {"beta",
       "B",
       &S::beta,
       {F::ising, F::curie_weiss, F::glauber},
       -kCoupling,
       kCoupling,
       false,
       "ising, curie-weiss, glauber: coupling within blocks (1)"},
      {"updates", "N", &S::updates, {F::glauber}, 1, 1e9, true, "glauber: spins redrawn between samples (P)"},
      {"rho", "R", &S::rho, {F::sensors}, 0, 1, false, "sensors: the group's share of a level's variance (0.25)"},
      {"rate", "R", &S::rate, {F::sensors}, 1e-9, 1, false, "sensors: how often a channel fires (0.5)"},
      {"max-rate", "R", &S::max_rate, {F::sensors}, 1e-9, 1, false, "sensors: spread the rates from --rate to this"},
      {"common", "G", &S::common, {F::sensors}, -1e3, 1e3, false, "sensors: gain of a signal common to all (0)"},
      {"max-common",
       "G",
       &S::max_common,
       {F::sensors},
       -1e3,
       1e3,
       false,
       "sensors: spread the gains from --common to this"},
      {"within",
       "A",
       &S::within,
       {F::sbm, F::gaussian_sbm, F::dense_subgraph},
       -1e20,
       1e20,
       false,
       "Graphs: inside a group, an edge's chance is A log n / n, or its mean A sqrt(log n / n)"},
      {"across",
       "B",
       &S::across,
       {F::sbm, F::gaussian_sbm, F::dense_subgraph},
       -1e20,
       1e20,
       false,
       "Graphs: the same elsewhere (1 for sbm, otherwise 0)"},
      {"noise",
       "T",
       &S::noise,
       {F::gaussian_sbm, F::dense_subgraph},
       1e-20,
       1e20,
       false,
       "gaussian-sbm, dense-subgraph: deviation of a weight (1)"},
      {"snr",
       "S",
       &S::snr,
       {F::sbm, F::gaussian_sbm, F::dense_subgraph},
       0,
       1e6,
       false,
       "Graphs: set --within by this signal-to-noise ratio (twice the threshold of recovery)"},
  };
  return table;
}

bool Parameter::applies_to(Family family) const {
  return families.empty() || std::count(families.begin(), families.end(), family) != 0;
}

std::string Parameter::option_names() const {
  return fmt::format("--{}{}", name, member == &Scenario::channels ? ",--nodes" : "");
}

const char* name_of(Family family) { return kFamilyNames[static_cast<std::size_t>(family)]; }

Option add_model_argument(Subcommand& command, Scenario& scenario, const std::vector<Family>& families,
                          const std::string& help) {
  std::vector<std::pair<std::string, Family>> choices;
  choices.reserve(families.size());
  for (const Family family : families) choices.emplace_back(name_of(family), family);
  return command.choice("MODEL", scenario.family, choices, help);
}

void add_family_options(Subcommand& command, Scenario& scenario) {
  std::vector<Family> families;
  while (families.size() < std::size(kFamilyNames)) families.push_back(static_cast<Family>(families.size()));
  add_model_argument(command, scenario, families, "Four kinds of stream, then three kinds of graph").required();
  command.section("The model");
  command.option("--sizes", "K,K...", scenario.sizes, "Members of each group, in place of --channels");
}

Scenario completed(Scenario scenario) {
  check_parameters(scenario);
  complete_sizes(scenario);
  if (scenario.is_graph()) complete_graph(scenario);
  if (scenario.is_ising()) {
    set_default(scenario.beta, 1);
    set_default(scenario.alpha, 0);
  }
  return scenario;
}

IsingModel Scenario::ising_model() const {
  return {channel_count(), alpha.value_or(0), beta.value_or(0), sizes.size() > 1 ? sizes[1] : 0};
}

GraphModel Scenario::graph_model() const {
  const GraphKind kind = family == Family::sbm            ? GraphKind::binary_sbm
                         : family == Family::gaussian_sbm ? GraphKind::gaussian_sbm
                                                          : GraphKind::dense_subgraph;
  return {kind, channel_count(), within.value_or(0), across.value_or(0), noise.value_or(1)};
}

std::vector<std::uint8_t> Scenario::plant(std::uint32_t seed) const {
  std::vector<std::uint8_t> labels(channel_count());
  plant_groups(labels.data(), sizes.data(), static_cast<std::uint32_t>(sizes.size()), seed);
  return labels;
}

}  // namespace bitflock::cli
