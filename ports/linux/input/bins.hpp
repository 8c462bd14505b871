#pragma once

namespace bitflock::cli {

// The number of the bin of width `bin` that holds `time`.
double bin_of(double time, double bin);
// Refuses a gap between two times that is so many bins long that the width must be wrong.
void check_gap(double bins);

}  // namespace bitflock::cli
