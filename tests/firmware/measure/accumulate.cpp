// Instructions from samples to the correlation operator.

#include "bitflock/correlation.hpp"
#include "bitflock/counts.hpp"
#include "bitflock/moments.hpp"
#include "bitflock/queue.hpp"
#include "bitflock/random.hpp"
#include "measure.hpp"

namespace {

using namespace bitflock;
using test::measure;

constexpr std::uint32_t kMostChannels = 128, kBatch = 256, kBatches = 8;

alignas(kBufferAlignment) unsigned char memory[120 * 1024];
alignas(4) std::uint8_t samples[kBatch * kMostChannels / 8 + 1];
float values[kBatch * 64];
float x[kMostChannels], y[kMostChannels], scratch[kMostChannels];
bool right = true;

void expect(Status status) { right = right && status == Status::ok; }

// Pushes are measured on a stream that is under way, so each batch pushed pays for one batch taken in.
void measure_counts(const char* name, const StreamSettings& settings, CountAccumulator& counts, Arena& arena) {
  expect(counts.init(settings, CountAccumulator::carve(arena, settings)));
  const auto push = [&] {
    for (std::uint32_t batch = 0; batch < kBatches; ++batch) expect(counts.push_bits(samples, kBatch));
  };
  push();
  measure(name, kBatch * kBatches, push);
}

void measure_counts(const char* name, const StreamSettings& settings) {
  Arena arena(memory);
  CountAccumulator counts;
  measure_counts(name, settings, counts, arena);
}

void measure_operator() {
  Arena arena(memory);
  CountAccumulator counts;
  measure_counts("accumulate_p128", {kMostChannels}, counts, arena);
  Budget unlimited;
  counts.flush(unlimited);
  CountCorrelation view;
  view.start(counts, CountCorrelation::carve(arena, kMostChannels));
  view.run(unlimited);
  measure("product_p128", 1, [&] { view.multiply(x, y, 0, unlimited); });
  measure("row_entry_p128", kMostChannels * kMostChannels, [&] {
    for (std::uint32_t index = 0; index < kMostChannels; ++index) test::keep(view.row(index, scratch));
  });
  float last = 0;
  for (std::uint32_t index = 0; index < kMostChannels; ++index) last += scratch[index] * x[index];
  right = right && last != 0 && __builtin_fabsf(last - y[kMostChannels - 1]) < 1e-4F;
}

void measure_moments() {
  const StreamSettings settings = {64};
  Arena arena(memory);
  MomentAccumulator moments;
  expect(moments.init(settings, MomentAccumulator::carve(arena, settings)));
  const auto push_bits = [&] {
    for (std::uint32_t batch = 0; batch < kBatches; ++batch) expect(moments.push_bits(samples, kBatch, samples + 8));
  };
  push_bits();
  measure("accumulate_missing_p64", kBatch * kBatches, push_bits);
  const auto push_values = [&] { expect(moments.push_values(values, kBatch)); };
  push_values();
  measure("accumulate_real_p64", kBatch, push_values);
}

void measure_queue() {
  SampleQueue queue;
  expect(queue.init(64, memory, SampleQueue::bytes_needed(64, 4)));

  measure("queue_push_p64", 1, [&] { queue.push(samples); });
  measure("queue_push_unaligned_p64", 1, [&] { queue.push(samples + 1); });
  right = right && queue.size() == 2;
}

}  // namespace

int main() {
  Random random;
  for (std::uint8_t& byte : samples) byte = static_cast<std::uint8_t>(random.next());
  for (float& value : values) value = random.uniform();
  for (float& value : x) value = random.uniform() - 0.5F;
  measure_counts("accumulate_p64", {64});
  measure_counts("accumulate_batch128_p64", {64, 0, 0, 128});
  measure_counts("accumulate_half_life2048_p64", {64, 2048});
  measure_operator();
  measure_moments();
  measure_queue();
  return right ? 0 : 1;
}
