#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "simulate/writers.hpp"
#include "subcommands.hpp"
#include "support/text.hpp"

namespace bitflock::cli {
namespace {

constexpr std::uint64_t kDefaultSamples = 4000;

struct SimulateOptions {
  Scenario scenario;
  std::optional<std::uint64_t> samples;
  std::optional<Written> format;
  std::string output = "-";
  std::optional<std::string> truth;
  std::uint32_t seed = 1;
  bool in_order = false;
  bool levels = false;
};

std::vector<std::pair<std::string, std::optional<Written>>> formats() {
  return {{"csv", Written::csv}, {"tsv", Written::tsv},     {"bits", Written::bits},
          {"npy", Written::npy}, {"edges", Written::edges}, {"mtx", Written::mtx}};
}

Written format_of(const SimulateOptions& options) {
  if (options.format) return *options.format;
  const std::size_t dot = options.output.rfind('.');
  const std::string extension = dot == std::string::npos ? "" : ascii_lower(options.output.substr(dot + 1));
  for (const auto& [name, format] : formats()) {
    if (name == extension && format) return *format;
  }
  return options.scenario.is_graph() ? Written::mtx : Written::csv;
}

Simulation simulation_of(const SimulateOptions& options) {
  const Scenario scenario = completed(options.scenario);
  const Written format = format_of(options);
  const char* const model = name_of(scenario.family);
  if (format != Written::npy && scenario.is_graph() != (format == Written::edges || format == Written::mtx)) {
    throw UsageError("the {} model is written as {} or npy", model,
                     scenario.is_graph() ? "edges, mtx" : "csv, tsv, bits");
  }
  if (options.samples && scenario.is_graph()) throw UsageError("--samples does not apply to the {} model", model);
  if (options.samples == 0U && format == Written::npy) throw UsageError("an npy file cannot be endless (--samples 0)");
  if (options.levels && (scenario.family != Family::sensors || format == Written::bits)) {
    throw UsageError("--levels is for the sensors model, written as csv, tsv or npy");
  }
  if (options.truth) check_output_path(*options.truth, {options.output});
  return {scenario,     scenario.plant(options.in_order ? 0 : options.seed), format,
          options.seed, options.samples.value_or(kDefaultSamples),           options.levels};
}

void simulate(const SimulateOptions& options) {
  const Simulation simulation = simulation_of(options);
  Output output(options.output);
  // The truth is complete before the first byte of data, for a `detect --truth` further down the pipe.
  if (options.truth) {
    Output truth(*options.truth);
    write_truth(simulation, truth);
    truth.commit();
  }
  (simulation.scenario.is_graph() ? write_graph : write_stream)(simulation, output);
  output.commit();
}

}  // namespace

void add_simulate(Program& program) {
  auto& options = program.state<SimulateOptions>();
  Subcommand command =
      program.add("simulate", "Write a random stream or graph with known groups",
                  "  bitflock simulate sensors --sizes 12,6 --rate 0.1 | bitflock detect -\n"
                  "  bitflock simulate ising --alpha -0.5 --beta 1 --samples 500 -o spins.csv --truth truth.csv\n"
                  "  bitflock detect spins.csv --model ising --truth truth.csv\n"
                  "  bitflock simulate sbm --nodes 100000 --snr 1.5 -o network.edges");
  add_family_options(command, options.scenario);
  for (const Parameter& parameter : parameters()) {
    command.option(parameter.option_names(), parameter.value_name, options.scenario.*parameter.member, parameter.help);
  }
  command.section("Output");
  command.option("--samples", "N", options.samples, "Samples of a stream, or 0 for no end (4000)");
  command.option("-o,--output", "FILE", options.output, "Write here rather than to standard output");
  command.choice("--format", options.format, formats(), "By FILE's extension, or else csv or mtx");
  command.flag("--levels", options.levels, "sensors: write the real levels rather than who fired");
  command.option("--truth", "FILE", options.truth, "Write each channel's group here, as CSV");
  command.flag("--in-order", options.in_order, "List the channels group by group rather than shuffled");
  command.option("--seed", "N", options.seed, "The same seed gives the same data (1)").range(1, UINT32_MAX);
  command.action([&options] { simulate(options); });
}

}  // namespace bitflock::cli
