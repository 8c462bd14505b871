#pragma once

#include <new>

#include "detect/scene.hpp"

namespace bitflock::detail {

// The body of a Job whose state is an `Object` in its own memory.
template <class Object, class Memory>
bool run_job(Scene& scene, void* buffer, bool first, Budget& budget) {
  static_assert(sizeof(Object) <= sizeof(typename Memory::Object));
  Arena arena(buffer);
  const Memory memory = Memory::carve(arena, scene.config);
  auto* object =
      first ? new (memory.object) Object(scene, memory) : std::launder(reinterpret_cast<Object*>(memory.object));
  return object->run(budget);
}

}  // namespace bitflock::detail
