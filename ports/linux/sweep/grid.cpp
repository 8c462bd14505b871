#include "sweep/grid.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "bitflock/detector.hpp"
#include "support/text.hpp"

namespace bitflock::cli {
namespace {

constexpr std::size_t kMaxPoints = 100000;

std::size_t index_of(std::optional<double> Scenario::*member) {
  const auto& table = parameters();
  const auto is_it = [member](const Parameter& parameter) { return parameter.member == member; };
  return static_cast<std::size_t>(std::find_if(table.begin(), table.end(), is_it) - table.begin());
}

std::vector<Scenario> scenarios_of(const GridOptions& options) {
  const std::size_t alpha = index_of(&Scenario::alpha);
  const std::size_t beta = index_of(&Scenario::beta);
  if (options.paired && options.axes[alpha].size() != options.axes[beta].size()) {
    throw UsageError("--paired needs as many values of --alpha as of --beta");
  }
  std::vector<Scenario> scenarios = {options.scenario};
  for (std::size_t axis = 0; axis < options.axes.size(); ++axis) {
    const std::vector<double>& values = options.axes[axis];
    if (values.empty() || (options.paired && axis == beta)) continue;
    if (scenarios.size() * values.size() > kMaxPoints) {
      throw UsageError("a sweep takes at most {} models", with_commas(kMaxPoints));
    }
    std::vector<Scenario> combined;
    for (Scenario scenario : scenarios) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        scenario.*parameters()[axis].member = values[i];
        if (options.paired && axis == alpha) scenario.beta = options.axes[beta][i];
        combined.push_back(scenario);
      }
    }
    scenarios = std::move(combined);
  }
  return scenarios;
}

Config config_of(const Scenario& scenario, bool general, Method method, bool refine) {
  Config config;
  config.channels = scenario.channel_count();
  config.groups = static_cast<std::uint32_t>(scenario.sizes.size());
  config.input = scenario.is_graph() ? Input::graph : Input::binary;
  config.method = method;
  config.refine = refine;
  config.copy = !scenario.is_graph();
  if (config.groups < 2) throw UsageError("a sweep needs a model with two or more groups to recover");
  if (!general && config.groups == 2 && scenario.family != Family::sensors) {
    const bool dense = scenario.family == Family::dense_subgraph;
    config.model = scenario.is_ising() ? Model::ising : dense ? Model::dense_subgraph : Model::sbm;
    config.size = scenario.sizes[1];
  }
  if (method == Method::exact && (config.model == Model::general || config.channels > kMaxExactChannels)) {
    throw UsageError("--method exact needs a named model of two groups, and at most {} channels", kMaxExactChannels);
  }
  if (check(config) == Status::too_large)
    throw UsageError("--method sdp takes at most {} channels", with_commas(kMaxSdpChannels));
  return config;
}

}  // namespace

const char* name_of(Method method) {
  return method == Method::spectral ? "spectral" : method == Method::sdp ? "sdp" : "exact";
}

std::vector<Setting> settings_of(const GridPoint& point) {
  std::vector<Setting> settings;
  for (const Parameter& parameter : parameters()) {
    const std::optional<double>& value = point.scenario.*parameter.member;
    const bool nodes = parameter.member == &Scenario::channels && point.scenario.is_graph();
    if (value) settings.push_back({nodes ? "nodes" : parameter.name, fmt::format("{:.8g}", *value), value});
  }
  settings.push_back({"method", name_of(point.config.method), {}});
  settings.push_back({"refine", point.config.refine ? "yes" : "no", {}});
  return settings;
}

void parse_axis(const std::string& text, bool whole, std::vector<double>& values) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, ':');) parts.push_back(part);
  if (parts.size() <= 1) return parse_argument(text, values.emplace_back());

  const bool by_ratio = parts.size() == 4 && parts[3] == "log";
  if (parts.size() != 3 && !by_ratio)
    throw UsageError("{} is not LOW:HIGH:COUNT or LOW:HIGH:COUNT:log", in_quotes(text));
  double low = 0;
  double high = 0;
  std::uint32_t count = 0;
  parse_argument(parts[0], low);
  parse_argument(parts[1], high);
  parse_argument(parts[2], count);
  if (count < 2 || count > kMaxPoints) throw UsageError("a range has 2 to {} values", with_commas(kMaxPoints));
  if (by_ratio && std::min(low, high) <= 0) throw UsageError("the log range {} must be positive", in_quotes(text));
  for (std::uint32_t i = 0; i < count; ++i) {
    const double share = i / (count - 1.0);
    double value = by_ratio ? low * std::pow(high / low, share) : low + (high - low) * share;
    // Rounding makes 0.3 of 0.30000000000000004, and 0 of what should be.
    if (std::abs(value) < 1e-12 * std::abs(high - low) && !by_ratio) value = 0;
    parse_argument(fmt::format("{:.12g}", whole ? std::round(value) : value), value);
    if (values.empty() || values.back() != value) values.push_back(value);
  }
}

std::vector<GridPoint> expand(const GridOptions& options) {
  const std::vector<Method> methods = options.methods.empty() ? std::vector{Method::spectral} : options.methods;
  const std::vector<bool> refine = options.refine.empty() ? std::vector{true} : options.refine;
  std::vector<GridPoint> points;
  for (const Scenario& given : scenarios_of(options)) {
    const Scenario scenario = completed(given);
    if (scenario.is_ising() && scenario.sizes.size() == 2 && scenario.alpha >= scenario.beta) continue;
    for (const Method method : methods) {
      for (const bool swaps : refine) points.push_back({scenario, config_of(scenario, options.general, method, swaps)});
    }
  }
  if (points.empty()) throw UsageError("there are groups to recover only when --alpha is less than --beta");
  return points;
}

}  // namespace bitflock::cli
