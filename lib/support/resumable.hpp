#pragma once

#include "bitflock/budget.hpp"

// Lets a sliced job read as straight code. The job is a `bool run(Budget& budget)` that returns true when it is done:
//
//   BITFLOCK_BEGIN(resume_);
//   for (row_ = 0; row_ < rows; ++row_) {
//     update(row_);
//     BITFLOCK_SPEND(4 * rows);
//   }
//   BITFLOCK_AWAIT(solver_.run(budget));
//   BITFLOCK_END;
//
// The macros expand to one switch statement. So whatever outlives a pause is a member, no pause sits inside another
// switch, and no two share a line. A finished job is back at its beginning.

#define BITFLOCK_BEGIN(point)                      \
  ::bitflock::ResumePoint& resume_point = (point); \
  switch (resume_point) {                          \
    default:

// Pauses if the budget is empty.
#define BITFLOCK_PAUSE()       \
  do {                         \
    if (budget.empty()) {      \
      resume_point = __LINE__; \
      return false;            \
      case __LINE__:;          \
    }                          \
  } while (false)

// Charges for the work just done, and pauses if that emptied the budget.
#define BITFLOCK_SPEND(units) \
  do {                        \
    budget.spend(units);      \
    BITFLOCK_PAUSE();         \
  } while (false)

// Evaluates `done`, a step of another job, once per call until it is true. That job may have emptied the budget with
// its last piece, in which case the next piece here still runs: follow it with a pause where that piece is large.
#define BITFLOCK_AWAIT(done)     \
  do {                           \
    resume_point = __LINE__;     \
    [[fallthrough]];             \
    case __LINE__:               \
      if (!(done)) return false; \
  } while (false)

#define BITFLOCK_FINISH \
  do {                  \
    resume_point = 0;   \
    return true;        \
  } while (false)

#define BITFLOCK_END \
  }                  \
  BITFLOCK_FINISH
