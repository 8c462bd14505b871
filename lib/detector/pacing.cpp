#include "detector/pacing.hpp"

#include <algorithm>

#include "bitflock/target.h"

namespace bitflock::detail {
namespace {

constexpr std::uint32_t kHalfLivesRemembered = 3;  // The effective samples settle at 2.9 half-lives.
constexpr std::uint32_t kFirstLook = 8;            // Fewer samples show nothing.
constexpr std::uint32_t kLooksToRenew = 10;        // Under a tenth of new samples seldom changes an answer.
constexpr std::uint32_t kLooksInHalfLife = 3;      // A fault in a channel takes up to three readings to name.
// A solve costs about as much as this many paces of samples with their checks. A settled stream gets a quarter of that.
constexpr std::uint32_t kPacesToASolve = 8, kPacesToARoutineSolve = 32;

std::uint32_t pace_of(const Config& config) {
  if (config.pace != 0) return config.pace;
  std::uint32_t pace = target::kPace;
  while (config.half_life != 0 && pace > 1 && kLooksInHalfLife * pace > config.half_life) pace /= 2;
  return pace;
}

// Samples are cheapest to take in by whole runs of one weight, which are counted from the start of each half-life. This
// moves the end of a gap to the nearest such step.
std::uint32_t in_step(std::uint32_t gap, std::uint32_t step, std::uint32_t half_life, std::uint32_t samples) {
  const std::uint32_t place = half_life != 0 ? (samples + gap) % half_life : samples + gap;
  const std::uint32_t back = place % step,
                      ahead = half_life != 0 ? std::min(step - back, half_life - place) : step - back;
  return back <= ahead ? gap - back : gap + ahead;
}

}  // namespace

std::uint32_t remembered(const Config& config, std::uint64_t samples) {
  const std::uint32_t most = config.half_life != 0 ? kHalfLivesRemembered * config.half_life : 1U << 31;
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(samples, most));
}

std::uint32_t gap_to_first_look(const Config& config, std::uint64_t samples) {
  const std::uint32_t gap = std::max(pace_of(config), kFirstLook);
  return samples == 0 ? gap : std::min(gap, gap_to_next_look(config, samples, Haste::urgent));
}

std::uint32_t gap_to_next_look(const Config& config, std::uint64_t samples, Haste haste) {
  const std::uint32_t pace = pace_of(config);
  std::uint32_t paces = (remembered(config, samples) / kLooksToRenew + pace - 1) / pace;
  if (config.health && config.half_life != 0) paces = std::min(paces, config.half_life / kLooksInHalfLife / pace);
  const std::uint32_t step = haste == Haste::urgent ? pace - pace / 2 : pace;
  const std::uint32_t gap = std::max<std::uint32_t>(haste == Haste::calm ? paces : paces / 2, 1) * step;
  return in_step(gap, step, config.half_life, static_cast<std::uint32_t>(samples));
}

std::uint32_t gap_to_next_solve(const Config& config, std::uint64_t samples, bool settled) {
  const std::uint32_t pace = pace_of(config), memory = remembered(config, samples);
  if (settled) return std::max(memory, kPacesToARoutineSolve * pace);
  const auto affordable = static_cast<std::uint32_t>(std::min<std::uint64_t>(samples, kPacesToASolve * (pace - 1)));
  return std::max(memory / kLooksToRenew, affordable);
}

}  // namespace bitflock::detail
