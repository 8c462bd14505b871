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
// The macros expand to one switch statement. So whatever outlives a pause is a member, and no pause sits inside another
// switch. A finished job is back at its beginning.

#define BITFLOCK_BEGIN(point)                      \
  ::bitflock::ResumePoint& resume_point = (point); \
  switch (resume_point) {                          \
    default:

// Charges for the work just done or about to be done, and pauses if that emptied the budget.
#define BITFLOCK_SPEND(units) BITFLOCK_SPEND_AT(units, __COUNTER__ + 1)

// Pauses if the budget is empty.
#define BITFLOCK_PAUSE() BITFLOCK_SPEND(0)

// Evaluates `done`, a step of another job, once per call until it is true. That job may have emptied the budget with
// its last piece, in which case the next piece here still runs: follow it with a pause where that piece is large.
#define BITFLOCK_AWAIT(done) BITFLOCK_AWAIT_AT(done, __COUNTER__ + 1)

// Consecutive labels make the switch a table of a byte each.
#define BITFLOCK_SPEND_AT(units, label) \
  do {                                  \
    if (budget.exhaust(units)) {        \
      resume_point = (label);           \
      return false;                     \
      case (label):;                    \
    }                                   \
  } while (false)

#define BITFLOCK_AWAIT_AT(done, label) \
  do {                                 \
    static_cast<void>(resume_point);   \
    [[fallthrough]];                   \
    case (label):                      \
      if (!(done)) {                   \
        resume_point = (label);        \
        return false;                  \
      }                                \
  } while (false)

#define BITFLOCK_FINISH \
  do {                  \
    resume_point = 0;   \
    return true;        \
  } while (false)

#define BITFLOCK_END \
  }                  \
  BITFLOCK_FINISH
