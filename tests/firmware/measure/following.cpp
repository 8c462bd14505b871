// The whole job of following a stream, with samples that arrive on a clock of their own while the library works.

#include <algorithm>

#include "followed.hpp"
#include "measure.hpp"
#include "planted.hpp"

namespace {

using namespace bitflock;
using test::count_instructions;
using test::kPins;
using test::require;

constexpr std::uint32_t kSamples = 12000, kMovedAt = 6000, kMovers = 4, kLatestMove = 1500;
// A sample every millisecond at 16 MHz, or at 64 MHz with an FPU, and 1.5 cycles to an instruction.
constexpr std::uint32_t kPeriod = target::kFpu ? 40000 : 11000;

alignas(kBufferAlignment) unsigned char buffer[bytes_needed(test::followed_config(true))];
alignas(4) std::uint8_t ring[SampleQueue::bytes_needed(kPins, test::kQueued)];

// Two groups of 32 pins, of which four change sides half-way; or noise. A period is in instructions.
class Job {
 public:
  Job(bool noise, bool health, std::uint32_t period) : noise_(noise) {
    require(detector_.init(test::followed_config(health), buffer, sizeof buffer));
    require(queue_.init(kPins, ring, sizeof ring));
    for (std::uint64_t now = 0; arrived_ < kSamples && queue_.dropped() == 0;) {
      while (std::uint64_t{arrived_} * period <= now) arrive();
      Status status = Status::ok;
      const std::uint64_t cost = count_instructions([&] {
        require(detector_.drain(queue_));
        status = detector_.poll(test::kSlice);
      });
      spent += cost;
      now = std::max(now + cost, status == Status::in_progress ? 0 : std::uint64_t{arrived_} * period);
      if (status == Status::ok) read_result();
    }
    dropped = queue_.dropped();
  }

  // Whether it did all that is asked of it.
  bool kept_up() const {
    return dropped == 0 && (noise_ || (moves_ == kMovers && moves_seen_after <= 2 * kLatestMove));
  }

  std::uint64_t spent = 0;
  std::uint32_t dropped = 0, settled_at = kSamples, moves_seen_after = kSamples;

 private:
  void arrive() {
    const std::uint32_t coins = random_.next(), movers = arrived_++ < kMovedAt ? 0 : (1U << kMovers) - 1;
    const std::uint32_t first = coins & 1 ? ~0U : 0, second = coins & 2 ? ~0U : 0;
    std::uint32_t pins[2] = {(first & ~movers) | (second & movers), second};
    for (std::uint32_t& word : pins) {
      const std::uint32_t flips = random_.next();
      word = noise_ ? flips : word ^ (flips & random_.next());
    }
    queue_.push(reinterpret_cast<const std::uint8_t*>(pins));
  }

  void read_result() {
    const Result& result = detector_.result();
    if (result.verdict == Verdict::settled) settled_at = std::min(settled_at, arrived_);
    require(result.faulty == 0 && (!noise_ || result.verdict == Verdict::none), "no false alarm");
    for (std::uint32_t pin = 0; pin < kPins; ++pin) {
      if (!detector_.channel(pin).moved) continue;
      require(pin < kMovers && arrived_ > kMovedAt, "no false move");
      if (++moves_ == kMovers) moves_seen_after = arrived_ - kMovedAt;
    }
  }

  Detector detector_;
  SampleQueue queue_;
  Random random_;
  bool noise_;
  std::uint32_t arrived_ = 0, moves_ = 0;
};

Job measure_job(const char* name, bool noise, bool health) {
  const Job job(noise, health, kPeriod);
  require(job.kept_up(), name);
  test::report(name, job.spent, kSamples);
  return job;
}

// The shortest period at which both streams are followed, in steps of an eighth.
void measure_fastest() {
  std::uint32_t period = kPeriod;
  for (const std::uint32_t step : {2U, 8U}) {
    for (std::uint32_t shorter = period - period / step;
         Job(false, false, shorter).kept_up() && Job(true, false, shorter).kept_up(); shorter -= shorter / step) {
      period = shorter;
    }
  }
  test::report("shortest_period_p64", period);
}

// A check that finds nothing changed, and what it costs the next batch to undo its view of the counts.
void measure_update() {
  Detector detector;
  require(detector.init(test::followed_config(false), buffer, sizeof buffer));
  Random random;
  Budget unlimited;
  const auto fill = [&] {
    for (std::uint64_t left = detector.samples_until_due(); left != 0; --left) {
      std::uint8_t sample[sample_bytes(kPins)];
      test::draw_two_coins(random, kPins, sample, 1);
      require(detector.push(sample));
    }
    detector.counts()->update(unlimited);
  };
  while (detector.result().samples < 4000) fill(), require(detector.poll(Budget::kUnlimited));
  fill();
  // Making the view again costs what undoing it does.
  const std::uint64_t view = count_instructions([&] { detector.counts()->flush(unlimited); });
  const std::uint64_t check = count_instructions([&] { require(detector.poll(Budget::kUnlimited)); });
  test::require_two_coins(detector);
  test::report("update_p64", 2 * view + check);
}

}  // namespace

int main() {
  const Job job = measure_job("follow_p64", false, false);
  test::report("settled_at_p64", job.settled_at);
  test::report("moves_seen_after_p64", job.moves_seen_after);
  measure_job("follow_noise_p64", true, false);
  measure_job("follow_health_p64", false, true);
  test::report("ram_follow_p64", bytes_needed(test::followed_config(false)) + sizeof ring);
  test::report("ram_follow_health_p64", sizeof buffer + sizeof ring);
  measure_update();
  measure_fastest();
  return 0;
}
