#pragma once

#include "support/arguments.hpp"

namespace bitflock::cli {

// Each is defined in the file of its name.
void add_detect(Program& program);
void add_watch(Program& program);
void add_merge(Program& program);
void add_sdp(Program& program);

void add_simulate(Program& program);
void add_plan(Program& program);
void add_sweep(Program& program);

}  // namespace bitflock::cli
