#pragma once

// The options that several subcommands share.

#include <string>
#include <vector>

#include "bitflock/config.hpp"
#include "input/options.hpp"
#include "support/arguments.hpp"

namespace bitflock::cli {

class Stream;

struct StreamArguments {
  std::string path;
  Config config;
  bool no_refine = false;
  InputOptions input;
  std::string save;
  std::string resume;
  std::vector<std::string> switched_off;
  bool clear_faults = false;
};

void add_method_options(Subcommand& command, StreamArguments& arguments);
void add_snapshot_options(Subcommand& command, StreamArguments& arguments);
void add_format_options(Subcommand& command, InputOptions& input);
void add_table_options(Subcommand& command, InputOptions& input);

// Refuses options that conflict, and fills in those that others imply.
void settle(StreamArguments& arguments);

// Loads --resume. It may be absent if it is also the file to save to, so that one command both starts and restarts.
void resume(Stream& stream, const StreamArguments& arguments);

}  // namespace bitflock::cli
