#pragma once

// The core relies on IEEE arithmetic: it finds NaN and infinity by comparing, and keeps small differences between large
// readings by the order of its sums. Under flags that give those up it would compile, and give wrong verdicts. The
// CMake build takes such flags back; any other build stops here, or in strict_float.cpp.
//
// Every file that computes with floats includes this one, which also picks the routines for a core without an FPU.

#include "bitflock/detail/language.hpp"
#include "bitflock/target.h"
#include "support/soft_float.hpp"

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || __FINITE_MATH_ONLY__
#error "bitflock needs IEEE arithmetic: compile its sources with -fno-fast-math after your other flags"
#endif

static_assert(!bitflock::target::kWideSums || sizeof(1.0) == sizeof(double),
              "bitflock needs IEEE arithmetic: compile its sources without -fsingle-precision-constant");
