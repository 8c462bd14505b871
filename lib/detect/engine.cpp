#include "detect/engine.hpp"

#include <algorithm>

#include "support/resumable.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

// Fewer channels than this cannot show two groups apart from one.
constexpr std::uint32_t kFewestToTest = 3;
// In a stream whose groups have only just emerged, a smaller group could still be hidden.
constexpr float kAmpleEvidence = 1.4F;

}  // namespace

Engine::Engine(const Config& config, const Stages& stages, const DetectorMemory& memory)
    : polarity_(stages.polarity.function), split_(stages.split.function) {
  scene_.config = config;
  scene_.memory = memory;
  scene_.labels = memory.labels;
  scene_.estimator = stages.estimator;
  scene_.surprise = -logarithm(1 - config.confidence);
  for (std::uint32_t i = 0; i < config.channels; ++i) memory.records[i] = {0, label_for(Reason::absent), 0, 0, 0};
  scene_.source = stages.source.function(scene_, memory.source);
}

StreamSource* Engine::stream() const {
  return scene_.config.input != Input::graph ? static_cast<StreamSource*>(scene_.source) : nullptr;
}

GraphSource* Engine::graph() const {
  return scene_.config.input == Input::graph ? static_cast<GraphSource*>(scene_.source) : nullptr;
}

void Engine::restart() {
  state_ = {};
  scene_.cursor = 0;
  scene_.source->restart();
}

bool Engine::run(Budget& budget) {
  Result& result = scene_.result;
  const Config& config = scene_.config;
  const bool general = !scene_.named_model();
  BITFLOCK_BEGIN(state_.resume);
  result = {};
  scene_.signs = nullptr;
  BITFLOCK_AWAIT(scene_.source->prepare(budget));
  if (polarity_ != nullptr) BITFLOCK_AWAIT(run_job(polarity_, scene_.memory.polarity, budget));
  if (result.assigned >= kFewestToTest) BITFLOCK_AWAIT(scene_.source->test(kEveryone, budget, result.evidence));

  scene_.groups = general ? std::min(config.auto_groups ? 2 : config.groups, result.assigned) : 2;
  while (result.assigned != 0) {
    if (general) {
      BITFLOCK_AWAIT(state_.embedding.run(scene_, budget));
      BITFLOCK_AWAIT(state_.kmeans.run(scene_, state_.embedding.dimensions(), budget));
    }
    if (split_ != nullptr) BITFLOCK_AWAIT(run_job(split_, scene_.memory.split, budget));
    BITFLOCK_AWAIT(state_.table.build(scene_, general && config.refine, budget));
    scene_.suspect = false;
    state_.splits = 0;
    for (state_.group = 0; result.evidence > 1 && state_.group < scene_.groups; ++state_.group) {
      if (state_.table.size(state_.group) < kFewestToTest) continue;
      BITFLOCK_AWAIT(scene_.source->test(state_.group, budget, state_.evidence));
      if (state_.evidence <= 1) continue;
      ++state_.splits;
      if (!config.auto_groups) break;
    }
    result.more_groups = state_.splits != 0;
    BITFLOCK_AWAIT(state_.margins.run(scene_, state_.table, budget));
    if (!config.auto_groups || !grow()) break;
  }
  judge();
  BITFLOCK_AWAIT(state_.tracker.run(scene_, state_.margins, budget));
  published_ = result;
  restart();
  BITFLOCK_END;
}

bool Engine::residual(Residual& residual) {
  if (solving() || scene_.result.assigned < kFewestToTest) return false;
  Budget unlimited;
  scene_.noise_edge = scene_.noise_offset = 0;
  if (scene_.config.input == Input::graph) {
    static_cast<GraphSource&>(*scene_.source).look(kEveryone, unlimited, state_.evidence);
  } else {
    if (static_cast<StreamSource&>(*scene_.source).stale()) return false;
    scene_.source->test(kEveryone, unlimited, state_.evidence);
  }
  residual = {&scene_.product, scene_.noise_edge, scene_.noise_offset};
  return scene_.noise_edge + scene_.noise_offset > 0;
}

bool Engine::run_job(Job* job, void* memory, Budget& budget) {
  state_.job_begun = !job(scene_, memory, !state_.job_begun, budget);
  return !state_.job_begun;
}

// Adds groups while some still split: only half as many as do, since one misplaced group can make two seem to.
// If the data do not support them all, it goes back to as many as they do, and stops.
bool Engine::grow() {
  const Result& result = scene_.result;
  const std::uint32_t before = scene_.groups;
  if (state_.grown_too_far) return false;
  if (result.more_groups) {
    scene_.groups =
        std::max(before, std::min({before + (state_.splits + 1U) / 2, scene_.config.groups, result.assigned / 2}));
  } else if (before > 2) {
    scene_.groups = std::max<std::uint32_t>(result.supported_groups, 2);
    state_.grown_too_far = true;
  }
  return scene_.groups != before;
}

void Engine::judge() {
  Result& result = scene_.result;
  if (!(result.evidence > 1) || result.groups < 2) {
    result.supported_groups = std::min<std::uint8_t>(result.groups, 1);
    result.doubt = 1;
    return;
  }
  const bool fits = (result.evidence > kAmpleEvidence || graph() != nullptr) &&
                    result.supported_groups == scene_.groups && !result.more_groups && !scene_.suspect && !result.drift;
  result.supported_groups = std::max<std::uint8_t>(result.supported_groups, 2);
  result.verdict = fits && result.doubt <= 1 - scene_.config.confidence ? Verdict::settled : Verdict::tentative;
}

}  // namespace bitflock::detail
