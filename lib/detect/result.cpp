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

}  // namespace bitflock
