#include "analysis/owned_detector.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace bitflock::cli {
namespace {

void explain_refusal(const Config& config) {
  const std::string count = counted(config.channels, config.input == Input::graph ? "node" : "channel");
  if (config.method == Method::exact && config.channels > kMaxExactChannels) {
    throw Error("{} are past the limit of {} for --method exact", count, kMaxExactChannels);
  }
  if (config.method == Method::sdp && config.channels > kMaxSdpChannels) {
    throw Error("{} are past the limit of {} for --method sdp", count, with_commas(kMaxSdpChannels));
  }
  if (config.model != Model::general && config.channels <= std::max(config.size, 1U)) {
    throw Error("{} cannot hold a group of {} and another (see --size)", count, std::max(config.size, 1U));
  }
  if (config.input == Input::graph && (config.half_life != 0 || config.detrend != 0)) {
    throw UsageError("--half-life and --detrend are for streams, and this is a graph");
  }
  cli::check(bitflock::check(config));
}

}  // namespace

OwnedDetector::OwnedDetector(Config config) {
  config.rank = SdpSolver::default_rank(config.channels);
  explain_refusal(config);
  config.copy = config.input != Input::graph;
  if (bytes_needed(config) > usable_memory() / 4) config.copy = false;
  const std::uint64_t bytes = bytes_needed(config);
  buffer_ = Buffer(bytes);
  cli::check(init(config, buffer_.data(), static_cast<std::size_t>(bytes)));
}

}  // namespace bitflock::cli
