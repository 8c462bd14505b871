// Follows 16 channels whose packed samples, two bytes each, arrive on the UART. The interrupt only queues them. The
// main loop polls in slices, and writes a line such as `settled 0000000011111111` when groups settle or channels move,
// and `stuck 3` when a channel fails. If samples come faster than it can take them, it writes `dropped` and their
// number so far.

#include "uart.hpp"

#include <charconv>
#include <cstdint>
#include <initializer_list>

#include "bitflock/detector.hpp"
#include "bitflock/queue.hpp"
#include "registers.hpp"

namespace {

using bitflock::Status;

constexpr bitflock::Config kConfig = [] {
  bitflock::Config config{16};
  config.half_life = 500;
  config.health = true;
  return config;
}();
constexpr std::uint32_t kQueuedSamples = 1024;
constexpr std::uint32_t kSlice = 5000;

bitflock::Storage<kConfig> storage;
std::uint8_t ring[bitflock::SampleQueue::bytes_needed(kConfig.channels, kQueuedSamples)];
bitflock::SampleQueue queue;

void write_groups(const bitflock::Detector& detector) {
  char digits[kConfig.channels + 1] = {};
  for (std::uint32_t channel = 0; channel < kConfig.channels; ++channel) {
    const std::uint8_t group = detector.channel(channel).group;
    digits[channel] = group == bitflock::kUnassigned ? '-' : static_cast<char>('0' + group);
  }
  board::uart_write(describe(detector.result().verdict));
  board::uart_write(" ");
  board::uart_write(digits);
  board::uart_write(detector.result().moved != 0 ? " moved\n" : "\n");
}

void write_line(const char* word, std::uint32_t number) {
  char digits[sizeof "4294967295"] = {};
  std::to_chars(digits, digits + sizeof digits - 1, number);
  for (const char* part : {word, " ", static_cast<const char*>(digits), "\n"}) board::uart_write(part);
}

void write_new_drops() {
  static std::uint32_t shown = 0;
  if (queue.dropped() == shown) return;
  shown = queue.dropped();
  write_line("dropped", shown);
}

void write_new_faults(const bitflock::Detector& detector) {
  for (std::uint32_t channel = 0; channel < kConfig.channels; ++channel) {
    if (detector.channel(channel).flagged) write_line(describe(detector.channel(channel).health), channel);
  }
}

bool samples_wait() { return queue.size() != 0; }

Status follow(bitflock::Detector& detector) {
  bitflock::Verdict shown = bitflock::Verdict::none;
  for (;;) {
    Status status = detector.drain(queue);
    if (status == Status::ok) status = detector.poll(kSlice);
    if (status == Status::ok) {
      if (detector.result().verdict != shown || detector.result().moved != 0) write_groups(detector);
      shown = detector.result().verdict;
      write_new_faults(detector);
      write_new_drops();
    } else if (status == Status::idle) {
      board::sleep_unless(samples_wait);
    } else if (status != Status::in_progress) {
      return status;
    }
    // The rest of an application's main loop goes here.
  }
}

}  // namespace

void board::on_uart_byte(std::uint8_t byte) {
  static std::uint8_t sample[bitflock::sample_bytes(kConfig.channels)];
  static std::uint32_t filled = 0;
  sample[filled++] = byte;
  if (filled < sizeof sample) return;
  filled = 0;
  queue.push(sample);  // A full queue drops it; queue.dropped() counts those.
}

int main() {
  bitflock::Detector detector;
  Status status = detector.init(storage);
  if (status == Status::ok) status = queue.init(kConfig.channels, ring, sizeof ring);
  board::start_uart();
  if (status == Status::ok) {
    board::uart_write("ready\n");
    status = follow(detector);
  }
  board::uart_write(describe(status));
  return 1;
}
