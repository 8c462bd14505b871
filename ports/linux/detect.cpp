#include <filesystem>

#include "analysis/arguments.hpp"
#include "analysis/stream.hpp"
#include "input/readers.hpp"
#include "input/truth_table.hpp"
#include "report/reports.hpp"
#include "report/uses.hpp"
#include "subcommands.hpp"
#include "support/progress.hpp"
#include "support/text.hpp"

namespace bitflock::cli {
namespace {

struct DetectArguments : StreamArguments {
  bool json = false;
  bool until_settled = false;
  std::string plot, correlations, signals;
  std::string truth;
};

void stop_when_settled(Stream& stream, Notes& notes) {
  constexpr std::uint64_t kFewest = 8;
  stream.set_checkpoints(kFewest, [&stream, &notes] {
    if (!stream.poll() || stream.detector().result().verdict != Verdict::settled)
      return stream.detector().samples_until_due();
    notes.emplace_back("stopped reading as soon as the verdict was settled");
    throw StopReading();
  });
}

std::optional<Graph> read(DetectArguments& arguments, Stream& stream, Notes& notes) {
  Source source(arguments.path, arguments.input.baud);
  Progress progress("reading", source.size().value_or(0), "byte");
  source.on_heartbeat([&] { progress.update(source.position()); });
  arguments.input.live = arguments.until_settled && !source.size();
  const Format format = find_format(source, arguments.path, arguments.input);
  try {
    if (format != Format::snapshot) return read_input(source, format, arguments.input, stream, notes);
    stream.add(SnapshotFile(source));
  } catch (const StopReading&) {
    return std::nullopt;
  }
  if (stream.samples() == 0) throw Error("there are no samples");
  return std::nullopt;
}

// The weights come from the whole input, so it is read a second time.
void write_signals(DetectArguments& arguments, Stream& stream, Notes& notes) {
  if (stream.detector().config().detrend != 0)
    throw UsageError("--signals cannot follow the moving levels of --detrend");
  SignalWriter writer(stream, arguments.signals);
  in_file(arguments.path, [&] {
    Source source(arguments.path);
    const Format format = find_format(source, arguments.path, arguments.input);
    if (format == Format::snapshot) throw UsageError("--signals needs samples, and a snapshot has none");
    Notes repeated;
    if (writer.has_signals()) read_input(source, format, arguments.input, writer, repeated);
  });
  if (!writer.has_signals()) notes.emplace_back("there are no groups, so the file of signals is empty");
  writer.commit();
}

void check_outputs(const DetectArguments& arguments) {
  const std::pair<const char*, const std::string&> files[] = {
      {"--plot", arguments.plot}, {"--correlations", arguments.correlations}, {"--signals", arguments.signals}};
  for (const auto& [option, path] : files) {
    if (path == "-") throw UsageError("{} needs a file: standard output carries the result", option);
    if (path.empty()) continue;
    check_output_path(path, {arguments.path, arguments.truth, arguments.save, arguments.resume});
    for (const auto& [other, other_path] : files) {
      if (other != option && place_of(other_path) == place_of(path))
        throw UsageError("{} and {} name the same file", option, other);
    }
  }
  if (arguments.signals.empty()) return;
  if (std::filesystem::exists(arguments.path) ? !std::filesystem::is_regular_file(arguments.path)
                                              : arguments.path == "-")
    throw UsageError("--signals reads the input twice, so that must be a file");
}

// Only after the input, so that whatever writes the samples may also be writing the truth.
Truth load_truth(const DetectArguments& arguments, const Names& names, Notes& notes) {
  if (arguments.truth.empty()) return {};
  return in_file(arguments.truth, [&] {
    Source source(arguments.truth);
    return read_truth(source, names, notes);
  });
}

void report(const DetectArguments& arguments, Findings findings, const Truth& truth, Detector& detector) {
  if (!truth.empty()) findings.score = score_against(findings, truth);
  if (!arguments.plot.empty()) {
    Output picture(arguments.plot);
    picture.write(draw_plot(findings, detector));
    picture.commit();
  }
  Output output;
  arguments.json ? write_json(findings, json_fields(findings), output) : write_csv(findings, output);
  output.commit();
  tell_summary(findings);
}

void detect_in_graph(const DetectArguments& arguments, Graph& graph, Notes& notes) {
  if (!arguments.save.empty() || !arguments.resume.empty() || arguments.until_settled) {
    throw UsageError("--save, --resume and --until-settled are for streams, and this is a graph");
  }
  if (!arguments.correlations.empty() || !arguments.signals.empty() || !arguments.switched_off.empty()) {
    throw UsageError("--correlations, --signals and --switch-off are for streams, and this is a graph");
  }
  if (graph.names.empty()) graph.names = numbered_names(graph.nodes());
  const Truth truth = load_truth(arguments, graph.names, notes);
  Config config = arguments.config;
  config.input = Input::graph;
  config.channels = graph.nodes();
  OwnedDetector detector(config);
  check(detector.set_graph(graph.matrix()));
  check(detector.solve());
  Findings findings(detector, graph.names, notes);
  findings.edges = graph.edges();
  report(arguments, std::move(findings), truth, detector);
}

void detect(DetectArguments& arguments) {
  settle(arguments);
  check_outputs(arguments);

  Notes notes;
  Stream stream(arguments.config, notes);
  resume(stream, arguments);
  if (arguments.until_settled) stop_when_settled(stream, notes);
  std::optional<Graph> graph = in_file(arguments.path, [&] { return read(arguments, stream, notes); });
  if (graph) return detect_in_graph(arguments, *graph, notes);

  Detector& detector = *in_file(arguments.path, [&] { return &stream.detector(); });
  if (!arguments.switched_off.empty()) stream.apply_switches();  // A snapshot has brought no sample to do that.
  // Every input is read before the save, so that a command that fails on one can be run again.
  const Truth truth = load_truth(arguments, stream.names(), notes);
  // A second solve on the same samples could tip the verdict that ended the reading. A loaded result has no matrix.
  const bool stopped = arguments.until_settled && detector.result().verdict == Verdict::settled;
  if (!stopped || detector.result().samples != stream.samples() || detector.matrix() == nullptr)
    check(detector.solve());
  if (!arguments.signals.empty()) write_signals(arguments, stream, notes);
  if (!arguments.correlations.empty()) write_correlations(detector, stream.names(), arguments.correlations);
  if (!arguments.save.empty()) stream.save(arguments.save);
  report(arguments, Findings(detector, stream.names(), notes), truth, detector);
}

}  // namespace

void add_detect(Program& program) {
  auto& arguments = program.state<DetectArguments>();
  Subcommand command = program.add("detect", "Find the groups in a stream, a graph or a snapshot",
                                   "  bitflock detect sensors.csv --plot groups.svg\n"
                                   "  bitflock detect capture.bits --channels 64 --groups auto\n"
                                   "  bitflock detect network.edges --method sdp --json\n"
                                   "  bitflock detect spikes.csv --layout events --bin 0.02\n"
                                   "  bitflock simulate sensors --samples 0 | bitflock detect - --until-settled\n"
                                   "\n"
                                   "Standard output has a row for each channel; the summary goes to standard error.");
  command.option("input", "FILE|-", arguments.path, "A table, .bits, .npy, .edges, .mtx or snapshot").required();
  command.flag("--json", arguments.json, "Write JSON instead of CSV");
  command.option("--plot", "FILE.svg", arguments.plot, "Draw the ordered matrix, the margins and the spectrum");
  command.option("--correlations", "FILE.csv", arguments.correlations,
                 "Write the correlation of each pair of channels");
  command.option("--signals", "FILE.csv", arguments.signals, "Write each group's signal in each sample");
  command.option("--truth", "FILE", arguments.truth, "Count the errors against a table of names and true groups");
  command.flag("--until-settled", arguments.until_settled, "Stop reading once the verdict is `settled`");
  add_method_options(command, arguments);
  add_snapshot_options(command, arguments);
  add_format_options(command, arguments.input);
  add_table_options(command, arguments.input);
  command.action([&arguments] { detect(arguments); });
}

}  // namespace bitflock::cli
