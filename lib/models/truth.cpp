#include "bitflock/truth.hpp"

#include <algorithm>
#include <iterator>
#include <limits>

#include "bitflock/random.hpp"
#include "models/streams.hpp"

namespace bitflock {

void plant_groups(std::uint8_t* labels, const std::uint32_t* sizes, std::uint32_t groups, std::uint32_t seed) {
  std::uint32_t count = 0;
  for (std::uint32_t group = 0; group < groups; ++group) {
    std::fill_n(labels + count, sizes[group], static_cast<std::uint8_t>(group));
    count += sizes[group];
  }
  if (seed == 0) return;
  Random random(seed, kShuffleStream);
  for (; count > 1; --count) std::swap(labels[count - 1], labels[random.below(count)]);
}

void plant_split(std::uint8_t* labels, std::uint32_t channels, std::uint32_t size, std::uint32_t seed) {
  size = size == 0 ? channels / 2 : std::min(size, channels);
  const std::uint32_t sizes[] = {channels - size, size};
  plant_groups(labels, sizes, 2, seed);
}

void Scorecard::add(std::uint8_t guess, std::uint8_t truth) {
  if (truth >= kMaxGroups) return;
  ++scored_;
  if (guess >= kMaxGroups) return;
  ++table_[guess][truth];
  groups_ = std::max(groups_, static_cast<std::uint8_t>(std::max(guess, truth) + 1));
}

void Scorecard::add(const std::uint8_t* guesses, const std::uint8_t* truths, std::uint32_t channels) {
  for (std::uint32_t channel = 0; channel < channels; ++channel) add(guesses[channel], truths[channel]);
}

// Extends the best matching of the guesses before `guess` along a shortest augmenting path.
void Scorecard::match(std::uint8_t guess) {
  constexpr std::int32_t kFar = std::numeric_limits<std::int32_t>::max();
  std::fill(std::begin(slack_), std::end(slack_), kFar);
  std::uint32_t reached = 0;
  std::uint8_t last = kNone;
  guess_of_[kNone] = guess;
  while (guess_of_[last] != kNone) {
    const std::uint8_t from = guess_of_[last];
    std::uint8_t nearest = kNone;
    for (std::uint8_t truth = 0; truth < groups_; ++truth) {
      if ((reached >> truth & 1U) != 0) continue;
      const auto cost = -static_cast<std::int32_t>(table_[from][truth]) - guess_price_[from] - truth_price_[truth];
      if (cost < slack_[truth]) {
        slack_[truth] = cost;
        previous_[truth] = last;
      }
      if (nearest == kNone || slack_[truth] < slack_[nearest]) nearest = truth;
    }
    const std::int32_t step = slack_[nearest];
    guess_price_[guess] += step;
    for (std::uint8_t truth = 0; truth < groups_; ++truth) {
      if ((reached >> truth & 1U) != 0) {
        guess_price_[guess_of_[truth]] += step;
        truth_price_[truth] -= step;
      } else {
        slack_[truth] -= step;
      }
    }
    last = nearest;
    reached |= 1U << last;
  }
  for (; last != kNone; last = previous_[last]) guess_of_[last] = guess_of_[previous_[last]];
}

std::uint32_t Scorecard::misplaced() {
  std::fill(std::begin(guess_price_), std::end(guess_price_), 0);
  std::fill(std::begin(truth_price_), std::end(truth_price_), 0);
  std::fill(std::begin(guess_of_), std::end(guess_of_), kNone);
  for (std::uint8_t guess = 0; guess < groups_; ++guess) match(guess);
  std::uint32_t count = scored_;
  for (std::uint8_t truth = 0; truth < groups_; ++truth) count -= table_[guess_of_[truth]][truth];
  return count;
}

bool Scorecard::is_misplaced(std::uint8_t guess, std::uint8_t truth) const {
  return truth < kMaxGroups && (guess >= kMaxGroups || guess_of_[truth] != guess);
}

}  // namespace bitflock
