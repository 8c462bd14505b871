#include "sweep/trials.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <future>
#include <thread>

#include "bitflock/detector.hpp"
#include "bitflock/matrix.hpp"
#include "bitflock/truth.hpp"
#include "input/graph.hpp"
#include "simulate/draw.hpp"
#include "support/buffer.hpp"

namespace bitflock::cli {
namespace {

using Labels = std::vector<std::uint8_t>;

// One thread's detector, and its tallies.
class Worker {
 public:
  Worker(const GridPoint& point, const std::vector<std::uint64_t>& samples)
      : point_(point),
        bytes_(static_cast<std::size_t>(bytes_needed(point.config))),
        buffer_(bytes_),
        saved_(point.scenario.is_graph() ? Buffer() : Buffer(bytes_)) {
    for (const std::uint64_t count : samples) tallies_.push_back({count});
  }

  void run(std::uint32_t seed) {
    const Labels truth = point_.scenario.plant(seed);
    check(detector_.init(point_.config, buffer_.data(), bytes_));
    if (!point_.scenario.is_graph()) return run_stream(truth, seed);
    if (point_.scenario.family == Family::sbm) return run_sparse(truth, seed);
    const std::vector<float> values = dense_adjacency(point_.scenario, truth, seed);
    run_graph(DenseMatrix(values.data(), point_.config.channels), truth);
  }

  const std::vector<Tally>& tallies() const { return tallies_; }

 private:
  void run_stream(const Labels& truth, std::uint32_t seed) {
    constexpr std::uint64_t kChunk = 1024;
    DrawnStream stream(point_.scenario, truth, seed);
    std::vector<std::uint8_t> chunk(kChunk * sample_bytes(point_.config.channels));
    std::uint64_t pushed = 0;
    for (Tally& tally : tallies_) {
      while (pushed < tally.samples) {
        const auto count = static_cast<std::size_t>(std::min(kChunk, tally.samples - pushed));
        stream.draw(chunk.data(), count);
        check(detector_.push(chunk.data(), count));
        pushed += count;
      }
      // A solve starts from the last, so each is undone to keep the counts of samples apart.
      const Detector unsolved = detector_;
      std::memcpy(saved_.data(), buffer_.data(), bytes_);
      score(truth, tally);
      std::memcpy(buffer_.data(), saved_.data(), bytes_);
      detector_ = unsolved;
    }
  }

  void run_sparse(const Labels& truth, std::uint32_t seed) {
    GraphBuilder builder(Mirror::implied);
    for_each_edge(point_.scenario, truth, seed,
                  [&](const Edge& edge) { builder.add(edge.row, edge.column, edge.weight, 0); });
    run_graph(builder.build(point_.config.channels, {}).matrix(), truth);
  }

  void run_graph(const Operator& graph, const Labels& truth) {
    check(detector_.set_graph(graph));
    score(truth, tallies_.front());
  }

  void score(const Labels& truth, Tally& tally) {
    const Status status = detector_.solve();
    if (status != Status::not_converged && status != Status::no_data) check(status);
    Scorecard card;
    for (std::uint32_t i = 0; i < truth.size(); ++i) card.add(detector_.channel(i).group, truth[i]);
    const std::uint32_t misplaced = card.misplaced();
    const std::uint32_t exact = misplaced == 0 ? 1 : 0;
    tally += {tally.samples, 1, exact, detector_.result().unique ? exact : 0, misplaced};
  }

  const GridPoint& point_;
  std::size_t bytes_;
  Buffer buffer_;
  Buffer saved_;
  Detector detector_;
  std::vector<Tally> tallies_;
};

// Counts of samples 3% apart, or 1 apart where that is more, from `low` to `high`.
std::vector<std::uint64_t> ladder(std::uint64_t low, std::uint64_t high) {
  std::vector<std::uint64_t> counts;
  for (std::uint64_t count = low; count < high; count += 1 + count * 3 / 100) counts.push_back(count);
  counts.push_back(high);
  return counts;
}

}  // namespace

std::vector<Tally> run_trials(const GridPoint& point, const std::vector<std::uint64_t>& samples,
                              const TrialOptions& options, const std::function<void(std::uint32_t)>& report) {
  std::atomic<std::uint32_t> next{0};
  std::atomic<std::uint32_t> done{0};
  const auto work = [&] {
    Worker worker(point, samples);
    for (std::uint32_t trial = next++; trial < options.trials; trial = next++) {
      // A seed of 0 would leave the channels in order.
      worker.run(std::max<std::uint32_t>(Random(options.seed, trial).next(), 1));
      report(++done);
    }
    return worker.tallies();
  };
  const std::uint32_t threads = options.threads != 0 ? options.threads : std::thread::hardware_concurrency();
  std::vector<std::future<std::vector<Tally>>> others;
  while (others.size() + 1 < std::min(threads, options.trials)) others.push_back(std::async(std::launch::async, work));
  std::vector<Tally> tallies = work();
  for (auto& other : others) {
    const std::vector<Tally> theirs = other.get();
    for (std::size_t i = 0; i < tallies.size(); ++i) tallies[i] += theirs[i];
  }
  return tallies;
}

std::optional<Tally> find_need(const GridPoint& point, double target, double first_guess, std::uint64_t limit,
                               const TrialOptions& options, const std::function<void(std::uint32_t)>& report) {
  constexpr double kReach = 1.4;
  const auto whole = [limit](double count) {
    return static_cast<std::uint64_t>(std::clamp(std::round(count), 1.0, static_cast<double>(limit)));
  };
  const auto short_of_target = [target](const Tally& tally) { return tally.rate() < target; };
  std::vector<Tally> tallies =
      run_trials(point, ladder(whole(first_guess / kReach), whole(first_guess * kReach)), options, report);
  // Only the first ladder is reported, as the bar cannot know of more.
  const auto extend = [&](std::uint64_t low, std::uint64_t high) {
    return run_trials(point, ladder(low, high), options, [](std::uint32_t) {});
  };
  while (!short_of_target(tallies.front()) && tallies.front().samples > 1) {
    const std::uint64_t low = tallies.front().samples;
    const std::vector<Tally> below = extend(low / 2, low - 1);
    tallies.insert(tallies.begin(), below.begin(), below.end());
  }
  while (short_of_target(tallies.back())) {
    const std::uint64_t high = tallies.back().samples;
    if (high == limit) return std::nullopt;
    const std::vector<Tally> above = extend(high + 1, std::min(2 * high, limit));
    tallies.insert(tallies.end(), above.begin(), above.end());
  }
  // Chance makes the rate cross the target more than once. The first crossing would be early and the last late, so
  // take the one at or after where it would cross if the rates were sorted.
  const auto middle = tallies.begin() + std::count_if(tallies.begin(), tallies.end(), short_of_target);
  return *std::find_if_not(middle, tallies.end(), short_of_target);
}

}  // namespace bitflock::cli
