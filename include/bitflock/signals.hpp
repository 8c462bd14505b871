#pragma once

#include <cstdint>

#include "bitflock/result.hpp"

// Each group's signal in one sample: the mean of its standardised channels, each weighted by how little noise it has.
// It is scaled so that what the channels share has a variance of 1; their own noise comes on top.
//
// Detector::signal_terms() writes the terms. They are a plain copy, so these functions may run anywhere, in an
// interrupt too, and the terms serve until the groups or the channels' levels change.

namespace bitflock {

struct SignalTerm {
  float centre = 0;
  float weight = 0;            // Of the value less the centre.
  float share = 0;             // Of its group's signal. The shares add up to 1.
  std::int16_t threshold = 0;  // If `thresholded`, a value reads +1 above this, and -1 otherwise.
  bool thresholded = false;
  std::uint8_t group = kUnassigned;  // Also for a channel that is faulty or off.
};

// Writes a signal for each group number below `groups`, which is 0 for one that has no channel present. `present` is
// null, or packed like a sample of bits with 0 for a missing value. Bits read as -1 and +1.
void group_signals(const SignalTerm* terms, std::uint32_t channels, const std::uint8_t* sample,
                   const std::uint8_t* present, float* signals, std::uint32_t groups);
void group_signals(const SignalTerm* terms, std::uint32_t channels, const std::int16_t* frame,
                   const std::uint8_t* present, float* signals, std::uint32_t groups);
void group_signals(const SignalTerm* terms, std::uint32_t channels, const float* sample, const std::uint8_t* present,
                   float* signals, std::uint32_t groups);

}  // namespace bitflock
