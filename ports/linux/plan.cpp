#include <algorithm>
#include <cmath>
#include <string>

#include "bitflock/planner.hpp"
#include "simulate/scenario.hpp"
#include "subcommands.hpp"
#include "support/json.hpp"
#include "support/output.hpp"
#include "support/text.hpp"

namespace bitflock::cli {
namespace {

struct PlanOptions {
  Scenario scenario;
  std::optional<double> confidence;
  Method method = Method::spectral;
  bool json = false;
};

// The same facts as lines of text and as JSON.
class Report {
 public:
  void add(const char* key, Json value, const char* label, const std::string& text) {
    json_.set(key, std::move(value));
    lines_ += fmt::format("{:<18}{}\n", label, text);
  }
  void add_count(const char* key, double count, const char* label, const char* remark) {
    if (std::isnan(count)) {
      json_.set(key, Json());
    } else {
      const auto whole = static_cast<std::uint64_t>(std::min(count, 1e18));
      add(key, whole, label, with_commas(whole) + remark);
    }
  }

  std::string text(bool json) const { return json ? json_.text() + "\n" : lines_; }

 private:
  Json json_;
  std::string lines_;
};

std::string ten_places(double value) { return fmt::format("{:.10f}", std::abs(value) < 5e-11 ? 0 : value); }

void report_ising(const IsingModel& model, const PlanOptions& options, Report& report) {
  if (model.alpha >= model.beta) throw UsageError("there are groups to recover only when --alpha is less than --beta");
  if (model.channels < 4) throw UsageError("a plan needs at least 4 channels");
  const double confidence = options.confidence.value_or(0.99);
  Plan plan;
  const Status status = make_plan(model, confidence, options.method, plan);
  if (status == Status::too_large) throw Error("this model needs more than 10^15 samples");
  check(status);

  const char* const phase_name = describe(phase(model.alpha, model.beta));
  const IsingMoments moments = exact_moments(model);
  const double divergence = swap_divergence(model);
  report.add_count("samples", plan.samples, "samples needed", ", to place every channel right with --model ising");
  report.add("confidence", confidence, "confidence", fmt::format("{:g}%", 100 * confidence));
  report.add_count("lower_bound", std::floor(plan.lower_bound), "lower bound",
                   ": so few defeat any method (Theorem 3.7)");
  report.add_count("upper_bound", std::ceil(plan.upper_bound), "upper bound",
                   ": so many suffice for the SDP (Theorem 3.3)");
  report.add_count("ram_bytes", static_cast<double>(plan.bytes), "RAM", " bytes for the detector, on this machine");
  report.add("phase", phase_name, "phase", phase_name);
  report.add("delta", moments.within, "Delta", ten_places(moments.within) + ", the covariance within a block");
  report.add("omega", moments.across, "Omega", ten_places(moments.across) + ", the covariance across");
  report.add("swap_divergence", divergence, "KL of a swap", fmt::format("{:.6g} a sample", divergence));
}

void report_graph(const GraphModel& model, Report& report) {
  const double ratio = signal_to_noise(model);
  const double threshold = recovery_threshold(model.kind);
  const double needed = with_signal_to_noise(model, threshold).within;
  report.add("snr", ratio, "SNR", fmt::format("{:.4g}", ratio));
  report.add("threshold", threshold, "threshold",
             fmt::format("{:g}, for two equal groups as the graph grows", threshold));
  report.add("recoverable", ratio > threshold, "exact recovery", ratio > threshold ? "possible" : "impossible");
  report.add("within_at_threshold", needed, "threshold at", fmt::format("--within {:.4g}", needed));
}

void plan(const PlanOptions& options) {
  const Scenario scenario = completed(options.scenario);
  Report report;
  if (!scenario.is_graph()) {
    report_ising(scenario.ising_model(), options, report);
  } else if (options.confidence || scenario.size) {
    throw UsageError("--confidence and --size apply only to the ising model");
  } else {
    report_graph(scenario.graph_model(), report);
  }
  Output output;
  output.write(report.text(options.json));
  output.commit();
}

}  // namespace

void add_plan(Program& program) {
  auto& options = program.state<PlanOptions>();
  Subcommand command = program.add("plan", "Work out how much data exact recovery takes",
                                   "  bitflock plan --channels 128 --alpha -0.5 --beta 1 --confidence 0.9\n"
                                   "  bitflock plan sbm --within 9 --across 2");
  const std::vector<Family> families = {Family::ising, Family::sbm, Family::gaussian_sbm, Family::dense_subgraph};
  add_model_argument(command, options.scenario, families, "The model (ising)");
  for (const Parameter& parameter : parameters()) {
    const auto applies = [&](Family family) { return parameter.applies_to(family); };
    if (std::none_of(families.begin(), families.end(), applies) || parameter.member == &Scenario::groups) continue;
    command.option(parameter.option_names(), parameter.value_name, options.scenario.*parameter.member, parameter.help);
  }
  command.option("--confidence", "C", options.confidence, "Chance of placing every channel right (0.99)")
      .range(0.5, 0.999999);
  command.choice("--method", options.method, {{"spectral", Method::spectral}, {"sdp", Method::sdp}},
                 "The method to size the RAM for (spectral)");
  command.flag("--json", options.json, "Write JSON");
  command.action([&options] { plan(options); });
}

}  // namespace bitflock::cli
