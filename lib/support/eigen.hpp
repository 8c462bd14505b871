#pragma once

// The core's only way in to Eigen. The namespace is renamed so that no weak symbol is shared with a user's own Eigen,
// which may be built with other settings. A failed assertion, an attempt to allocate included, traps.
#define Eigen bitflock_eigen
#define EIGEN_NO_MALLOC
#define EIGEN_NO_IO
#define EIGEN_DONT_PARALLELIZE
#define eigen_assert(condition) ((condition) ? (void)0 : __builtin_trap())

#include <Eigen/Core>
