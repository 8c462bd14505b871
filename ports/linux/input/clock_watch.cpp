#include "input/clock_watch.hpp"

#include <cmath>

#include "support/text.hpp"

namespace bitflock::cli {

ClockWatch::ClockWatch(const Names& names, Notes& notes) : names_(names), notes_(notes) {
  for (std::uint32_t channel = 0; channel < names.size(); ++channel) suspects_.push_back({channel, NAN, 0, 0});
}

ClockWatch::~ClockWatch() {
  Names clocks;
  for (const Suspect& suspect : suspects_) {
    if (suspect.rises + suspect.falls >= 8) clocks.push_back(names_[suspect.channel]);
  }
  if (clocks.empty()) return;
  notes_.push_back(listed("channel", clocks) + " moved only one way; leave out a time or index with --ignore");
}

void ClockWatch::see(const double* values) {
  for (std::size_t i = suspects_.size(); i-- > 0;) {
    Suspect& suspect = suspects_[i];
    const double value = values[suspect.channel];
    if (std::isnan(value)) continue;
    suspect.rises += value > suspect.last ? 1 : 0;
    suspect.falls += value < suspect.last ? 1 : 0;
    suspect.last = value;
    if (suspect.rises == 0 || suspect.falls == 0) continue;
    suspect = suspects_.back();
    suspects_.pop_back();
  }
}

}  // namespace bitflock::cli
