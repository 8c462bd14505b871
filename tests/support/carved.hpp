#pragma once

#include "support/memory.hpp"

namespace bitflock::test {

// A stage's workspace, carved from memory of exactly the size that the stage asks for.
template <class Stage>
struct Carved {
  template <class... Sizes>
  explicit Carved(const Sizes&... sizes) : memory(bytes(sizes...)) {
    Arena arena = memory.arena();
    workspace = Stage::carve(arena, sizes...);
  }

  template <class... Sizes>
  static std::uint64_t bytes(const Sizes&... sizes) {
    Arena counter;
    Stage::carve(counter, sizes...);
    return counter.used();
  }

  Memory memory;
  typename Stage::Workspace workspace{};
};

}  // namespace bitflock::test
