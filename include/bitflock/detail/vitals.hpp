#pragma once

// What Config::health remembers. lib/track/health.hpp says what the numbers mean.

#include <cstdint>

#include "bitflock/accumulator.hpp"
#include "bitflock/arena.hpp"
#include "bitflock/config.hpp"
#include "bitflock/detail/channel_set.hpp"
#include "bitflock/detail/rough.hpp"
#include "bitflock/result.hpp"

namespace bitflock::detail {

// Of one channel. All zeros is a channel of which nothing is known.
struct Vitals {
  // What the totals gave at the last reading.
  float coupling, change, presence;
  std::uint32_t wild;

  // What is usual for it, and the samples that this rests on.
  float usual_coupling, usual_change, known;
  Rough usual_rival;  // Its correlation with the nearest other group's signal.
  Rough noise;        // The variance of one sample's coupling, as its summary leads one to expect,
  Rough scatter;      // and as the readings have shown it.
  Rough events;       // What one sample is worth in independent events.

  // The case against it: log odds that it has lost its coupling, and that it has stopped.
  Rough loss, stillness;
  // Since it came under suspicion: the share of its coupling that it kept, the samples, and their share of the memory.
  Rough kept, suspect_samples, suspect_share;

  Rough taint;     // The share of its totals that came while it was off,
  Rough variance;  // and its variance before that.

  std::uint8_t home;  // One more than the number of the group that it is compared with; 0 for none.
  Health found;       // It becomes `health` with the next result.
  Health health;
  bool flagged : 1;
  bool off : 1;
  bool was_off : 1;   // At some time since the last reading.
  bool resting : 1;   // It is off, or its totals have not yet recovered from that.
  bool member : 1;    // It is part of its home's signal.
  bool against : 1;   // With its sign changed.
  bool eventful : 1;  // It reports events, and is still whenever there are none.
  bool relearns : 1;  // Its totals say nothing of what is usual now.
};

// Of one channel, in the samples since the last reading.
struct Reading {
  float link;  // Over all its totals: its mean correlation with the other members of its home.
  Rough rival;
  Rough coupling, change;
  Rough noise, events;  // As in Vitals. The first is 0 if they are not known.
  Rough samples;        // For which it was present; 0 if it is not to be judged.
};

struct HomeReading {
  float members, variance;  // The second is that of their mean.
  // Sums over the members: of their precision, and weighted by that, of the share of their usual coupling that each
  // shows in the reading and in all its totals.
  float precision, kept, held;
};

struct HealthMemory {
  Vitals* vitals;
  Reading* readings;
  HomeReading* homes;
  ChannelSet left_out;  // Of the solve.
  Retention read{};     // Of the totals that the solve has.
  Retention memory{};   // This and the next are the totals' at the latest reading.
  std::uint64_t samples = 0;
  // The samples since the one before, and their share of the totals' weight. Both are 0 if that is not known.
  float fresh_samples = 0, fresh_share = 0;
  std::uint32_t changed_homes = 0;  // A bit for each group whose members have changed since then.
  bool torn = false;                // A reading was not finished, or the totals were replaced, so none can be compared.
  bool switched = false;            // The channels that should take part in a solve have changed.

  // This object comes first in its memory.
  static constexpr HealthMemory carve(Arena& arena, const Config& config) {
    arena.take<HealthMemory>(1);
    return {arena.take<Vitals>(config.channels), arena.take<Reading>(config.channels),
            arena.take<HomeReading>(config.groups), ChannelSet::carve(arena, config.channels)};
  }
};

}  // namespace bitflock::detail
