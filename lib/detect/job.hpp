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

template <class Object>
Object& object_in(void* buffer) {
  return *std::launder(static_cast<Object*>(buffer));
}

// The body of a stage whose state is an `Object` in a part's memory.
template <class Object, class Memory>
bool run_job(Scene& scene, void* buffer) {
  if (!scene.job_begun) begin_job<Object, Memory>(scene, buffer);
  scene.job_begun = !object_in<Object>(buffer).run(scene.budget);
  return !scene.job_begun;
}

}  // namespace bitflock::detail
