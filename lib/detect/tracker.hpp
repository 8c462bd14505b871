#pragma once

#include "detect/scene.hpp"

namespace bitflock::detail {

// The channels' records as a solve will publish them, in the room of the scale.
inline ChannelRecord* drafts_of(const Scene& scene) {
  static_assert(sizeof(ChannelRecord) == sizeof(float));
  return reinterpret_cast<ChannelRecord*>(scene.memory.scale);
}

}  // namespace bitflock::detail
