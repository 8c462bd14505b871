#pragma once

#include "support/memory.hpp"

namespace bitflock::test {

// A stage together with the workspace that its carve() gives for `sizes`.
template <class Job>
struct Stage : Job {
  template <class... Sizes>
  explicit Stage(Sizes... sizes) : memory(bytes(sizes...)) {
    Arena arena = memory.arena();
    workspace = Job::carve(arena, sizes...);
  }

  template <class... Sizes>
  static std::uint64_t bytes(Sizes... sizes) {
    Arena counting;
    Job::carve(counting, sizes...);
    return counting.used();
  }

  Memory memory;
  typename Job::Workspace workspace;
};

}  // namespace bitflock::test
