#pragma once

// Each channel's margin, and the chance that it is misplaced. docs/verdict.md has the reasons.

#include "detect/group_table.hpp"

namespace bitflock::detail {

// A margin that leaves no doubt.
inline constexpr float kVeryClear = 20;
// A strength below this could be chance.
inline constexpr float kFaint = 3.5F;

struct Standing {
  float margin;
  float lead;      // Over the next best group, as a share of the score with the channel's own.
  float strength;  // Standard errors by which the channel follows its own group.
  float upright;   // And by which it follows that group rather than opposes another.

  // Whether it clearly runs against another group more than with its own.
  bool inverted() const { return upright < -4; }
};

// In the room of the four vectors that the tests use.
inline Standing& standing_of(const Scene& scene, std::uint32_t channel) {
  return reinterpret_cast<Standing*>(scene.memory.gains[0])[channel];
}

// Whether a channel follows no group, although the others follow theirs very clearly. It adds nothing to the doubt.
bool unrelated(const Scene& scene, const Standing& standing);

inline constexpr std::uint32_t kOddsCost = 1024;

// The posterior odds that a channel with this margin belongs elsewhere. `odd_channel` is the chance, before seeing
// data, that some channel is far weaker than the spread of the others suggests.
float odds(const Scene& scene, float margin, float odd_channel);

// Sets the result's doubt from the chance that some channel is misplaced.
void set_doubt(Scene& scene, float chance);

}  // namespace bitflock::detail
