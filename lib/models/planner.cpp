#include "bitflock/planner.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>

#include "bitflock/detector.hpp"
#include "models/block_sums.hpp"
#include "support/strict_float.hpp"

namespace bitflock {
namespace {

constexpr double kMaxSamples = 1e15;
constexpr double kSqrtHalf = 0.70710678118654752;

// What one sample tells of whether two channels are swapped is a Bhattacharyya distance, given the other spins. Samples
// differ in this, most of all where the blocks lean apart in only some of them, so they are put in two classes.
struct Evidence {
  double weak = 0;  // A class's distance is -log of its mean of exp(-distance), which is what rules the worst cases.
  double strong = 0;
  double strong_share = 0;
};

double distance_given_rest(const IsingModel& model, double rest0, double rest1) {
  const double together = (model.beta + model.alpha) * (rest0 + rest1) / model.channels;
  const double apart = (model.beta - model.alpha) * (rest0 - rest1) / model.channels;
  const double agreement = std::exp(2 * model.alpha / model.channels) * std::cosh(together);
  return std::log1p(2 * std::pow(std::sinh(apart / 2), 2) / (1 + agreement));
}

// Calls visit(distance, weight) over the model's law, and returns the total weight.
template <class Visit>
double for_each_distance(const IsingModel& model, const BlockSums& sums, Visit visit) {
  const BlockSizes sizes(model);
  return sums.for_each([&](double x, double y, double weight) {
    for (const double spin0 : {-1.0, 1.0}) {
      for (const double spin1 : {-1.0, 1.0}) {
        const double chance = (1 + spin0 * x / sizes[0]) * (1 + spin1 * y / sizes[1]) / 4;
        if (chance > 0) visit(distance_given_rest(model, x - spin0, y - spin1), weight * chance);
      }
    }
  });
}

Evidence evidence_of(const IsingModel& model) {
  const BlockSums sums(model);
  double sum = 0;
  const double total =
      for_each_distance(model, sums, [&](double distance, double weight) { sum += weight * distance; });
  double weights[2] = {};
  double losses[2] = {};
  for_each_distance(model, sums, [&](double distance, double weight) {
    const int strong = distance * total > sum ? 1 : 0;
    weights[strong] += weight;
    losses[strong] += weight * std::expm1(-distance);
  });
  const auto distance = [&](int strong) {
    constexpr double kAlmostAll = 1 - std::numeric_limits<double>::epsilon();
    return weights[strong] > 0 ? -std::log1p(std::max(losses[strong] / weights[strong], -kAlmostAll)) : 0;
  };
  return {distance(0), distance(1), weights[1] / (weights[0] + weights[1])};
}

// The chance that the least of `count` standard normals is below `level`.
double some_below(double level, double count) {
  return -std::expm1(count * std::log1p(-0.5 * std::erfc(-level * kSqrtHalf)));
}

// The chance that some swap raises the likelihood. Each channel's lean to its own block is taken as normal, with the
// mean that this total distance gives, and a swap gains when the weakest of each block add up to less than 0.
double failure_given(double distance, const BlockSizes& sizes) {
  constexpr double kStep = 0.2;
  constexpr int kSteps = 45;
  const double lean = std::sqrt(std::max(distance, 0.0));
  double failure = 0;
  double below = 0;
  for (int step = -kSteps; step <= kSteps; ++step) {
    const double next = some_below((step + 0.5) * kStep, sizes[0]);
    failure += (next - below) * some_below(-2 * lean - step * kStep, sizes[1]);
    below = next;
  }
  return failure;
}

// Averages over the binomial number of strong samples, outwards from its mode.
double failure_after(double samples, const Evidence& evidence, const BlockSizes& sizes) {
  constexpr double kSteadyVariance = 1000;  // From here on, that number is as good as fixed.
  constexpr double kNegligible = 1e-10;
  const auto failure_with = [&](double strong) {
    return failure_given(strong * evidence.strong + (samples - strong) * evidence.weak, sizes);
  };
  const double share = evidence.strong_share;
  const double variance = samples * share * (1 - share);
  if (variance == 0 || variance > kSteadyVariance) return failure_with(samples * share);

  const double odds = share / (1 - share);
  const double mode = std::floor(samples * share);
  double failure = failure_with(mode);
  double total = 1;
  for (const double direction : {-1.0, 1.0}) {
    double strong = mode;
    for (double weight = 1; weight > kNegligible;) {
      weight *= direction > 0 ? odds * (samples - strong) / (strong + 1) : strong / (odds * (samples - strong + 1));
      strong += direction;
      failure += weight * failure_with(strong);
      total += weight;
    }
  }
  return failure / total;
}

// The fewest samples that fail no more often than `risk`, or more than kMaxSamples. This and the next are out of line,
// so that their frames are not on the stack while the buffer is sized.
[[gnu::noinline]] double samples_needed(const IsingModel& model, double risk) {
  const Evidence evidence = evidence_of(model);
  const BlockSizes sizes(model);
  double too_few = 0;
  double enough = 2 * kMaxSamples;
  while (enough - too_few > std::max(1.0, 1e-4 * enough)) {
    const double middle = std::floor(std::sqrt((too_few + 1) * enough));
    (failure_after(middle, evidence, sizes) > risk ? too_few : enough) = middle;
  }
  return enough;
}

[[gnu::noinline]] void add_bounds(const IsingModel& model, double risk, Plan& plan) {
  const BlockSizes sizes(model);
  plan.lower_bound = plan.upper_bound = std::numeric_limits<double>::quiet_NaN();
  if (sizes[0] != sizes[1]) return;
  const double p = model.channels;
  const double coupling = model.beta - model.alpha;
  // Through Lemma 3.6, since Delta - Omega may be tiny beside both.
  const double gap = swap_divergence(model) * p / ((p - 2) * coupling);
  plan.upper_bound = 64 * (3 + 2 / (p * gap)) * std::log(4 * p / risk) / gap;
  // The gamma at which the theorem's chance of failure, (1 - gamma - sqrt(gamma)) (p - 2) / p, is the risk.
  const double gamma = std::pow(std::sqrt(1.25 - risk * p / (p - 2)) - 0.5, 2);
  plan.lower_bound = gamma * std::log(p / 4) / (coupling * gap);
}

}  // namespace

Status make_plan(const IsingModel& model, double confidence, Method method, Plan& plan) {
  const bool valid = check(model) == Status::ok && model.channels >= 4 && model.alpha < model.beta &&
                     confidence >= 0.5 && confidence <= 0.999999;
  if (!valid) return Status::bad_config;
  const double samples = samples_needed(model, 1 - confidence);
  if (samples > kMaxSamples) return Status::too_large;
  plan = {};
  plan.samples = samples;
  add_bounds(model, 1 - confidence, plan);
  plan.config.channels = model.channels;
  plan.config.size = model.size;
  plan.config.model = Model::ising;
  plan.config.method = method;
  plan.config.confidence = static_cast<float>(confidence);
  plan.bytes = bytes_needed(plan.config);
  return Status::ok;
}

}  // namespace bitflock
