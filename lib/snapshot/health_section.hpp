#pragma once

#include "snapshot/snapshot_codec.hpp"

// The sections that hold the channels' strengths, and what Config::health remembers. Each call concerns the detector
// that owns `totals`, and changes nothing unless there is one, and it has what the section holds.

namespace bitflock::detail {

// Both, with their tags and lengths.
void write_strengths_and_health(Encoder& encoder, const Accumulator& totals);
// These read the contents, and return false as soon as they are impossible. With `adopt`, the detector takes them.
bool read_strengths(Decoder& decoder, const Accumulator& totals, bool adopt);
bool read_health(Decoder& decoder, const Accumulator& totals, bool adopt);

// For totals that are about to be replaced. Faults and switches stay, and the next reading only starts afresh.
void forget_readings(const Accumulator& totals);
// As copy_tracking() says, after the records have been passed. Both have owners, and as many channels.
void pass_strengths_and_health(const Accumulator& from, const Accumulator& to);

}  // namespace bitflock::detail
