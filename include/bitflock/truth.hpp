#pragma once

// Known groups: planting them for a sampler, and scoring a guess against them.

#include <cstdint>

#include "bitflock/config.hpp"

namespace bitflock {

// Writes sizes[0] zeros, sizes[1] ones and so on to `labels`, and shuffles them unless `seed` is 0.
void plant_groups(std::uint8_t* labels, const std::uint32_t* sizes, std::uint32_t groups, std::uint32_t seed = 0);

// The same for two groups, where group 1 has `size` members, or for 0 half of them, rounded down.
void plant_split(std::uint8_t* labels, std::uint32_t channels, std::uint32_t size = 0, std::uint32_t seed = 0);

// Counts misplaced channels under the renaming of groups that makes them fewest. It takes 5 KB, so on a
// microcontroller keep it off the stack.
class Scorecard {
 public:
  // A `truth` of kMaxGroups or more is not scored. Such a `guess`, kUnassigned for one, is always misplaced.
  void add(std::uint8_t guess, std::uint8_t truth);
  void add(const std::uint8_t* guesses, const std::uint8_t* truths, std::uint32_t channels);

  std::uint32_t scored() const { return scored_; }
  // Solves the assignment problem, in time cubic in the number of groups.
  std::uint32_t misplaced();
  // After misplaced(): whether a channel with these two groups is one of the misplaced.
  bool is_misplaced(std::uint8_t guess, std::uint8_t truth) const;

 private:
  static constexpr std::uint8_t kNone = kMaxGroups;

  void match(std::uint8_t guess);

  std::uint32_t table_[kMaxGroups][kMaxGroups] = {};  // By guess, then truth.
  std::uint32_t scored_ = 0;
  std::uint8_t groups_ = 0;
  // The Hungarian method's state. Truth kNone is where each augmenting path starts.
  std::int32_t guess_price_[kMaxGroups] = {};
  std::int32_t truth_price_[kMaxGroups] = {};
  std::int32_t slack_[kMaxGroups] = {};
  std::uint8_t guess_of_[kMaxGroups + 1] = {};
  std::uint8_t previous_[kMaxGroups] = {};
};

}  // namespace bitflock
