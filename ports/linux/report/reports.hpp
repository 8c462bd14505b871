#pragma once

#include <string>

#include "bitflock/detector.hpp"
#include "report/findings.hpp"
#include "support/json.hpp"
#include "support/output.hpp"

namespace bitflock::cli {

// name,group,guess,margin,note
void write_csv(const Findings& findings, Output& output);

// The fields of the JSON report, but for its channels.
Json json_fields(const Findings& findings);
// One line: `fields`, then "channels".
void write_json(const Findings& findings, const Json& fields, Output& output);

// For people, on standard error.
void tell_summary(const Findings& findings);

// The SVG picture of the detector's latest solve.
std::string draw_plot(const Findings& findings, Detector& detector);

}  // namespace bitflock::cli
