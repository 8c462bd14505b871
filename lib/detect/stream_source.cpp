#include "detect/stream_source.hpp"

#include <algorithm>

#include "kernels/vector.hpp"
#include "support/resumable.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

constexpr float kFreedom = kSegments - 1;
// A steady channel passes this chi-square once in 10^9 tries, if it has this many events.
constexpr float kClearDrift = 48;
constexpr float kManyEvents = 100;

}  // namespace

Source* make_count_source(Scene& scene, void* memory) {
  return StreamSourceOf<CountAccumulator, CountCorrelation>::make(scene, memory);
}

Source* make_moment_source(Scene& scene, void* memory) {
  return StreamSourceOf<MomentAccumulator, MomentCorrelation>::make(scene, memory);
}

void StreamSource::restart() {
  resume_ = 0;
  phase_ = Phase::detached;
  test_.restart();
}

bool StreamSource::flush(Budget& budget) {
  if (phase_ != Phase::flushing) return true;
  if (!accumulator_.flush(budget)) return false;
  phase_ = Phase::reading;
  revision_ = accumulator_.revision();
  scene_.result.samples = accumulator_.samples();
  return true;
}

void StreamSource::finish_flush() {
  Budget unlimited;
  flush(unlimited);
}

std::uint32_t StreamSource::room() const {
  return phase_ == Phase::detached ? ~0U : phase_ == Phase::reading ? accumulator_.room() : 0;
}

bool StreamSource::prepare(Budget& budget) {
  BITFLOCK_BEGIN(resume_);
  phase_ = Phase::flushing;
  BITFLOCK_AWAIT(flush(budget));
  channel_ = 0;
  BITFLOCK_AWAIT(view(channel_++ == 0, budget));
  drift_ = correlation_ = 0;
  for (channel_ = 0; channel_ < scene_.size(); ++channel_) BITFLOCK_SPEND(survey(channel_));
  judge_drift();
  if (scene_.config.copy) {
    copied_ = DenseMatrix(copy_, scene_.size(), scene_.memory.scratch.stride);
    scene_.matrix = &copied_;
    phase_ = Phase::detached;
  }
  BITFLOCK_END;
}

ChannelSummary StreamSource::summary(std::uint32_t channel) const {
  ChannelSummary summary = scene_.config.copy ? summaries_[channel] : accumulator_.summary(channel);
  if (scene_.config.model == Model::ising) {
    // The model's spins are fair coins, whatever a few samples suggest. One that has not changed is slow.
    if (summary.variance == 0) summary.near_lag = 1;
    summary.variance = summary.kurtosis = 1;
    summary.skewness = 0;
  }
  summary.kurtosis = std::max(summary.kurtosis, 1.0F);
  if (scene_.signs != nullptr) {
    summary.skewness *= scene_.signs[channel];
    kernels::scale(summary.segments, scene_.signs[channel], summary.segments, kSegments);
  }
  return summary;
}

float StreamSource::effective_samples(std::uint32_t channel) const { return ChannelNoise(summary(channel)).samples; }

std::uint32_t StreamSource::survey(std::uint32_t channel) {
  const Row row = scene_.row(channel);
  if (scene_.config.copy) {
    summaries_[channel] = accumulator_.summary(channel);
    kernels::scale(copy_ + std::size_t{channel} * scene_.memory.scratch.stride, 1, row.values, row.count);
  }
  const ChannelSummary seen = summary(channel);
  const Reason reason = seen.samples == 0 ? Reason::absent : seen.variance == 0 ? Reason::constant : Reason::assigned;
  scene_.labels[channel] = label_for(reason);
  if (reason == Reason::assigned) {
    const ChannelNoise noise(seen);
    ++scene_.result.assigned;
    scene_.result.effective_samples += noise.samples;
    correlation_ += 1 + kernels::dot(row.values, row.values, row.count);
    drift_ += std::min(noise.drift, kClearDrift);
    if (noise.drift > kClearDrift && noise.samples > kManyEvents * seen.kurtosis) scene_.result.drift = true;
  }
  return row_cost(row) + 600;
}

// Laurent and Massart's bound on a sum of chi-squares, whose weights are the correlation matrix's eigenvalues.
void StreamSource::judge_drift() {
  constexpr float kRarity = 6;
  Result& result = scene_.result;
  const auto channels = static_cast<float>(result.assigned);
  const float steady =
      kFreedom * channels + 2 * (square_root(kRarity * kFreedom) + kRarity) * square_root(correlation_);
  if (drift_ > steady) result.drift = true;
  result.effective_samples /= std::max(channels, 1.0F);
}

}  // namespace bitflock::detail
