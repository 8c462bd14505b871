// The command as a whole process, on files that `bitflock simulate` writes and that are in the page cache.

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>

#include "bench.hpp"

namespace bitflock::bench {
namespace {

namespace fs = std::filesystem;

// Runs shell commands in a folder of its own, with the command under test in $BITFLOCK_COMMAND.
class Scratch {
 public:
  Scratch() { fs::create_directories(folder_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  // The peak memory in megabytes, if it succeeds.
  std::optional<double> run(const std::string& script) const {
    const std::string whole = "bitflock() { \"$BITFLOCK_COMMAND\" \"$@\"; }; " + script;
    const pid_t child = fork();
    if (child == 0) {
      if (chdir(folder_.c_str()) == 0) execl("/bin/sh", "sh", "-ec", whole.c_str(), nullptr);
      _exit(127);
    }
    int status = 1;
    rusage usage{};
    if (wait4(child, &status, 0, &usage) != child || status != 0) return std::nullopt;
    return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
  }

  // Keeps one input at a time, since they are large. It reaches the disk before any timing starts.
  bool prepare(const std::string& script) {
    if (script != prepared_ && !run("rm -f ./*; " + script + "; sync ./*")) return false;
    prepared_ = script;
    return true;
  }

  // Errors under the best renaming of groups, where the truth has two.
  std::size_t misplaced() const {
    const std::map<std::string, std::string> found = read_groups("found.csv");
    const std::map<std::string, std::string> truth = read_groups("truth.csv");
    std::map<std::string, std::size_t> overlaps[2];
    for (const auto& [name, group] : truth) {
      const auto row = found.find(name);
      if (row != found.end() && !row->second.empty()) ++overlaps[group == "0" ? 0 : 1][row->second];
    }
    std::size_t right = 0;
    for (const auto& [first, in_first] : overlaps[0]) {
      for (const auto& [second, in_second] : overlaps[1]) {
        right = std::max(right, first != second ? in_first + in_second : std::max(in_first, in_second));
      }
    }
    return truth.size() - right;
  }

 private:
  std::map<std::string, std::string> read_groups(const char* name) const {
    std::map<std::string, std::string> groups;
    std::ifstream file(folder_ / name);
    std::string line;
    for (std::getline(file, line); std::getline(file, line);) {
      const std::size_t comma = line.find(',');
      groups[line.substr(0, comma)] = line.substr(comma + 1, line.find(',', comma + 1) - comma - 1);
    }
    return groups;
  }

  fs::path folder_ = fs::temp_directory_path() / ("bitflock-bench-" + std::to_string(getpid()));
  std::string prepared_;
};

Scratch& scratch() {
  static Scratch folder;
  return folder;
}

std::optional<double> time_script(benchmark::State& state, const std::string& input, const std::string& script) {
  std::optional<double> megabytes;
  if (!scratch().prepare(input)) state.SkipWithError("cannot write the input");
  for ([[maybe_unused]] auto iteration : state) {
    megabytes = scratch().run(script + " > found.csv 2> /dev/null");
    if (!megabytes) state.SkipWithError("the run failed");
  }
  if (megabytes) state.counters["peak MB"] = *megabytes;
  return megabytes;
}

// Ours must stay within `most_megabytes`. The table marks it as missed if it misplaces more than the peer.
void add_race(const std::string& work, const std::string& instance, const std::string& simulate,
              const std::string& file, const std::string& peer, const std::string& peer_job, double most_megabytes) {
  const std::string input = "bitflock simulate " + simulate + " --truth truth.csv -o " + file;
  // A compiler cache may have made this file's path relative to the build folder.
  const std::string script = "cd \"${BITFLOCK_COMMAND%/bin/*}\"; peer=$(realpath '" __FILE__
                             "'); cd \"$OLDPWD\"; \"${peer%/*}/peers/whole_process.py\"";
  add(work, instance, peer,
      [=](benchmark::State& state) {
        if (!time_script(state, input, script + ' ' + peer_job)) return;
        state.counters["misplaced"] = static_cast<double>(scratch().misplaced());
      })
      ->UseRealTime()
      ->Iterations(1);
  add(work, instance, "bitflock",
      [=](benchmark::State& state) {
        const std::optional<double> megabytes = time_script(state, input, "bitflock detect " + file);
        state.counters["misplaced"] = static_cast<double>(scratch().misplaced());
        target(state, 5);
        if (!megabytes || *megabytes > most_megabytes) state.SkipWithError("failed, or took too much memory");
      })
      ->UseRealTime()
      ->Iterations(2);
}

void add_alone(const std::string& work, const std::string& instance, const std::string& input,
               const std::string& script) {
  add(work, instance, "bitflock", [=](benchmark::State& state) { time_script(state, input, script); })->UseRealTime();
}

void add_races() {
  const std::string work = "detect on a 200 MB CSV, whole process, in under 32 MB";
  const std::string peer = "pandas, NumPy and scikit-learn";
  add_race(work, "64 binary channels", "sensors --samples 1562500", "in.csv", peer, "table in.csv int8", 32);
  add_race(work, "64 real channels", "sensors --levels --samples 286500", "in.csv", peer, "table in.csv float32", 32);
  add_race("detect on a graph, whole process, with no more errors", "a million nodes, 10 million edges",
           "sbm --nodes 1e6 --within 2.5 --across 0.4", "in.edges", "igraph's Leiden", "graph in.edges", 1e6);
}

void add_formats() {
  const auto add_stream = [](const std::string& instance, const std::string& file, const std::string& options,
                             const std::string& convert = "") {
    add_alone("detect by format: 64 channels, 100,000 samples", instance,
              "bitflock simulate sensors --samples 1e5 " + convert + file, "bitflock detect in.* " + options);
  };
  const auto through_awk = [](const std::string& program) { return "| awk -F, '" + program + "' > "; };
  const std::string each_cell = "NR > 1 { for (i = 1; i <= NF; ++i) ";
  add_stream("packed bits", "-o in.bits", "--channels 64");
  add_stream(".npy of bytes", "-o in.npy", "");
  add_stream(".npy of floats", "--levels -o in.npy", "");
  add_stream("CSV of 0 and 1", "-o in.csv", "");
  add_stream("CSV of words", "in.csv", "", "| sed '2,$s/0/false/g; 2,$s/1/true/g' > ");
  add_stream("CSV with gaps", "in.csv", "", "| sed '2,$s/0,0,0/0,,0/g' > ");
  add_stream("CSV of numbers", "--levels -o in.csv", "");
  add_stream("CSV with every cell quoted", "in.csv", "", R"(| sed 's/,/","/g; s/.*/"&"/' > )");
  add_stream("a channel per row", "in.csv", "--layout channels",
             "--format csv | /usr/bin/python3 -c 'import sys\nfor row in zip(*(line.strip().split(\",\") for line in "
             "sys.stdin)): print(\",\".join(row))' > ");
  add_stream("long table", "in.csv", "--layout long", through_awk(each_cell + R"(print NR ",c" i "," $i })"));
  add_stream("events", "in.csv", "--layout events --bin 1", through_awk(each_cell + R"(if ($i) print NR ",c" i })"));
  add_stream("changes", "in.csv", "--layout changes --bin 1",
             through_awk(R"({ print (NR > 1 ? NR : "time") "," $0 })"));

  const std::string graph = "bitflock simulate sbm --nodes 1e5 --within 3 --across 0.5 ";
  const std::string work = "detect by format: 100,000 nodes, a million edges";
  add_alone(work, "edge list", graph + "-o in.edges", "bitflock detect in.edges");
  add_alone(work, "edge list with names", graph + "--format edges | sed 's/[0-9][0-9]*/node_&/g' > in.edges",
            "bitflock detect in.edges");
  add_alone(work, "Matrix Market", graph + "-o in.mtx", "bitflock detect in.mtx");
  add_alone(work, "Matrix Market, with --json", graph + "-o in.mtx", "bitflock detect in.mtx --json");
  add_alone(work, "Matrix Market, with --plot", graph + "-o in.mtx", "bitflock detect in.mtx --plot out.svg");
}

void add_small_jobs() {
  for (const std::string channels : {"9", "100", "1000"}) {
    const std::string work = "The command on 4,000 samples, whole process";
    const std::string input = "bitflock simulate sensors -o in.csv --channels " + channels +
                              "; bitflock detect in.csv --save a.snapshot > /dev/null 2>&1; cp a.snapshot b.snapshot";
    const std::string size = channels + " channels, ";
    add_alone(work, size + "detect", input, "bitflock detect in.csv");
    add_alone(work, size + "with --plot", input, "bitflock detect in.csv --plot out.svg");
    add_alone(work, size + "from a snapshot", input, "bitflock detect a.snapshot");
    add_alone(work, size + "merge of two", input, "bitflock merge a.snapshot b.snapshot -o -");
  }
}

[[maybe_unused]] const bool registered = [] {
  add_races();
  add_formats();
  add_small_jobs();
  return true;
}();

}  // namespace
}  // namespace bitflock::bench
