#include "analysis/arguments.hpp"

#include <filesystem>

#include "analysis/stream.hpp"
#include "support/number.hpp"
#include "support/output.hpp"
#include "support/text.hpp"

namespace bitflock::cli {
namespace {

void parse_groups(const std::string& text, Config& config) {
  config.auto_groups = ascii_lower(text) == "auto";
  const std::uint64_t groups = config.auto_groups ? kMaxGroups : parse_count(text).value_or(0);
  if (groups < 2 || groups > kMaxGroups)
    throw UsageError("{} is not auto or from 2 to {}", in_quotes(text), kMaxGroups);
  config.groups = static_cast<std::uint32_t>(groups);
}

char parse_separator(const std::string& text) {
  static constexpr std::pair<std::string_view, char> kNamed[] = {
      {"comma", ','}, {"semicolon", ';'}, {"tab", '\t'}, {"\\t", '\t'}, {"space", ' '}};
  for (const auto& [name, separator] : kNamed) {
    if (ascii_lower(text) == name) return separator;
  }
  if (text.size() == 1 && text.find_first_of("\"\r\n") == std::string::npos) return text[0];
  throw UsageError("{} is not comma, semicolon, tab, space or one character", in_quotes(text));
}

std::uint64_t parse_header(const std::string& text) {
  if (ascii_lower(text) == "none") return kNoHeader;
  if (const auto line = parse_count(text); line && *line != 0) return *line;
  throw UsageError("{} is not none or a line's number", in_quotes(text));
}

void settle_input(InputOptions& input) {
  const bool binned = input.layout == Layout::events || input.layout == Layout::changes;
  if (binned && input.bin == 0) throw UsageError("this layout needs --bin, in the times' own unit (seconds for dates)");
  if (!binned && input.bin != 0) throw UsageError("--bin needs --layout events or --layout changes");
  if (!input.value_column.empty() && input.layout != Layout::long_table) {
    throw UsageError("--value-column needs --layout long");
  }
  if (!input.name_column.empty() && (input.layout <= Layout::samples || input.layout == Layout::changes)) {
    throw UsageError("--name-column needs --layout channels, long, events or matrix");
  }
}

}  // namespace

void add_method_options(Subcommand& command, StreamArguments& arguments) {
  Config& config = arguments.config;
  command.section("Method");
  command.custom("--groups", "K|auto", "How many groups to find: 2 (the default) to 32, or as many as the data hold",
                 [&config](const std::string& text) { parse_groups(text, config); });
  command.choice("--method", config.method,
                 {{"spectral", Method::spectral}, {"sdp", Method::sdp}, {"exact", Method::exact}},
                 "The solver; spectral by default. exact needs a named model and at most 24 channels");
  command.choice("--model", config.model,
                 {{"general", Model::general},
                  {"ising", Model::ising},
                  {"sbm", Model::sbm},
                  {"dense-subgraph", Model::dense_subgraph}},
                 "general by default; the named models have two groups of known sizes");
  command.option("--size", "K", config.size, "The size of one group in a named model; half by default")
      .range(1, kMaxNodes);
  command.flag("--no-refine", arguments.no_refine, "Keep the split as the solver rounded it");
  command
      .custom("--confidence", "C", "What `settled` promises; 0.99 by default",
              [&config](const std::string& text) {
                double confidence = 0;
                parse_argument(text, confidence);
                config.confidence = static_cast<float>(confidence);
              })
      .range(0.5, 0.999999);
  command.option("--half-life", "N", config.half_life, "Forget: a sample counts half after N more")
      .range(1, kMaxHalfLife);
  command.option("--detrend", "N", config.detrend, "Remove drift slower than about N samples").range(2, UINT32_MAX);
  command.flag("--ignore-polarity", config.ignore_polarity, "A channel and its inverse belong together");
  command.flag("--keep-wild", config.keep_wild, "Take every value as it comes, however far from the channel's others");
  command.option("--seed", "N", config.seed, "For the solvers' starting points");
}

void add_snapshot_options(Subcommand& command, StreamArguments& arguments) {
  command.section("Snapshots");
  command.option("--save", "FILE", arguments.save, "Save the accumulated state, atomically");
  command.option("--resume", "FILE", arguments.resume, "Begin from a saved state");
  command.option("--switch-off", "NAMES", arguments.switched_off,
                 "These channels are off on purpose, and keep the groups that they were saved with");
  command.flag("--clear-faults", arguments.clear_faults, "Take back the faults that were saved");
}

void add_format_options(Subcommand& command, InputOptions& input) {
  command.section("Input");
  command.choice("--format", input.format,
                 {{"csv", Format::table},
                  {"tsv", Format::table},
                  {"edges", Format::edges},
                  {"mtx", Format::matrix_market},
                  {"bits", Format::bits},
                  {"npy", Format::npy},
                  {"snapshot", Format::snapshot}},
                 "By default from the first bytes or the extension, and otherwise csv");
  command.flag("--undirected", input.undirected, "Each entry of a matrix stands for its mirror image too");
  command.custom("--separator", "C", "comma, semicolon, tab, space or a character; worked out by default",
                 [&input](const std::string& text) { input.separator = parse_separator(text); });
  command.choice("--decimal", input.decimal_mark, {{"point", '.'}, {"comma", ','}},
                 "The decimal mark; worked out by default");
  command.custom("--header", "LINE|none", "The line that names the columns; worked out by default",
                 [&input](const std::string& text) { input.header = parse_header(text); });
  command.option("--skip", "N", input.skip, "Pass over the first N lines");
}

void add_table_options(Subcommand& command, InputOptions& input) {
  command.option("--channels", "P", input.channels, "Channels in each sample of packed bits").range(1, UINT32_MAX);
  command.option("--baud", "RATE", input.baud, "The speed of a serial device");
  command.flag("--skip-bad-rows", input.skip_bad_rows, "Count faulty rows and go on, instead of stopping");
  command.section("Tables");
  command.choice("--layout", input.layout,
                 {{"samples", Layout::samples},
                  {"channels", Layout::channels},
                  {"long", Layout::long_table},
                  {"events", Layout::events},
                  {"changes", Layout::changes},
                  {"matrix", Layout::matrix}},
                 "What the rows are; samples by default. long: sample, channel, value. events: time, channel");
  command.option("--bin", "WIDTH", input.bin, "The time that one sample of events or changes covers")
      .range(1e-300, 1e300);
  command.option("--columns", "LIST", input.columns, "Read only these: names, numbers or ranges, as in a,b,5-9");
  command.option("--ignore", "LIST", input.ignore, "Leave these out");
  command.option("--time-column", "COL", input.time_column, "The column of times or sample numbers");
  command.option("--name-column", "COL", input.name_column, "The column that names each row's channel");
  command.option("--value-column", "COL", input.value_column, "The column of a long table's values");
  command.option("--on", "LIST", input.on, "More codes that mean on");
  command.option("--off", "LIST", input.off, "More codes that mean off");
  command.option("--missing", "LIST", input.missing, "More codes that mean no value");
}

void settle(StreamArguments& arguments) {
  Config& config = arguments.config;
  config.refine = !arguments.no_refine;
  if (config.detrend != 0) config.input = Input::real;
  if (config.model == Model::general) {
    if (config.size != 0) throw UsageError("--size needs --model ising, sbm or dense-subgraph");
    if (config.method == Method::exact) throw UsageError("--method exact needs --model ising, sbm or dense-subgraph");
  } else if (config.groups != 2) {
    throw UsageError("a named model has two groups; for more, leave out --model");
  }
  settle_input(arguments.input);
  if (arguments.save == "-") throw UsageError("--save needs a file: standard output carries the result");
  if (!arguments.save.empty()) check_snapshot_path(arguments.save);
}

void resume(Stream& stream, const StreamArguments& arguments) {
  stream.set_switches(arguments.switched_off);
  if (arguments.resume.empty()) return;
  const std::string place = place_of(arguments.resume);
  if (place == place_of(arguments.path)) {
    throw UsageError("{} is both the input and --resume, and would count twice", arguments.path);
  }
  if (place == place_of(arguments.save) && !std::filesystem::exists(place)) return;
  add_snapshot_file(stream, arguments.resume);
  for (std::uint32_t channel = 0; arguments.clear_faults && channel < stream.names().size(); ++channel) {
    if (stream.detector().channel(channel).health != Health::ok) check(stream.detector().clear_health(channel));
  }
}

}  // namespace bitflock::cli
