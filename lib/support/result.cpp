#include "bitflock/result.hpp"

namespace bitflock {

const char* describe(Verdict verdict) {
  return verdict == Verdict::settled ? "settled" : verdict == Verdict::tentative ? "tentative" : "none";
}

const char* describe(Reason reason) {
  switch (reason) {
    case Reason::assigned: break;
    case Reason::constant: return "never changes";
    case Reason::absent: return "not present";
    case Reason::no_edges: return "no edges";
    case Reason::unrelated: return "follows no group";
  }
  return "";
}

const char* describe(Obstacle obstacle) {
  switch (obstacle) {
    case Obstacle::none: break;
    case Obstacle::no_evidence: return "no evidence";
    case Obstacle::drift: return "drift";
    case Obstacle::inverted: return "inverted channels";
    case Obstacle::unknown_pairs: return "unknown pairs";
    case Obstacle::more_groups: return "more groups";
    case Obstacle::fewer_groups: return "fewer groups";
    case Obstacle::unexplained: return "unexplained pattern";
    case Obstacle::little_evidence: return "little evidence";
    case Obstacle::moving: return "moving channels";
    case Obstacle::unsure_channels: return "unsure channels";
  }
  return "";
}

const char* describe(Health health) {
  switch (health) {
    case Health::ok: break;
    case Health::stuck: return "stuck";
    case Health::floating: return "floating";
    case Health::inverted: return "inverted";
    case Health::weakened: return "weakened";
  }
  return "ok";
}

}  // namespace bitflock
