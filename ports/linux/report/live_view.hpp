#pragma once

#include <cstddef>
#include <deque>
#include <string>

#include "bitflock/operator.hpp"
#include "report/findings.hpp"
#include "support/output.hpp"

namespace bitflock::cli {

// The latest result, on the terminal's second screen for as long as this object lives.
class LiveView {
 public:
  explicit LiveView(Output& output);
  LiveView(const LiveView&) = delete;
  LiveView& operator=(const LiveView&) = delete;
  ~LiveView();

  // Keeps the latest few moves and faults, to show with later results too.
  void remember_events(const Findings& findings);
  void show(const Findings& findings, const Operator& matrix);

 private:
  Output& output_;
  std::deque<std::string> events_;
};

}  // namespace bitflock::cli
