#include <algorithm>
#include <cstring>

#include "accumulate/history.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

// Segments are whole words of samples, which are quicker to count, unless that is long beside the half-life.
std::uint32_t segment_unit(std::uint32_t half_life) { return half_life != 0 && half_life < 128 ? 8 : 32; }
constexpr std::uint16_t kGrowth[Timeline::kEpochs] = {32768, 35734, 38968, 42495,
                                                      46341, 50535, 55109, 60097};  // 2^(k/8)
// The count kernels take this many samples of one weight at a time, and fewer cost nearly as much.
constexpr std::uint32_t kLongestRun = 256;

// Rounded to runs, which are kept short enough for a half-life to have two weights or more.
std::uint32_t epoch_start(std::uint32_t index, std::uint32_t half_life) {
  if (index == Timeline::kEpochs) return half_life;
  std::uint32_t run = kLongestRun;
  while (run > 1 && 5 * run > 3 * half_life) run /= 2;
  return std::min((index * half_life / Timeline::kEpochs + run / 2) & ~(run - 1), half_life);
}

std::uint32_t epoch_length(std::uint32_t index, std::uint32_t half_life) {
  return epoch_start(index + 1, half_life) - epoch_start(index, half_life);
}

}  // namespace

void Timeline::start(std::uint32_t samples_to_half) {
  std::memset(static_cast<void*>(this), 0, sizeof *this);
  weight = 1;
  half_life = samples_to_half;
  segment_left = segment_unit(half_life);
  if (half_life == 0) return;
  // The total tends to about 3 half-lives of the first epoch's weight, which this keeps below kWeightLimit.
  for (std::uint32_t excess = half_life >> 14; excess != 0; excess /= 2) ++shift;
  for (std::uint32_t index = 0; epoch_left == 0; ++index) epoch_left = enter_epoch(index);
}

std::uint32_t Timeline::enter_epoch(std::uint32_t index) {
  epoch = index;
  weight = std::uint32_t{kGrowth[index]} >> shift;
  return epoch_length(index, half_life);
}

std::uint32_t Timeline::next_epoch_length() const {
  std::uint32_t length = 0;
  for (std::uint32_t index = epoch + 1; length == 0; ++index) length = epoch_length(index % kEpochs, half_life);
  return length;
}

Retention Timeline::retention() const { return {effective_samples(tallies[kTotal], squares), tallies[kTotal], ages}; }

std::uint32_t Timeline::weight_room() const {
  const std::uint32_t room = (kWeightLimit ^ tallies[kTotal]) / weight;  // The limit is all ones.
  return half_life == 0 ? room : std::min(room, epoch_left);
}

std::uint32_t Timeline::advance(std::uint32_t samples) {
  const std::uint32_t added = samples * weight;
  tallies[kTotal] += added;
  tallies[kNear] += history == 0 ? added - weight : added;
  tallies[kFar] += added - std::min(samples, kFarLag - history) * weight;
  history = std::min(history + samples, kFarLag);
  squares += std::uint64_t{added} * weight;
  if (half_life != 0) epoch_left -= samples;

  segment_left -= samples;
  if (segment_left != 0) return kNoMark;
  std::uint32_t weights[kSegments];
  for (std::uint32_t segment = 0; segment < kSegments; ++segment)
    weights[segment] = segment_weight(tallies, 1, segment);
  const std::uint32_t dropped = lightest_pair(weights, kSegments);
  end_segment(tallies + kFirstMark, 1, dropped, tallies[kTotal]);
  const std::uint32_t unit = segment_unit(half_life);
  segment_left = std::max(tallies[kTotal] / weight / (kSegments - 1) & ~(unit - 1), unit);
  return dropped;
}

bool Timeline::end_batch() {
  bool forgets = false;
  while (half_life != 0 && epoch_left == 0) {
    forgets = forgets || epoch == kEpochs - 1;
    epoch_left = enter_epoch((epoch + 1) % kEpochs);
  }
  if (!forgets) {
    if (tallies[kTotal] + weight <= kWeightLimit) return false;
    ++halvings;
  }
  ++ages;
  halve_weights(tallies, squares);
  return true;
}

std::uint32_t segment_weight(const std::uint32_t* tallies, std::uint32_t stride, std::uint32_t segment) {
  const std::uint32_t end = tallies[(segment + 1 < kSegments ? kFirstMark + segment : std::uint32_t{kTotal}) * stride];
  return segment == 0 ? end : end - tallies[(kFirstMark + segment - 1) * stride];
}

std::uint32_t lightest_pair(const std::uint32_t* weights, std::uint32_t count) {
  std::uint32_t best = 0;
  for (std::uint32_t first = 0; first + 1 < count; ++first) {
    if (weights[first] == 0 || weights[first + 1] == 0) return first;  // Joining an empty segment loses nothing.
    if (weights[first] + weights[first + 1] < weights[best] + weights[best + 1]) best = first;
  }
  return best;
}

float effective_samples(std::uint32_t weight, std::uint64_t squares) {
  if (squares == 0) return 0;
  // Converting 64 bits at once would link double-precision helpers on some targets.
  const float sum = static_cast<float>(static_cast<std::uint32_t>(squares >> 32)) * 0x1p32F +
                    static_cast<float>(static_cast<std::uint32_t>(squares));
  return static_cast<float>(weight) * (static_cast<float>(weight) / sum);
}

float lag_correlation(float changes, std::uint32_t pairs, float variance, float samples) {
  if (pairs == 0 || samples <= 1) return 0;
  // The variance is a sample short of unbiased.
  return larger(1 - changes * (samples - 1) / (2 * static_cast<float>(pairs) * variance * samples), -1);
}

}  // namespace bitflock::detail
