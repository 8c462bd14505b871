#pragma once

#include "support/carved.hpp"

namespace bitflock::test {

// A job together with its workspace.
template <class Job>
struct Stage : Job, Carved<Job> {
  using Carved<Job>::Carved;
};

}  // namespace bitflock::test
