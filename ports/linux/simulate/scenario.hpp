#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bitflock/graph_models.hpp"
#include "bitflock/ising_theory.hpp"
#include "support/arguments.hpp"
#include "support/error.hpp"

namespace bitflock::cli {

inline constexpr std::uint32_t kMaxDenseNodes = 16384;

enum class Family : std::uint8_t { ising, curie_weiss, glauber, sensors, sbm, gaussian_sbm, dense_subgraph };

// A random model as the options of `simulate` and `sweep` describe it.
struct Scenario {
  Family family = Family::ising;
  std::vector<std::uint32_t> sizes;
  std::optional<double> channels, size, groups;
  std::optional<double> alpha, beta, updates;
  std::optional<double> rho, rate, max_rate, common, max_common;
  std::optional<double> within, across, noise, snr;

  bool is_graph() const { return family >= Family::sbm; }
  bool is_ising() const { return family < Family::sensors; }

  // These need a scenario that has been through completed().
  std::uint32_t channel_count() const { return static_cast<std::uint32_t>(channels.value_or(0)); }
  IsingModel ising_model() const;
  GraphModel graph_model() const;
  // Each channel's true group, shuffled unless `seed` is 0.
  std::vector<std::uint8_t> plant(std::uint32_t seed) const;
};

// A number of a Scenario, and its option.
struct Parameter {
  const char* name;
  const char* value_name;
  std::optional<double> Scenario::*member;
  std::vector<Family> families;  // Those it applies to; all if empty.
  double low;
  double high;
  bool whole;
  const char* help;

  bool applies_to(Family family) const;
  std::string option_names() const;
};

const std::vector<Parameter>& parameters();
const char* name_of(Family family);

Option add_model_argument(Subcommand& command, Scenario& scenario, const std::vector<Family>& families,
                          const std::string& help);
// Adds a MODEL argument that takes every family, and --sizes.
void add_family_options(Subcommand& command, Scenario& scenario);

// With the defaults filled in, `sizes` included. Throws UsageError for a setting that is out of range or out of place.
Scenario completed(Scenario scenario);

}  // namespace bitflock::cli
