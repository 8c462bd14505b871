#pragma once

#include "bitflock/result.hpp"

namespace bitflock::detail {

// A pattern varies by about 40% between one stream and another while it is near the noise's edge.
inline constexpr float kAmpleEvidence = 1.4F;

// What judging the channels one by one came to.
struct Headcount {
  std::uint32_t groups = 0;     // That have members.
  std::uint32_t supported = 0;  // Of those, how many have a signal of their own.
  std::uint32_t assigned = 0;
  float doubt = 0;        // The chance that some assigned channel is misplaced, if the groups are the right ones.
  bool inverted = false;  // Some channel in no group runs against one.
};

// What looking for anything that the groups miss came to.
struct Misfit {
  bool more_groups = false;  // Some set holds another group, beyond doubt.
  bool unexplained = false;  // Some set may.
  bool unknown_pairs = false;
  bool drift = false;
};

// All that the verdict rests on.
struct Findings {
  float evidence = 0;
  float glitch_evidence = 0;   // The part of it that a few samples could account for.
  std::uint32_t channels = 0;  // That take part.
  std::uint32_t asked = 0;     // The number of groups; 0 if it was to be found.
  Misfit misfit;
  Headcount headcount;
  // These two come from tracking, which needs the two answers below first.
  std::uint32_t firm = 0;
  bool moving = false;
  bool open_stream = true;  // The input is a stream, and no named model says how many groups it has.

  bool show_groups() const;
  // In a stream whose groups have only just emerged, others as strong may still be hidden among them.
  bool ample_evidence() const;
};

// Sets the verdict, the obstacle and the members of a Result that explain them.
void give_verdict(const Findings& findings, float confidence, Result& result);

}  // namespace bitflock::detail
