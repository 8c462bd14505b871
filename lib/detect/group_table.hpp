#pragma once

// The mean entry within and between groups, and how one channel at a time, the one in focus, relates to each group.

#include "detect/scene.hpp"

namespace bitflock::detail {

// The two records' sizes are powers of two, which shortens the code that indexes them.

struct alignas(8) GroupPair {
  Precise total;          // Of the entries between the two. A large graph has more edges than a float counts.
  float separation;       // The margins of the first group's members against the second, added up.
  std::uint32_t overlap;  // The first group's members whose group number was the second.
};

struct alignas(GroupPair) Group {
  GroupPair* with;  // One for each group.
  std::uint32_t index;
  std::uint8_t number;     // As published.
  std::uint8_t seniority;  // Higher for an earlier first channel; 0 for a group that needs no number.
  bool usable;             // A group needs two members to have a signal of its own.
  float size;
  // These leave out the channel in focus, and are set only for usable groups.
  float others;    // Members.
  float affinity;  // The channel's mean entry with them.
  float within;    // Their mean entry with each other.
  float across;    // And with the channel's own group.
  // One over the root of `within`, which turns an affinity into a correlation with the group's signal. It is 1 under a
  // named model, or if some group's mean is not positive.
  float weight;
  float score;  // weight * affinity
  // Of the affinity, and of it with the affinity to the channel's own group. See Noise.
  float variance, covariance;
  float lead_by_score, score_squared;  // Added up over the members.
  float polarity;                      // Their signs, added up.
};

struct Groups {
  Group *first, *last;

  Group* begin() const { return first; }
  Group* end() const { return last; }
  Group& operator[](std::uint32_t index) const { return first[index]; }
};

inline Groups groups_of(const Scene& scene) { return {static_cast<Group*>(scene.memory.tables), scene.groups_end}; }
inline Group& group_of(const Scene& scene, std::uint32_t channel) {
  return groups_of(scene)[scene.memory.labels[channel]];
}

// Counting the scene's labels afresh is clear_table() and then a visit of kEveryone by count_channel().
void clear_table(Scene& scene);
Visitor count_channel;

// Reads an assigned channel's row, and returns it.
Row focus(Scene& scene, std::uint32_t channel);

}  // namespace bitflock::detail
