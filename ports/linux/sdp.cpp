#include "bitflock/sdp.hpp"

#include "analysis/arguments.hpp"
#include "bitflock/config.hpp"
#include "input/readers.hpp"
#include "subcommands.hpp"
#include "support/buffer.hpp"
#include "support/json.hpp"
#include "support/output.hpp"
#include "support/text.hpp"

namespace bitflock::cli {
namespace {

struct SdpArguments {
  std::string path;
  InputOptions input;
  SdpSettings settings;
  double tolerance = 1e-4;
  std::uint32_t rank = 0;
  bool random_start = false;
  bool no_proof = false;
  bool json = false;
};

Graph read_cost_matrix(const SdpArguments& arguments, Notes& notes) {
  Source source(arguments.path);
  Graph graph = read_matrix(source, find_format(source, arguments.path, arguments.input), arguments.input, notes);
  if (!arguments.no_proof && graph.nodes() > kMaxSdpChannels) {
    throw Error("{} are past the limit of {} for a proof; --no-proof solves without one", counted(graph.nodes(), "row"),
                with_commas(kMaxSdpChannels));
  }
  if (graph.names.empty()) graph.names = numbered_names(graph.nodes());
  return graph;
}

void write_solution(const SdpSolver& solver, const Names& names, bool json) {
  Output output;
  if (json) {
    Json rows = Json::array();
    for (std::size_t i = 0; i < names.size(); ++i) {
      Json row;
      row.set("name", names[i]).set("group", solver.groups()[i]).set("score", solver.scores()[i]);
      rows.append(std::move(row));
    }
    Json report;
    report.set("objective", solver.objective())
        .set("upper_bound", solver.has_bound() ? Json(solver.upper_bound()) : Json());
    report.set("converged", solver.status() == Status::ok).set("certified", solver.certified());
    report.set("rank", solver.rank()).set("sweeps", solver.sweeps()).set("nodes", std::move(rows));
    output.write(report.text() + '\n');
  } else {
    output.write("name,group,score\n");
    for (std::size_t i = 0; i < names.size(); ++i) {
      output.print("{},{},{:.4f}\n", csv_cell(names[i]), solver.groups()[i], solver.scores()[i]);
    }
  }
  output.commit();
}

void solve(SdpArguments& arguments) {
  Notes notes;
  const Graph graph = in_file(arguments.path, [&] { return read_cost_matrix(arguments, notes); });
  SdpSettings& settings = arguments.settings;
  settings.tolerance = static_cast<float>(arguments.tolerance);
  if (arguments.random_start) settings.start = SdpStart::random;
  const std::uint32_t rank = arguments.rank != 0 ? arguments.rank : SdpSolver::default_rank(graph.nodes());

  Buffer buffer;
  const SdpSolver::Workspace workspace =
      buffer.carve([&](Arena& arena) { return SdpSolver::carve(arena, graph.nodes(), rank, !arguments.no_proof); });
  SdpSolver solver;
  check(solver.start(graph.matrix(), workspace, settings));
  const Status status = solver.solve();
  if (status != Status::not_converged) check(status);

  write_solution(solver, graph.names, arguments.json);
  // The bound is printed in full, since rounding it down would make it false.
  tell(fmt::format("{}: objective {:.8g}, {}, at rank {} after {}",
                   solver.certified()     ? "certified"
                   : status == Status::ok ? "converged"
                                          : "not converged",
                   solver.objective(),
                   solver.has_bound() ? fmt::format("upper bound {}", solver.upper_bound()) : "no proved bound",
                   solver.rank(), counted(solver.sweeps(), "sweep")));
  for (const std::string& note : notes) tell("note: " + note);
  if (status != Status::ok) throw Error("the solve stopped short of --tolerance; see --max-sweeps and --rank");
}

}  // namespace

void add_sdp(Program& program) {
  auto& arguments = program.state<SdpArguments>();
  Subcommand command =
      program.add("sdp", "Maximise <C, V> over diag(V) = 1, V positive semidefinite, with a proved bound",
                  "  bitflock sdp cost.mtx --json\n"
                  "  bitflock sdp network.edges --balanced");
  command.option("input", "FILE|-", arguments.path, "The symmetric matrix C: .mtx, .npy, .edges or a table").required();
  command.flag("--balanced", arguments.settings.balanced, "Add <J, V> = 0, for two equal halves");
  command.flag("--json", arguments.json, "Write JSON instead of CSV");
  command.option("--tolerance", "GAP", arguments.tolerance, "The relative gap to reach; 1e-4 by default")
      .range(1e-7, 1);
  command.option("--rank", "R", arguments.rank, "The most that the rank may grow to").range(2, SdpSolver::kMaxRank);
  command.option("--max-sweeps", "N", arguments.settings.max_sweeps, "Stop after N sweeps").range(1, UINT32_MAX);
  command.flag("--no-proof", arguments.no_proof, "Save the proof's time and memory, and give no bound");
  command.flag("--random-start", arguments.random_start, "Start from random vectors, not from the leading eigenvector");
  command.option("--seed", "N", arguments.settings.seed, "For the starting point");
  add_format_options(command, arguments.input);
  command.action([&arguments] { solve(arguments); });
}

}  // namespace bitflock::cli
