#pragma once

#include "detect/scene.hpp"

namespace bitflock::detail {

// Repeats a finished solve's test of kEveryone, on the matrix as that left it.
void retest_graph(float members, Scene& scene);

}  // namespace bitflock::detail
