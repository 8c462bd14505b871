#pragma once

#include <new>

#include "detect/scene.hpp"

namespace bitflock::detail {

// Out of line, so that its large frame is not on the stack during the solve.
template <class Object, class Memory>
[[gnu::noinline]] void begin_job(Scene& scene, void* buffer) {
  static_assert(sizeof(Object) <= sizeof(typename Memory::Object));
  Arena arena(buffer);
  const Memory memory = Memory::carve(arena, scene.config);
  new (memory.object) Object(scene, memory);
}

// The body of a Job whose state is an `Object`, which comes first in its memory.
template <class Object, class Memory>
bool run_job(Scene& scene, void* buffer, bool first, Budget& budget) {
  if (first) begin_job<Object, Memory>(scene, buffer);
  return std::launder(static_cast<Object*>(buffer))->run(budget);
}

}  // namespace bitflock::detail
