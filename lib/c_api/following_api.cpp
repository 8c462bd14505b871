// Following a stream, and using its groups.

#include "c_api/handles.hpp"

using namespace bitflock;
using namespace bitflock::c_api;

static_assert(fits<SignalTerm, bitflock_signal_term>() && sizeof(SignalTerm) == sizeof(bitflock_signal_term));

bitflock_status bitflock_poll(bitflock_detector* detector, uint32_t budget) {
  return to_c(inside<Detector>(detector).poll(budget));
}

uint64_t bitflock_samples_until_due(const bitflock_detector* detector) {
  return inside<Detector>(detector).samples_until_due();
}

const char* bitflock_describe_health(uint8_t health) { return describe(static_cast<Health>(health)); }

bitflock_status bitflock_get_correlations(const bitflock_detector* detector, uint32_t channel, float* row) {
  return to_c(inside<Detector>(detector).correlations(channel, row));
}

uint32_t bitflock_get_representatives(const bitflock_detector* detector, uint32_t group, uint32_t* channels,
                                      uint32_t most) {
  return inside<Detector>(detector).representatives(group, channels, most);
}

bitflock_status bitflock_get_signal_terms(const bitflock_detector* detector, bitflock_signal_term* terms) {
  return to_c(inside<Detector>(detector).signal_terms(&inside<SignalTerm>(terms)));
}

void bitflock_signals_of_bits(const bitflock_signal_term* terms, uint32_t channels, const uint8_t* sample,
                              const uint8_t* present, float* signals, uint32_t groups) {
  group_signals(&inside<SignalTerm>(terms), channels, sample, present, signals, groups);
}

void bitflock_signals_of_frame(const bitflock_signal_term* terms, uint32_t channels, const int16_t* frame,
                               const uint8_t* present, float* signals, uint32_t groups) {
  group_signals(&inside<SignalTerm>(terms), channels, frame, present, signals, groups);
}

void bitflock_signals_of_values(const bitflock_signal_term* terms, uint32_t channels, const float* sample,
                                const uint8_t* present, float* signals, uint32_t groups) {
  group_signals(&inside<SignalTerm>(terms), channels, sample, present, signals, groups);
}

bitflock_status bitflock_clear_health(bitflock_detector* detector, uint32_t channel) {
  return to_c(inside<Detector>(detector).clear_health(channel));
}

bitflock_status bitflock_switch_off(bitflock_detector* detector, uint32_t channel) {
  return to_c(inside<Detector>(detector).switch_off(channel));
}

bitflock_status bitflock_switch_on(bitflock_detector* detector, uint32_t channel) {
  return to_c(inside<Detector>(detector).switch_on(channel));
}
