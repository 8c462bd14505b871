// The stages that make an accumulator's correlations the scene's matrix, and size up its channels.

#include "detect/stream_source.hpp"

#include "detect/channel_noise.hpp"
#include "detect/group_table.hpp"
#include "detect/job.hpp"
#include "kernels/vector.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

constexpr float kFreedom = kSegments - 1;
// A steady channel passes this chi-square once in 10^9 tries, if it has this many events.
constexpr float kClearDrift = 48;
constexpr float kManyEvents = 100;

template <class Memory, bool centred>
bool view(Scene& scene) {
  auto& stream = object_in<typename Memory::Object>(scene.memory.source);
  BITFLOCK_BEGIN(scene.resume);
  scene.phase = Phase::flushing;
  BITFLOCK_AWAIT(scene.phase != Phase::flushing || flush_stream(scene));
  stream.correlation.start(stream.totals, stream.workspace, centred);
  scene.matrix = &stream.correlation;
  BITFLOCK_AWAIT(stream.correlation.run(scene.budget));
  BITFLOCK_END;
}

void survey_channel(Scene& scene, std::uint32_t channel) {
  const ChannelNoise seen(scene, channel);
  const Reason reason = seen.samples == 0 ? Reason::absent : seen.variance == 0 ? Reason::constant : Reason::assigned;
  scene.memory.labels[channel] = label_for(reason);
  if (reason != Reason::assigned) return;
  ++scene.result.assigned;
  scene.result.effective_samples += seen.independent;
  scene.survey.drift += smaller(seen.drift, kClearDrift);
  if (seen.drift > kClearDrift && seen.independent > kManyEvents * seen.kurtosis) scene.result.drift = true;
  const Row row = scene.read(channel);
  scene.survey.correlation += 1 + kernels::dot(row.values, row.values, row.count);
}

void judge_drift(Scene& scene) {
  // Laurent and Massart's bound on a sum of chi-squares, whose weights are the correlation matrix's eigenvalues.
  constexpr float kRarity = 6, kRootOfRarityAndFreedom = 4.8989795F;
  static_assert(kRarity * kFreedom == 24);
  Result& result = scene.result;
  const auto channels = static_cast<float>(result.assigned);
  const float steady =
      kFreedom * channels + 2 * (kRootOfRarityAndFreedom + kRarity) * square_root(scene.survey.correlation);
  if (scene.survey.drift > steady) result.drift = true;
  if (result.assigned != 0) result.effective_samples /= channels;
}

}  // namespace

bool flush_stream(Scene& scene) {
  Accumulator& accumulator = *scene.accumulator;
  if (!accumulator.flush(scene.budget)) return false;
  scene.phase = Phase::reading;
  scene.revision = accumulator.revision();
  scene.result.samples = accumulator.samples();
  return true;
}

bool view_counts(Scene& scene) { return view<CountMemory, true>(scene); }
bool view_moments(Scene& scene) { return view<MomentMemory, true>(scene); }
bool view_uncentred_counts(Scene& scene) { return view<CountMemory, false>(scene); }
bool view_uncentred_moments(Scene& scene) { return view<MomentMemory, false>(scene); }

bool survey_stream(Scene& scene) {
  BITFLOCK_BEGIN(scene.resume);
  scene.survey = {};
  BITFLOCK_VISIT(survey_channel, kAllChannels);
  judge_drift(scene);
  BITFLOCK_END;
}

// The covariance of a channel's affinities with two groups is that of the groups' means. Its unit is what is left of
// the row's variance, per sample, once the groups explain what they can.
float stream_noise(Scene& scene, const Row& /*row*/, std::uint32_t channel) {
  float explained = 0;
  for (Group& group : groups_of(scene)) {
    if (!group.usable) continue;
    group.variance = larger(group.within + (1 - group.within) / group.others, 1e-9F);
    group.covariance = group.across;
    explained = larger(explained, square(group.affinity) / group.variance);
  }
  // A perfect fit to little data is luck: the floor is two samples' worth.
  const float samples = ChannelNoise(scene, channel).independent;
  return (larger(1 - explained, 0) + 2 / samples) / samples;
}

}  // namespace bitflock::detail
