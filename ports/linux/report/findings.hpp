#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bitflock/detector.hpp"
#include "bitflock/ising_theory.hpp"
#include "input/sink.hpp"
#include "input/truth_table.hpp"

namespace bitflock::cli {

// How a result compares with known groups.
struct Score {
  std::uint32_t scored = 0;
  std::vector<std::uint32_t> misplaced;
};

// A solve's outcome, as the reports need it. The names must outlive it.
struct Findings {
  Findings(Detector& detector, const Names& channel_names, Notes input_notes);

  bool is_graph() const { return config.input == Input::graph; }
  const char* noun() const { return is_graph() ? "node" : "channel"; }
  // The guess, unless the verdict is `none`.
  std::optional<std::uint32_t> group(std::uint32_t channel) const;
  std::optional<std::uint32_t> guess(std::uint32_t channel) const;
  // Why it is unassigned, or that it is inverted.
  std::string note(std::uint32_t channel) const;
  // "settled: 2 groups among 60 channels, from 2,000 samples".
  std::string headline() const;
  // "100 of 102 firm", and what stands in the way of `settled`. Empty if the verdict is `none`.
  std::string standing() const;
  // What the result's flags mean for the user, then the input's notes.
  Notes remarks() const;

  Config config;
  Result result;
  std::vector<ChannelResult> channels;
  std::map<std::uint32_t, std::vector<std::uint32_t>> representatives;  // By group, unless the verdict is `none`.
  const Names& names;
  Notes notes;
  std::uint64_t edges = 0;
  std::uint32_t halvings = 0;
  std::optional<IsingModel> couplings;
  std::optional<Score> score;
};

Score score_against(const Findings& findings, const Truth& truth);

// The channels of one group or one reason to be unassigned, in input order.
struct Members {
  std::uint8_t group = kUnassigned;
  Reason reason = Reason::assigned;
  std::vector<std::uint32_t> channels;

  // "group 0", "unassigned, no edges".
  std::string title() const;
};

// Groups by number, then the unassigned.
std::vector<Members> list_members(const Findings& findings);

}  // namespace bitflock::cli
