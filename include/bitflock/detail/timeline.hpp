#pragma once

#include <cstdint>

#include "bitflock/accumulator.hpp"

namespace bitflock::detail {

// The weighted counts that are kept of the stream and of each channel. A mark is the value that kTotal had where one
// segment ended and the next began.
enum Tally : std::uint8_t { kTotal, kNear, kFar, kFirstMark, kTallies = kFirstMark + kSegments - 1 };

// Gives every sample its integer weight and its segment, from its index alone, and says when to halve.
//
// Forgetting splits each half-life into eight epochs of growing weight, and halves every total at its end. The same
// halving keeps the total weight at or below kWeightLimit. Epochs end on whole runs of samples, which are quick to
// count, so a short half-life leaves some of them empty.
struct Timeline {
  static constexpr std::uint32_t kWeightLimit = 0x7FFFFFFF;
  static constexpr std::uint32_t kEpochs = 8;
  static constexpr std::uint32_t kMaxShift = 15;
  static constexpr std::uint32_t kNoMark = kSegments - 1;

  void start(std::uint32_t samples_to_half);
  // Sets `epoch` and `weight`, and returns the length of the epoch, which may be 0.
  std::uint32_t enter_epoch(std::uint32_t index);
  // The length of the next epoch that has any, for a stream with a half-life.
  std::uint32_t next_epoch_length() const;

  // Samples to come that have the same weight, with no halving between them. At least 1.
  std::uint32_t weight_room() const;

  // Counts samples that fit both weight_room() and segment_left. If they end a segment, returns the mark that every
  // channel must drop with end_segment(); otherwise kNoMark.
  std::uint32_t advance(std::uint32_t samples);

  // Call after the last advance() of a batch. True if it has halved its own totals, and the caller must halve the rest.
  bool end_batch();

  // Whether so little weight is left of something that only rounding may be keeping it.
  bool negligible(std::uint32_t amount) const { return amount <= weight / 16; }
  // Whether a channel still has about the weight of the latest sample, which is at least half that of the next.
  bool is_present(std::uint32_t amount) const { return amount > (weight - 1) / 2; }

  Retention retention() const;

  std::uint64_t squares = 0;             // Sum of the squared weights.
  std::uint32_t tallies[kTallies] = {};  // Weight of all samples, and of those with a sample 1 and kFarLag before them.
  std::uint32_t half_life = 0;
  std::uint32_t weight = 1;  // Of the next sample.
  std::uint32_t shift = 0;   // Scales the epochs' weights down, to keep the total within kWeightLimit.
  std::uint32_t epoch = 0;
  std::uint32_t epoch_left = 0;
  std::uint32_t segment_left = 0;
  std::uint32_t history = 0;   // Samples so far, up to kFarLag.
  std::uint32_t halvings = 0;  // To stay within kWeightLimit, apart from those that forget.
  std::uint32_t ages = 0;      // Halvings of both kinds, since the stream was started or loaded.
};

}  // namespace bitflock::detail
