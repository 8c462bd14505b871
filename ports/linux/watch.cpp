#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <exception>
#include <filesystem>

#include "analysis/arguments.hpp"
#include "analysis/stream.hpp"
#include "input/readers.hpp"
#include "report/live_view.hpp"
#include "report/reports.hpp"
#include "subcommands.hpp"

namespace bitflock::cli {
namespace {

using Clock = std::chrono::steady_clock;

// For a result, while there are new samples.
constexpr std::chrono::milliseconds kLongestWait(500);

struct WatchArguments : StreamArguments {
  bool json = false;
  std::uint64_t every = 0;
  double save_seconds = 10;
};

volatile std::sig_atomic_t interrupted = 0;

// A second signal ends the process at once.
void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { interrupted = 1; };
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // As under nohup.
    struct sigaction before {};
    sigaction(signal, nullptr, &before);
    if (before.sa_handler != SIG_IGN || signal == SIGINT) sigaction(signal, &action, nullptr);
  }
}

class Watcher {
 public:
  explicit Watcher(WatchArguments& arguments) : arguments_(arguments) {}

  // However the stream ends, what it gave is saved and reported before any fault is.
  void run() {
    std::exception_ptr fault;
    try {
      in_file(arguments_.path, [this] { follow(); });
    } catch (const std::exception&) {
      fault = std::current_exception();
    }
    const bool on_terminal = view_.has_value();
    view_.reset();
    if (stream_ && stream_->samples() != 0) {
      save();
      finish(on_terminal);
    } else if (fault == nullptr) {
      throw Error("there were no samples");
    }
    if (fault != nullptr) std::rethrow_exception(fault);
  }

 private:
  void follow() {
    // Opening a named pipe waits for its writer, and a signal must be able to end that wait.
    std::error_code unknown;
    if (!std::filesystem::is_fifo(arguments_.path, unknown)) catch_interrupts();
    Source source(arguments_.path, arguments_.input.baud);
    catch_interrupts();
    if (!arguments_.json && isatty(STDOUT_FILENO) != 0) view_.emplace(output_);
    source.on_heartbeat([this, &source] {
      if (interrupted != 0) source.stop();
      heartbeat();
    });
    try {
      read(source);
    } catch (const StopReading&) {
      // An array has ended early.
    } catch (const Error&) {
      // With no samples yet, the fault is only that the input ended so soon.
      if (!source.unplugged() || (stream_ && stream_->samples() != 0)) throw;
    }
    if (source.unplugged()) throw Error("the device was disconnected");
  }

  void read(Source& source) {
    const Format format = find_format(source, arguments_.path, arguments_.input);
    if (format != Format::table && format != Format::bits && format != Format::npy) throw not_a_stream();
    arguments_.input.live = !source.size();

    stream_.emplace(arguments_.config, notes_);
    resume(*stream_, arguments_);
    const std::uint64_t every = arguments_.every;
    stream_->set_checkpoints(every != 0 ? every - stream_->samples() % every : 8, [this] { return checkpoint(); });
    if (read_input(source, format, arguments_.input, *stream_, notes_)) throw not_a_stream();
  }

  static Error not_a_stream() { return Error("this is not a stream of samples; `bitflock detect` reads it"); }

  // Looks by the count of samples, so that a fast source is followed as closely as a slow one.
  std::uint64_t checkpoint() {
    if (interrupted != 0) return UINT64_MAX;  // The rows that have arrived still count, and one solve will do for them.
    const Clock::time_point start = Clock::now();
    if (arguments_.every != 0 ? solve() : poll()) show_result(start);
    heartbeat();
    return arguments_.every != 0 ? arguments_.every : stream_->detector().samples_until_due();
  }

  // And by the clock, so that the view of a slow source stays fresh.
  void heartbeat() {
    if (interrupted != 0 || !stream_ || stream_->samples() == 0) return;
    const Clock::time_point now = Clock::now();
    if (arguments_.every == 0 && now >= next_solve_ && solve()) show_result(now);
    if (view_ && now >= next_frame_ && seen_ != 0) draw();
    if (std::chrono::duration<double>(now - last_save_).count() >= arguments_.save_seconds) save();
  }

  // These two return whether there is a new result.

  bool solve() {
    if (solved_ == stream_->samples()) return false;
    check(stream_->detector().solve());
    solved_ = stream_->samples();
    note_result();
    return true;
  }

  bool poll() {
    if (!stream_->poll()) return false;
    note_result();
    return true;
  }

  void note_result() {
    seen_ = stream_->samples();
    saved_ = 0;  // The tracking has changed.
  }

  void show_result(Clock::time_point start) {
    const Findings findings(stream_->detector(), stream_->names(), notes_);
    if (view_) {
      view_->remember_events(findings);
      if (start >= next_frame_) draw();
    } else if (has_changed(findings)) {
      write_line(findings, false);
    }
    // Leave most of the time for reading.
    next_solve_ = Clock::now() + std::max<Clock::duration>(kLongestWait, 3 * (Clock::now() - start));
  }

  void draw() {
    if (seen_ != stream_->samples()) return;  // The matrix holds only until the next push.
    Detector& detector = stream_->detector();
    view_->show(Findings(detector, stream_->names(), notes_), *detector.matrix());
    next_frame_ = Clock::now() + std::chrono::milliseconds(150);
  }

  bool has_changed(const Findings& findings) {
    std::vector<std::optional<std::uint32_t>> groups(findings.channels.size());
    for (std::uint32_t i = 0; i < groups.size(); ++i) groups[i] = findings.group(i);
    const bool changed = groups != groups_ || findings.result.verdict != verdict_ || findings.result.moved != 0 ||
                         std::any_of(findings.channels.begin(), findings.channels.end(),
                                     [](const ChannelResult& channel) { return channel.flagged; });
    groups_ = std::move(groups);
    verdict_ = findings.result.verdict;
    return changed;
  }

  void write_line(const Findings& findings, bool last) {
    Json moved = Json::array(), flagged = Json::array();
    for (std::size_t i = 0; !last && i < findings.channels.size(); ++i) {
      if (findings.channels[i].moved) moved.append(findings.names[i]);
      if (findings.channels[i].flagged) flagged.append(findings.names[i]);
    }
    write_json(
        findings,
        json_fields(findings).set("moved", std::move(moved)).set("flagged", std::move(flagged)).set("final", last),
        output_);
    output_.flush();
  }

  void save() {
    last_save_ = Clock::now();
    if (arguments_.save.empty() || saved_ == stream_->samples()) return;
    stream_->save(arguments_.save);
    saved_ = stream_->samples();
  }

  void finish(bool on_terminal) {
    const bool fresh = solve();
    save();  // Once more, so that a resumed run does not repeat this solve's moves.
    const Findings findings(stream_->detector(), stream_->names(), notes_);
    if (fresh && !on_terminal && has_changed(findings)) write_line(findings, false);
    on_terminal ? write_csv(findings, output_) : write_line(findings, true);
    output_.commit();
    tell_summary(findings);
  }

  WatchArguments& arguments_;
  Notes notes_;
  std::optional<Stream> stream_;
  Output output_;
  std::optional<LiveView> view_;
  std::uint64_t seen_ = 0, solved_ = 0, saved_ = 0;  // Samples at the latest result, whole solve and save.
  Clock::time_point next_solve_ = Clock::now() + kLongestWait;
  Clock::time_point next_frame_;
  Clock::time_point last_save_ = Clock::now();
  Verdict verdict_ = Verdict::none;
  std::vector<std::optional<std::uint32_t>> groups_;
};

}  // namespace

void add_watch(Program& program) {
  auto& arguments = program.state<WatchArguments>();
  arguments.path = "-";
  Subcommand command = program.add("watch", "Follow a pipe or a serial device, and show its groups as they change",
                                   "  bitflock watch /dev/ttyUSB0 --baud 115200 --half-life 1000\n"
                                   "  bitflock simulate sensors --samples 0 | bitflock watch\n"
                                   "  bitflock watch /dev/ttyACM0 --resume bench.snapshot --save bench.snapshot\n"
                                   "\n"
                                   "When standard output is not a terminal, it has a line of JSON for each change.");
  command.option("input", "FILE|-", arguments.path, "A table or packed bits; standard input by default");
  command.flag("--json", arguments.json, "Write lines of JSON on a terminal too");
  command.option("--every", "N", arguments.every, "Solve after every N samples, and at no other time").range(1, 1e15);
  add_method_options(command, arguments);
  add_snapshot_options(command, arguments);
  command.option("--save-every", "SECONDS", arguments.save_seconds, "How often to save; 10 by default").range(0, 1e9);
  add_format_options(command, arguments.input);
  command
      .option("--resync", "SECONDS", arguments.input.resync_seconds,
              "On a serial device, a pause that starts a new packed sample; 0.25 by default, 0 for none")
      .range(0, 1e6);
  add_table_options(command, arguments.input);
  command.action([&arguments] {
    settle(arguments);
    Watcher(arguments).run();
  });
}

}  // namespace bitflock::cli
