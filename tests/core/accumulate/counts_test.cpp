#include <algorithm>
#include <cmath>

#include "kernels/count_kernel.hpp"
#include "support/streams.hpp"

namespace bitflock::test {
namespace {

std::vector<std::uint32_t> counted_naively(const Bits& bits) {
  std::vector<std::uint32_t> all = {bits.count};
  all.resize(1 + bits.channels * (bits.channels + 1) / 2);
  std::vector<std::uint8_t> on(bits.channels);
  for (std::uint32_t sample = 0; sample < bits.count; ++sample) {
    std::uint32_t* total = &all[1];
    for (std::uint32_t row = 0; row < bits.channels; ++row) {
      on[row] = bits.get(sample, row);
      *total++ += on[row];
      for (std::uint32_t column = 0; column < row; ++column) *total++ += on[row] ^ on[column];
    }
  }
  return all;
}

// From the counts, in double precision.
std::vector<double> expected_matrix(const CountAccumulator& counts, bool centred) {
  const std::uint32_t size = counts.settings().channels;
  const double n = counts.weight();
  std::vector<double> matrix(size * size), means(size), deviations(size);
  for (std::uint32_t i = 0; i < size; ++i) {
    means[i] = centred ? 2.0 * counts.ones(i) / n - 1 : 0;
    deviations[i] = std::sqrt(1 - means[i] * means[i]);
    for (std::uint32_t j = 0; j < i; ++j) {
      const double covariance = 1 - 2.0 * counts.differences(i, j) / n - means[i] * means[j];
      const double scale = deviations[i] * deviations[j];
      matrix[i * size + j] = matrix[j * size + i] = scale == 0 ? 0 : covariance / scale;
    }
  }
  return matrix;
}

TEST_CASE("every kernel counts exactly, at any number of channels") {
  for (const std::uint32_t channels : {1U, 2U, 7U, 17U, 33U, 50U, 64U, 75U}) {
    Bits bits = random_bits(channels, channels < 40 ? 2500 : 600, channels);
    // A pair that differs in every sample fills the adders' narrow fields.
    for (std::uint32_t sample = 0; sample < bits.count && channels > 2; ++sample) {
      bits.set(sample, 0, true);
      bits.set(sample, channels - 1, false);
    }
    const std::vector<std::uint32_t> expected = counted_naively(bits);
    std::vector<float> reference;
    for (std::uint32_t index = 0; const kernels::CountKernel* kernel = kernels::count_kernel(index); ++index) {
      INFO(doctest::String(kernel->name), ", channels ", channels);
      Counts counts({channels}, kernel);
      CHECK(totals(counts.add(bits)) == expected);
      if (index == 0) reference = summaries(*counts);
      CHECK(summaries(*counts) == reference);
    }
  }
}

TEST_CASE("no kernel's narrow sums overflow in the longest batch of bits" * doctest::skip(target::kSmallMemory)) {
  constexpr std::uint32_t kChannels = 2, kSamples = 8 * kMaxBatch, kWords = kSamples / 32;
  for (std::uint32_t index = 0; const kernels::CountKernel* kernel = kernels::count_kernel(index); ++index) {
    INFO(doctest::String(kernel->name));
    std::vector<std::uint32_t> group(kSamples, 0b10), triangle(1 + detail::kLanes);
    kernel->transpose(group.data(), kWords);
    kernel->encode(group.data(), kWords);
    const detail::BitPlane plane = {group.data(), kSamples};
    for (std::uint32_t row = 0; row < kChannels; row += kernel->tile_rows) {
      kernel->add_differences(
          {plane, plane, triangle.data(), row, std::min(row + kernel->tile_rows, kChannels), kWords, 1});
    }
    CHECK(triangle[0] == kSamples);
  }
}

TEST_CASE("the batch and the cuts between pushes, flushes and slices change nothing") {
  const Bits bits = random_bits(19, 1500, 5);
  for (const std::uint32_t half_life : {0U, 3U, 16U, 250U, 5000U}) {
    Counts whole({bits.channels, half_life});
    whole.add(bits);
    for (std::uint32_t index = 0; const kernels::CountKernel* kernel = kernels::count_kernel(index); ++index) {
      INFO(doctest::String(kernel->name), ", half-life ", half_life);
      Counts cut({bits.channels, half_life, 0, index % 2 == 0 ? 32U : 300U}, kernel);
      Random random(half_life, index);
      for (std::uint32_t done = 0; done < bits.count;) {
        const std::uint32_t run = std::min(random.below(random.below(2) == 0 ? 3 : 200), bits.count - done);
        REQUIRE(cut->push_bits(bits.at(done), run) == Status::ok);
        done += run;
        // Often leaves a flush unfinished.
        for (std::uint32_t slices = random.below(80); slices > 20; --slices) {
          Budget budget(1);
          if (cut->flush(budget)) break;
        }
      }
      CHECK(totals(cut.flush()) == totals(*whole));
      CHECK(summaries(*cut) == summaries(*whole));
      CHECK(cut->samples() == bits.count);
    }
  }
}

TEST_CASE("pushes within room() leave the totals and the revision alone") {
  const Bits bits = random_bits(9, 400, 1);
  Counts counts({9, 0, 0, 64});
  const std::vector<float> before = correlations(counts.add(bits));
  const std::uint32_t revision = counts->revision();
  CHECK(counts->room() == 64);
  REQUIRE(counts->push_bits(bits.at(0), 64) == Status::ok);
  CHECK(counts->room() == 0);
  CHECK(counts->revision() == revision);
  CHECK(correlations(*counts) == before);
  REQUIRE(counts->push_bits(bits.at(0), 1) == Status::ok);
  CHECK(counts->revision() != revision);
}

TEST_CASE("counts refuse bad settings, a presence mask, and use before init") {
  const Bits bits = random_bits(8, 1, 1);
  CountAccumulator fresh;
  CHECK(fresh.push_bits(bits.at(0), 1) == Status::not_initialised);
  CHECK(fresh.init({0}, {}) == Status::bad_config);
  CHECK(fresh.init({kMaxChannels + 1}, {}) == Status::bad_config);
  CHECK(fresh.init({8, kMaxHalfLife + 1}, {}) == Status::bad_config);
  CHECK(fresh.init({8, 0, 64}, {}) == Status::bad_config);
  CHECK(fresh.init({8, 0, 0, kMaxBatch + 1}, {}) == Status::bad_config);
  CHECK(fresh.init({8}, {}) == Status::buffer_too_small);
  Counts counts({8});
  CHECK(counts->push_bits(bits.at(0), 1, bits.at(0)) == Status::wrong_input);
  CHECK(counts->samples() == 0);
}

TEST_CASE("no samples and one sample give zeros") {
  Counts counts({5});
  CHECK(summaries(counts.flush()) == std::vector<float>(5 * (7 + kSegments)));
  CHECK(correlations(*counts) == std::vector<float>(25));
  CHECK(correlations(*counts, false) == std::vector<float>(25));
  CHECK(correlations(counts.add(random_bits(5, 1, 2))) == std::vector<float>(25));
  CHECK(counts->summary(0).samples == 1);
  CHECK(counts->summary(0).variance == 0);
}

TEST_CASE("summaries of known patterns") {
  Bits bits(4, 4000);
  for (std::uint32_t sample = 0; sample < bits.count; ++sample) {
    bits.set(sample, 0, sample % 2 == 0);
    bits.set(sample, 1, sample / 8 % 2 == 0);
    bits.set(sample, 2, sample >= 3000);
    bits.set(sample, 3, true);
  }
  Counts counts({4});
  counts.add(bits);
  const auto near = [](float found, float expected) { return std::fabs(found - expected) < 2e-3F; };
  CHECK(near(counts->summary(0).near_lag, -1));
  CHECK(near(counts->summary(0).far_lag, 1));
  CHECK(near(counts->summary(0).kurtosis, 1));
  CHECK(near(counts->summary(1).near_lag, 0.75F));
  CHECK(near(counts->summary(1).far_lag, -1));
  const ChannelSummary step = counts->summary(2);
  CHECK(step.samples == 4000);
  CHECK(near(step.mean, -0.5F));
  CHECK(near(step.variance, 0.75F));
  CHECK(near(step.skewness, 1.1547F));
  CHECK(near(step.kurtosis, 2.3333F));
  float between = 0;
  for (const float segment : step.segments) between += segment * segment;
  CHECK(between > 0.6F);
  CHECK(between <= 1.0001F);
  CHECK(step.segments[0] < 0);
  CHECK(step.segments[kSegments - 1] > 0);
  CHECK(counts->summary(3).mean == 1);
  CHECK(counts->summary(3).variance == 0);
}

TEST_CASE("a sample counts half after a half-life") {
  for (const std::uint32_t half_life : {16U, 250U, 20000U}) {
    CAPTURE(half_life);
    Counts counts({1, half_life});
    Bits off(1, half_life), on(1, half_life);
    std::fill(on.bytes.begin(), on.bytes.end(), 1);
    for (int period = 0; period < 10; ++period) counts.add(off);
    CHECK(std::fabs(counts.add(on).summary(0).mean) < 0.002F);
    CHECK(std::fabs(counts.add(on).summary(0).mean - 0.5F) < 0.002F);
    // Exponential weights have 2 / ln 2 half-lives of effective samples, and two steps to a half-life a little more.
    const float effective = counts->summary(0).samples / static_cast<float>(half_life);
    CHECK(std::fabs(effective - 2.885F) < (half_life < 2048 ? 0.04F : 0.01F));
    CHECK(counts->halvings() == 0);
    // Rounding must not keep a channel that has stuck alive.
    for (int period = 0; period < 22; ++period) counts.add(on);
    CHECK(counts->summary(0).variance == 0);
  }
}

TEST_CASE("at any half-life, a sample's weight is near the exponential's, and runs of one weight are long") {
  Random random(5);
  for (int trial = 0; trial < 60; ++trial) {
    const std::uint32_t half_life = 2 + random.below(4U << trial % 12);
    CAPTURE(half_life);
    detail::Timeline timeline;
    timeline.start(half_life);
    float least = 2, most = 0;
    std::uint32_t short_runs = 0;
    for (std::uint32_t time = 0; time < half_life; timeline.end_batch()) {
      const std::uint32_t run = timeline.weight_room();
      for (const std::uint32_t at : {time, time + run - 1}) {
        const float ratio = static_cast<float>(timeline.weight) /
                            std::exp2(15 + static_cast<float>(at) / static_cast<float>(half_life));
        least = std::min(least, ratio), most = std::max(most, ratio);
      }
      short_runs += run % 256 != 0 ? 1 : 0;
      time += run;
      timeline.epoch_left = 0;
    }
    CHECK(std::sqrt(most / least) < (half_life < 1000 ? 1.35F : half_life < 2048 ? 1.18F : 1.1F));
    if (half_life >= 427) CHECK(short_runs <= 1);
  }
}

TEST_CASE("rows and products agree with double precision, for every kernel") {
  for (const std::uint32_t channels : {1U, 3U, 8U, 21U, 48U}) {
    Bits bits = random_bits(channels, 300, channels, 2);
    for (std::uint32_t sample = 0; sample < bits.count && channels > 3; ++sample) {
      bits.set(sample, 1, true);
      bits.set(sample, 2, bits.get(sample, 0));
      bits.set(sample, 3, sample == 7);
    }
    std::vector<float> x(channels);
    Random random(channels);
    for (float& value : x) value = 2 * random.uniform() - 1;

    for (std::uint32_t index = 0; const kernels::CountKernel* kernel = kernels::count_kernel(index); ++index) {
      Counts counts({channels}, kernel);
      counts.add(bits);
      for (const bool centred : {true, false}) {
        INFO(doctest::String(kernel->name), ", channels ", channels, ", centred ", centred);
        const std::vector<float> matrix = correlations(*counts, centred);
        CHECK(largest_error(matrix, expected_matrix(*counts, centred)) < 1e-6F);
        std::vector<float> mirrored(matrix.size()), expected(x.size());
        for (std::uint32_t entry = 0; entry < matrix.size(); ++entry) {
          const std::uint32_t i = entry / channels, j = entry % channels;
          mirrored[j * channels + i] = matrix[entry];
          expected[i] += matrix[entry] * x[j];
        }
        CHECK(mirrored == matrix);

        Carved<CountCorrelation> carved(channels);
        CountCorrelation view;
        view.start(*counts, carved.workspace, centred);
        Budget unlimited;
        REQUIRE(view.run(unlimited));
        std::vector<float> whole(x.size(), NAN), sliced(x.size(), NAN);
        CHECK(view.multiply(x.data(), whole.data(), 0, unlimited) == 0);
        std::uint32_t cursor = 0;
        do {
          Budget slice(0);
          cursor = view.multiply(x.data(), sliced.data(), cursor, slice);
        } while (cursor != 0);
        CHECK(largest_error(whole, expected) < (kernel == &kernels::kIntegerCounts ? 1e-3F : 1e-5F));
        CHECK(sliced == whole);
      }
    }
  }
}

TEST_CASE("channels that are nearly always on or off keep their precision") {
  Bits bits(6, 100000);
  std::fill(bits.bytes.begin(), bits.bytes.end(), 0x0F);
  Random random(3);
  for (std::uint32_t sample = 0; sample < bits.count; sample += 5000) {
    bits.bytes[sample] = static_cast<std::uint8_t>(random.next());
  }
  Counts counts({6});
  counts.add(bits);
  CHECK(counts->weight() == 100000);
  CHECK(largest_error(correlations(*counts), expected_matrix(*counts, true)) < 2e-5F);
}

}  // namespace
}  // namespace bitflock::test
