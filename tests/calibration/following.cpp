// Prints the tables of docs/following.md: how soon faults are flagged, how often healthy channels are, and how often a
// followed stream is wrongly settled.
//
//   calibrate_following [TRIALS [SEED]]

#include <cstdio>
#include <cstdlib>

#include "support/rig.hpp"
#include "support/scene.hpp"

namespace {

using namespace bitflock;
using namespace bitflock::test;

constexpr std::uint32_t kHalfLife = 1000;

// Every other trial looks as seldom as a microcontroller does.
std::uint16_t pace_for(std::uint32_t seed) { return seed % 2 != 0 ? 256 : 0; }

void time_faults(std::uint32_t trials, std::uint32_t first) {
  std::puts("| Fault | Channels | Flagged within two half-lives | Median half-lives | Right cause | Other flags |");
  std::puts("|---|---|---|---|---|---|");
  for (const Health fault : {Health::stuck, Health::floating, Health::inverted, Health::weakened}) {
    for (const std::uint32_t channels : {16U, 64U}) {
      std::uint32_t in_time = 0, right = 0, others = 0;
      std::vector<float> delays;
      for (std::uint32_t seed = first; seed < first + trials; ++seed) {
        const FaultTrial trial(channels, fault, kHalfLife, pace_for(seed), seed);
        in_time += trial.half_lives <= 2 ? 1 : 0;
        right += trial.cause == fault ? 1 : 0;
        others += trial.false_flags + (trial.flags > 1 ? 1 : 0);
        delays.push_back(trial.half_lives);
      }
      std::sort(delays.begin(), delays.end());
      std::printf("| %s | %u | %u of %u | %.2f | %u | %u |\n", describe(fault), channels, in_time, trials,
                  static_cast<double>(delays[trials / 2]), right, others);
    }
  }
}

// Scenes have ringing, loud spells, spikes, lost packets and wild rows, none of which is a fault of one channel.
void follow_healthy_scenes(std::uint32_t trials, std::uint32_t first) {
  constexpr std::uint32_t kSamples = 20000;
  std::uint32_t flagged = 0, settled = 0, wrong = 0;
  for (std::uint32_t seed = first; seed < first + trials; ++seed) {
    Scene scene(Scene::draw_traits(2 + seed % 4, seed), seed);
    Config config{scene.channels(), scene.traits.groups, scene.input()};
    config.half_life = seed % 3 == 0 ? 0 : kHalfLife;
    config.health = true;
    config.pace = pace_for(seed);
    OwnedDetector detector(config);
    bool was_settled = false, was_wrong = false;
    while (scene.time < kSamples) {
      scene.feed(detector, static_cast<std::uint32_t>(detector.samples_until_due()));
      if (detector.poll(Budget::kUnlimited) != Status::ok || detector.result().verdict != Verdict::settled) continue;
      const std::vector<bool> misplaced = wrongly_assigned(detector, scene.truth);
      was_settled = true;
      was_wrong |= std::find(misplaced.begin(), misplaced.end(), true) != misplaced.end();
    }
    if (detector.result().faulty != 0)
      std::printf("Seed %u: %u flags with %s\n", seed, detector.result().faulty, scene.name().c_str());
    flagged += detector.result().faulty != 0 ? 1 : 0;
    settled += was_settled ? 1 : 0;
    wrong += was_wrong ? 1 : 0;
  }
  std::printf("\nOf %u healthy scenes of %u samples, %u raised a flag. %u settled, and %u of those were ever wrong.\n",
              trials, kSamples, flagged, settled, wrong);
}

}  // namespace

int main(int count, char** arguments) {
  const auto argument = [&](int index, std::uint32_t otherwise) {
    return index < count ? static_cast<std::uint32_t>(std::strtoul(arguments[index], nullptr, 10)) : otherwise;
  };
  const std::uint32_t trials = std::max(argument(1, 200), 1U), first = argument(2, 1);
  time_faults(trials, first);
  follow_healthy_scenes(4 * trials, first);
}
