#include "confirm/verdict.hpp"

#include <algorithm>

#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

// What more samples would not mend comes first.
Obstacle first_obstacle(const Findings& findings, float confidence) {
  const Misfit& misfit = findings.misfit;
  const Headcount& headcount = findings.headcount;
  if (!findings.show_groups()) return Obstacle::no_evidence;
  if (misfit.drift) return Obstacle::drift;
  if (headcount.inverted) return Obstacle::inverted;
  if (misfit.unknown_pairs) return Obstacle::unknown_pairs;
  if (misfit.more_groups) return Obstacle::more_groups;
  if (headcount.supported < std::max(headcount.groups, findings.asked)) return Obstacle::fewer_groups;
  if (misfit.unexplained) return Obstacle::unexplained;
  if (!findings.ample_evidence()) return Obstacle::little_evidence;
  if (findings.moving) return Obstacle::moving;
  if (findings.firm < headcount.assigned || headcount.doubt > 1 - confidence) return Obstacle::unsure_channels;
  return Obstacle::none;
}

}  // namespace

bool Findings::show_groups() const {
  // One group that takes in every channel, and holds no other, is a common signal.
  const bool one_signal = headcount.groups == 1 && headcount.assigned == channels && !misfit.unexplained;
  return evidence > 1 && headcount.groups != 0 && !one_signal;
}

bool Findings::ample_evidence() const {
  return show_groups() && (!open_stream || evidence - glitch_evidence > kAmpleEvidence);
}

void give_verdict(const Findings& findings, float confidence, Result& result) {
  const Headcount& headcount = findings.headcount;
  const bool has_groups = findings.show_groups();
  result.obstacle = first_obstacle(findings, confidence);
  result.firm = findings.firm;
  result.verdict = !has_groups                         ? Verdict::none
                   : result.obstacle == Obstacle::none ? Verdict::settled
                                                       : Verdict::tentative;
  result.evidence = larger(findings.evidence, 0);
  result.groups = static_cast<std::uint8_t>(headcount.groups);
  result.supported_groups = static_cast<std::uint8_t>(
      std::min(has_groups ? std::max<std::uint32_t>(headcount.supported, 1) : 1, headcount.groups));
  result.more_groups = has_groups && findings.misfit.more_groups;
  result.drift = findings.misfit.drift;
  result.assigned = headcount.assigned;
  // The doubt about single channels says nothing if the groups themselves are in doubt.
  const bool groups_hold = result.obstacle == Obstacle::none || result.obstacle == Obstacle::unsure_channels;
  result.doubt = groups_hold ? smaller(headcount.doubt, 1) : 1;
}

}  // namespace bitflock::detail
