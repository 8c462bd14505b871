#pragma once

#include "snapshot/snapshot_codec.hpp"

// The section that holds the levels against which frames become bits. Each call concerns the detector that owns
// `totals`, and changes nothing unless there is one, and it has levels.

namespace bitflock::detail {

// With its tag and length.
void write_levels(Encoder& encoder, const Accumulator& totals);
// Reads the contents, and returns false as soon as they are impossible. With `adopt`, the detector takes them.
bool read_levels(Decoder& decoder, const Accumulator& totals, bool adopt);

}  // namespace bitflock::detail
