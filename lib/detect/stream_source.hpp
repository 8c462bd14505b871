#pragma once

#include "detect/scene.hpp"

namespace bitflock::detail {

// Slices of taking in the accumulator's batch, in Phase::flushing. The solve then reads the totals as they stand.
bool flush_stream(Scene& scene);

}  // namespace bitflock::detail
