#include "input/bins.hpp"

#include <algorithm>
#include <cmath>

#include "support/error.hpp"
#include "support/text.hpp"

namespace bitflock::cli {

// A time that is a whole number of bins in decimal may fall just short of it in binary.
double bin_of(double time, double bin) {
  const double bins = time / bin;
  return std::floor(bins + std::min(0.01, 4e-16 * std::abs(bins)));
}

void check_gap(double bins) {
  constexpr std::uint64_t kMaxGap = 100'000'000;
  if (bins <= kMaxGap) return;
  throw Error("two times lie {:.3g} bins apart, past the limit of {}; give a wider --bin, in the times' own unit", bins,
              with_commas(kMaxGap));
}

}  // namespace bitflock::cli
