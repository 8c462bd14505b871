#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "bitflock/planner.hpp"
#include "subcommands.hpp"
#include "support/output.hpp"
#include "support/progress.hpp"
#include "support/text.hpp"
#include "sweep/plot.hpp"
#include "sweep/trials.hpp"

namespace bitflock::cli {
namespace {

constexpr double kMaxSamples = 1e12;

struct SweepOptions {
  GridOptions grid;
  TrialOptions trials;
  std::optional<double> target;
  std::vector<double> samples;
  std::uint64_t max_samples = 1000000;
  std::string output = "-";
  std::string plot;
  std::string constant_plot;
};

// The counts at which to solve: {0} for a graph, and none under --target.
std::vector<std::uint64_t> sample_counts(const SweepOptions& options) {
  const Scenario& scenario = options.grid.scenario;
  const bool target = options.target.has_value();
  if (!options.constant_plot.empty() && !(target && scenario.is_ising())) {
    throw UsageError("--plot-constant needs --target and an Ising model");
  }
  if (scenario.is_graph()) {
    if (target || !options.samples.empty()) throw UsageError("--samples and --target apply only to streams");
    return {0};
  }
  if (target != options.samples.empty()) throw UsageError("give either --samples or --target");
  std::vector<std::uint64_t> counts;
  for (const double count : options.samples) {
    if (count < 1 || count > kMaxSamples || count != std::floor(count)) {
      throw UsageError("--samples must be whole numbers from 1 to 1e12, not {}", count);
    }
    counts.push_back(static_cast<std::uint64_t>(count));
  }
  std::sort(counts.begin(), counts.end());
  counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
  return counts;
}

Outcome measure_need(const GridPoint& point, double target, const SweepOptions& options,
                     const std::function<void(std::uint32_t)>& report) {
  constexpr double kBlindGuess = 100;
  Outcome outcome{point, {}, {}, {}};
  const IsingModel model = point.scenario.ising_model();
  Plan plan;
  plan.samples = kBlindGuess;
  if (point.scenario.is_ising()) {
    const Status status = make_plan(model, target, Method::spectral, plan);
    if (status == Status::too_large) return outcome;
    if (status == Status::ok && point.scenario.family == Family::ising) outcome.planned = plan.samples;
  }
  outcome.tally = find_need(point, target, plan.samples, options.max_samples, options.trials, report);
  if (outcome.tally && point.scenario.is_ising()) {
    const IsingMoments moments = exact_moments(model);
    outcome.constant = static_cast<double>(outcome.tally->samples) * (model.beta - model.alpha) *
                       (moments.within - moments.across) / std::log(model.channels);
  }
  return outcome;
}

void write_row(const Outcome& outcome, bool with_header, const SweepOptions& options, Output& output) {
  std::vector<Setting> cells = settings_of(outcome.point);
  const auto add = [&](const char* name, const char* format, std::optional<double> value) {
    cells.push_back({name, value ? fmt::format(fmt::runtime(format), *value) : "", value});
  };
  const Tally tally = outcome.tally.value_or(Tally{});
  const auto if_measured = [&](double value) { return outcome.tally ? std::optional(value) : std::nullopt; };
  if (!outcome.point.scenario.is_graph()) add("samples", "{:.0f}", if_measured(static_cast<double>(tally.samples)));
  add("trials", "{:.0f}", options.trials.trials);
  add("recovered", "{:.4g}", if_measured(tally.rate()));
  const std::vector<Method>& methods = options.grid.methods;
  if (std::count(methods.begin(), methods.end(), Method::sdp) != 0) {
    const Config& config = outcome.point.config;
    const bool provable = config.method == Method::sdp && config.model != Model::general;
    add("tight", "{:.4g}",
        provable ? if_measured(static_cast<double>(tally.tight) / options.trials.trials) : std::nullopt);
  }
  add("misplaced", "{:.4g}", if_measured(static_cast<double>(tally.misplaced) / options.trials.trials));
  if (options.target && outcome.point.scenario.is_ising()) {
    add("planned", "{:.0f}", outcome.planned);
    add("constant", "{:.3g}", outcome.constant);
  }
  const auto write_line = [&](std::string Setting::*part) {
    for (const Setting& cell : cells) output.print("{}{}", cell.*part, &cell == &cells.back() ? '\n' : ',');
  };
  if (with_header) write_line(&Setting::name);
  write_line(&Setting::text);
}

// Tries the files before the run, so that a bad path does not waste it.
void check_outputs(const SweepOptions& options) {
  check_output_path(options.output);
  if (!options.plot.empty()) check_output_path(options.plot, {options.output});
  if (!options.constant_plot.empty()) check_output_path(options.constant_plot, {options.output, options.plot});
}

void sweep(const SweepOptions& options) {
  const std::vector<GridPoint> points = expand(options.grid);
  const std::vector<std::uint64_t> counts = sample_counts(options);
  check_outputs(options);

  std::vector<Outcome> outcomes;
  {
    const std::uint64_t trials = options.trials.trials;
    Progress progress("sweeping", points.size() * trials);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const auto report = [&](std::uint32_t done) { progress.update(i * trials + done); };
      if (options.target) {
        outcomes.push_back(measure_need(points[i], *options.target, options, report));
        continue;
      }
      for (const Tally& tally : run_trials(points[i], counts, options.trials, report)) {
        outcomes.push_back({points[i], tally, {}, {}});
      }
    }
  }
  Output table(options.output);
  for (const Outcome& outcome : outcomes) write_row(outcome, &outcome == outcomes.data(), options, table);
  const auto draw = [&](const std::string& path, bool constant) {
    if (path.empty()) return;
    Output picture(path);
    picture.write(plot_sweep(outcomes, {options.target, constant}));
    picture.commit();
  };
  draw(options.plot, false);
  draw(options.constant_plot, true);
  table.commit();
}

void add_detector_options(Subcommand& command, GridOptions& grid) {
  command.section("The detector");
  const auto take_method = [&grid](const std::string& word) {
    for (const Method method : {Method::spectral, Method::sdp, Method::exact}) {
      if (ascii_lower(word) == name_of(method)) return grid.methods.push_back(method);
    }
    throw UsageError("{} is not one of spectral, sdp, exact", in_quotes(word));
  };
  const auto take_refine = [&grid](const std::string& word) {
    const std::string answer = ascii_lower(word);
    if (answer != "yes" && answer != "no") throw UsageError("{} is not yes or no", in_quotes(word));
    grid.refine.push_back(answer == "yes");
  };
  command.custom("--method", "LIST", "Of spectral, sdp and exact (spectral)", take_method).list();
  command.custom("--refine", "LIST", "Of yes and no, which is the papers' own answer (yes)", take_refine).list();
  command.flag("--general", grid.general, "Use the general method rather than the model's own");
}

}  // namespace

void add_sweep(Program& program) {
  auto& options = program.state<SweepOptions>();
  Subcommand command = program.add(
      "sweep", "Measure how often groups are recovered exactly, over a grid of models",
      "  bitflock sweep ising --samples 400:1600:9 --refine yes,no --plot rates.svg\n"
      "  bitflock sweep ising --channels 16:64:3:log --target 0.9\n"
      "  bitflock sweep sbm --snr 0.5:1.5:11 --nodes 200,800 --plot sbm.svg -o sbm.csv\n"
      "\n"
      "The model's numbers and --samples take lists, such as 1,2,5, and ranges: LOW:HIGH:COUNT is evenly spaced, and\n"
      "LOW:HIGH:COUNT:log rises by a constant ratio. Every combination is tried.");
  add_family_options(command, options.grid.scenario);
  const auto add_axis = [&](const std::string& names, const char* value_name, const char* help, bool whole,
                            std::vector<double>& values) {
    const auto take = [whole, &values](const std::string& text) { parse_axis(text, whole, values); };
    command.custom(names, value_name, help, take).list();
  };
  for (std::size_t i = 0; i < parameters().size(); ++i) {
    const Parameter& parameter = parameters()[i];
    add_axis(parameter.option_names(), parameter.value_name, parameter.help, parameter.whole, options.grid.axes[i]);
  }
  command.flag("--paired", options.grid.paired, "Take --alpha and --beta side by side rather than crossed");
  add_detector_options(command, options.grid);

  command.section("The measurement");
  add_axis("--samples", "N", "Streams: measure the rate of recovery at these lengths", true, options.samples);
  command.option("--target", "RATE", options.target, "Streams: find the samples needed for this rate instead")
      .range(0.5, 0.999999);
  command.option("--max-samples", "N", options.max_samples, "Where --target gives up (1e6)").range(1, kMaxSamples);
  command.option("--trials", "N", options.trials.trials, "At each point (100)").range(1, 1e9);
  command.option("--seed", "N", options.trials.seed, "The same seed gives the same table (1)");
  command.option("--threads", "N", options.trials.threads, "Trials to run at once (one a core)").range(1, 1024);
  command.section("Output");
  command.option("-o,--output", "FILE", options.output, "Write the CSV here rather than to standard output");
  command.option("--plot", "FILE.svg", options.plot, "Draw curves, or a map for a grid of --alpha and --beta");
  command.option("--plot-constant", "FILE.svg", options.constant_plot, "With --target, draw the Ising constant C*");
  command.action([&options] { sweep(options); });
}

}  // namespace bitflock::cli
