#include "bitflock/graph_models.hpp"

#include <algorithm>
#include <cmath>

#include "bitflock/config.hpp"
#include "models/streams.hpp"
#include "support/strict_float.hpp"

namespace bitflock {
namespace {

constexpr double kMaxWeight = 1e30;
constexpr double kMaxPairs = 0.5 * kMaxNodes * kMaxNodes;

}  // namespace

double signal_to_noise(const GraphModel& model) {
  if (model.kind == GraphKind::binary_sbm) {
    return std::fabs(std::sqrt(model.within) - std::sqrt(model.across)) / std::sqrt(2.0);
  }
  return model.within == model.across ? 0 : std::pow((model.within - model.across) / model.noise, 2) / 8;
}

double recovery_threshold(GraphKind kind) { return kind == GraphKind::dense_subgraph ? 2 : 1; }

GraphModel with_signal_to_noise(GraphModel model, double ratio) {
  model.within = model.kind == GraphKind::binary_sbm ? std::pow(std::sqrt(model.across) + std::sqrt(2.0) * ratio, 2)
                                                     : model.across + model.noise * std::sqrt(8 * ratio);
  return model;
}

Status GraphSampler::start(const std::uint8_t* labels, const GraphModel& model, std::uint32_t seed) {
  if (model.nodes < 2 || model.nodes > kMaxNodes) return Status::bad_config;
  const bool binary = model.kind == GraphKind::binary_sbm;
  const double rate = std::log(model.nodes) / model.nodes;
  const double unit = binary ? rate : std::sqrt(rate);
  const GraphModel plain{model.kind, model.nodes, model.within * unit, model.across * unit, model.noise};
  const auto allowed = [&](double mean) { return binary ? mean >= 0 && mean <= 1 : std::fabs(mean) < kMaxWeight; };
  const bool valid = allowed(plain.within) && allowed(plain.across) && model.noise >= 0 && model.noise < kMaxWeight;
  if (!valid) return Status::bad_config;

  labels_ = labels;
  model_ = plain;
  top_chance_ = binary ? std::max(plain.within, plain.across) : 1;
  log_of_miss_ = std::log1p(-top_chance_);
  row_ = top_chance_ > 0 ? 0 : model.nodes;
  column_ = ~std::uint64_t{0};  // One step before the first pair.
  random_ = Random(seed, kGraphStream);
  normal_.start(random_);
  return Status::ok;
}

bool GraphSampler::advance(std::uint64_t pairs) {
  column_ += pairs;
  for (; row_ < model_.nodes && column_ >= row_; ++row_) column_ -= row_;
  return row_ < model_.nodes;
}

double GraphSampler::mean() const {
  const std::uint8_t group = labels_[row_];
  const bool inside = group == labels_[column_] && (model_.kind != GraphKind::dense_subgraph || group == 1);
  return inside ? model_.within : model_.across;
}

// In (0, 1).
double GraphSampler::uniform() { return (random_.next() + 0.5) * 0x1p-32; }

bool GraphSampler::next(Edge& edge) {
  double weight = 1;
  if (model_.kind == GraphKind::binary_sbm) {
    // Skips a geometric number of pairs at the higher chance, then thins to this pair's own.
    do {
      const double skipped = std::min(std::log(uniform()) / log_of_miss_, kMaxPairs);
      if (row_ >= model_.nodes || !advance(static_cast<std::uint64_t>(skipped) + 1)) return false;
    } while (uniform() * top_chance_ >= mean());
  } else {
    if (!advance(1)) return false;
    weight = mean() + model_.noise * static_cast<double>(normal_.next());
  }
  edge = {row_, static_cast<std::uint32_t>(column_), static_cast<float>(weight)};
  return true;
}

}  // namespace bitflock
