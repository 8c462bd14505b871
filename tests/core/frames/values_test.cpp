// Frames as values, against exact sums and against the same values as floats.

#include <algorithm>
#include <cmath>

#include "kernels/frame_kernel.hpp"
#include "kernels/moment_kernel.hpp"
#include "support/frames.hpp"
#include "support/streams.hpp"

namespace bitflock::test {
namespace {

using Frames = std::vector<std::int16_t>;

constexpr std::uint32_t kRounds = target::kSmallMemory ? 6 : 40;

StreamSettings for_frames(StreamSettings settings) {
  settings.frames = true;
  return settings;
}

// Each frame kernel, with the widest kernel for floats.
template <class Body>
void for_every_kernel(Body body) {
  for (std::uint32_t index = 0; const kernels::FrameKernel* kernel = kernels::frame_kernel(index); ++index) {
    INFO(doctest::String(kernel->name));
    body(&kernels::fastest_moment_kernel(), kernel);
  }
}

MomentAccumulator& add(Moments& moments, const Frames& frames, const Bits* present = nullptr) {
  REQUIRE(moments->push_frames(frames.data(), frames.size() / moments->settings().channels,
                               present != nullptr ? present->at(0) : nullptr) == Status::ok);
  return moments.flush();
}

// In runs of any length. With `flushes`, slices of any size come between them, and so batches end anywhere.
MomentAccumulator& add_in_pieces(Moments& moments, const Frames& frames, const Bits* present, Random& random,
                                 bool flushes) {
  const std::uint32_t channels = moments->settings().channels;
  const auto count = static_cast<std::uint32_t>(frames.size() / channels);
  for (std::uint32_t done = 0; done < count;) {
    const std::uint32_t run = std::min(random.below(2) == 0 ? random.below(4) : random.below(150), count - done);
    REQUIRE(moments->push_frames(frames.data() + done * channels, run,
                                 present != nullptr ? present->at(done) : nullptr) == Status::ok);
    done += run;
    const bool slices = flushes ? random.below(3) == 0 : moments->room() == 0;
    for (std::uint32_t left = slices ? random.below(100) : 0; left != 0; --left) {
      Budget budget(random.below(4000));
      if (moments->flush(budget)) break;
    }
  }
  return moments.flush();
}

// Skewed channels in two groups that remember their past. Each has a level anywhere in the range, and a deviation
// from under one step up to 2^loudest.
Frames draw(Random& random, std::uint32_t channels, std::uint32_t count, std::uint32_t loudest) {
  std::vector<std::int32_t> levels(channels), gains(channels);
  for (std::uint32_t channel = 0; channel < channels; ++channel) {
    levels[channel] = static_cast<std::int32_t>(random.below(64000)) - 32000;
    gains[channel] = static_cast<std::int32_t>(1 + random.below(1U << random.below(loudest + 1)));
  }
  Frames frames;
  for (std::int32_t signals[2] = {}; count != 0; --count) {
    for (std::int32_t& signal : signals) signal = signal / 2 + bell(random);
    for (std::uint32_t channel = 0; channel < channels; ++channel) {
      const std::int32_t value = signals[channel % 2] + std::abs(bell(random));
      frames.push_back(saturated(levels[channel] + (value * gains[channel] >> 8)));
    }
  }
  return frames;
}

// The definitions, from exact sums.
struct Exact {
  Exact(const Frames& frames, std::uint32_t size) : channels(size), means(size), covariances(size * size) {
    const auto count = static_cast<std::int64_t>(frames.size() / channels);
    std::vector<std::int64_t> sums(channels);
    for (std::size_t index = 0; index < frames.size(); ++index) sums[index % channels] += frames[index];
    for (std::uint32_t i = 0; i < channels; ++i) {
      means[i] = static_cast<double>(sums[i]) / static_cast<double>(count);
      for (std::uint32_t j = 0; j <= i; ++j) {
        std::int64_t products = 0;
        for (std::size_t at = 0; at < frames.size(); at += channels) products += frames[at + i] * frames[at + j];
        covariances[i * channels + j] = covariances[j * channels + i] =
            static_cast<double>(count * products - sums[i] * sums[j]) / static_cast<double>(count * count);
      }
    }
  }

  double variance(std::uint32_t channel) const { return covariances[channel * (channels + 1)]; }
  std::vector<double> correlations() const {
    std::vector<double> all(covariances.size());
    for (std::uint32_t entry = 0; entry < all.size(); ++entry) {
      const std::uint32_t i = entry / channels, j = entry % channels;
      if (i != j && covariances[entry] != 0) all[entry] = covariances[entry] / std::sqrt(variance(i) * variance(j));
    }
    return all;
  }

  void check(const MomentAccumulator& moments, float tolerance) const {
    CHECK(largest_error(test::correlations(moments), correlations()) < tolerance);
    double mean_error = 0, variance_error = 0;
    for (std::uint32_t channel = 0; channel < channels; ++channel) {
      const ChannelSummary summary = moments.summary(channel);
      const double scale = std::fabs(means[channel]) + std::sqrt(variance(channel)) + 1;
      mean_error += std::fabs(summary.mean - means[channel]) / scale / channels;
      variance_error += std::fabs(summary.variance - variance(channel)) / (variance(channel) + 1e-30) / channels;
    }
    CHECK(mean_error < 1e-6);
    CHECK(variance_error < tolerance);
  }

  std::uint32_t channels;
  std::vector<double> means, covariances;
};

TEST_CASE("every kernel gives the correlations of frames, however they are cut") {
  Random random(1);
  for (std::uint32_t round = 0; round < kRounds; ++round) {
    const std::uint32_t channels = 1 + random.below(target::kSmallMemory ? 22 : 110), count = 100 + random.below(900);
    // Up to a deviation of about 500 no bit is dropped, and what is left is the rounding of the float totals.
    const bool loud = round % 2 != 0;
    const Frames frames = draw(random, channels, count, loud ? 14 : 9);
    const Exact exact(frames, channels);
    const StreamSettings settings = for_frames({channels, 0, 0, random.below(2) * random.below(500), true});
    INFO("round ", round, ", channels ", channels, ", frames ", count);
    std::vector<float> reference;
    for_every_kernel([&](auto... kernel) {
      Moments whole(settings, kernel...), sliced(settings, kernel...), cut(settings, kernel...);
      const float tolerance = loud ? 1.5e-3F / std::sqrt(static_cast<float>(count)) : 3e-6F;
      exact.check(add(whole, frames), tolerance);
      exact.check(add_in_pieces(cut, frames, nullptr, random, true), tolerance);
      CHECK(snapshot_of(add_in_pieces(sliced, frames, nullptr, random, false)) == snapshot_of(*whole));
      if (reference.empty()) reference = summaries(*whole);
      CHECK(summaries(*whole) == reference);
    });
  }
}

TEST_CASE("no sum wraps at full scale") {
  constexpr std::uint32_t kChannels = 9;
  for (const std::uint32_t batch : {std::uint32_t{32}, std::uint32_t{0}, kMaxBatch}) {
    // A batch is at most a quarter of the stream before it.
    const std::uint32_t count = batch == kMaxBatch ? 6 * kMaxBatch : 3000;
    Random random(batch);
    Frames frames;
    for (std::uint32_t frame = 0; frame < count; ++frame) {
      const bool odd = frame % 2 != 0, coin = random.below(2) != 0, rare = frame % 1499 == 700;
      for (const bool high : {false, true, odd, !odd, coin, !coin, rare, !rare, frame > count / 2}) {
        frames.push_back(high ? INT16_MAX : INT16_MIN);
      }
    }
    const Exact exact(frames, kChannels);
    CAPTURE(batch);
    for_every_kernel([&](auto... kernel) {
      Moments moments(for_frames({kChannels, 0, 0, batch, true}), kernel...);
      // Two values round the same way every time, which is the worst case that docs/streams.md allows for.
      exact.check(add(moments, frames), std::sqrt(static_cast<float>(moments->settings().batch)) / 16384);
      CHECK(moments->summary(0).mean == INT16_MIN);
      CHECK(moments->summary(1).variance == 0);
      CHECK(moments->summary(2).near_lag < -0.999F);
      CHECK(std::fabs(moments->summary(2).kurtosis - 1) < 5e-3F);
    });
  }
}

TEST_CASE("a channel that flickers by one step at the end of the range keeps its precision") {
  Random random(2);
  Frames frames;
  for (std::uint32_t frame = 0; frame < 3000; ++frame) {
    const int flicker = random.below(100) == 0 ? 1 : 0, coin = static_cast<int>(random.below(2));
    for (const int value : {INT16_MAX - flicker, INT16_MIN + flicker, 30000 + flicker + coin, -coin})
      frames.push_back(static_cast<std::int16_t>(value));
  }
  for_every_kernel([&](auto... kernel) {
    Moments moments(for_frames({4}), kernel...);
    Exact(frames, 4).check(add(moments, frames), 3e-6F);
  });
}

TEST_CASE("frames agree with the same values as floats: with gaps, wild values, forgetting and detrending") {
  Random random(3);
  std::uint64_t wild = 0;
  for (std::uint32_t round = 0; round < 2 * kRounds; ++round) {
    const std::uint32_t channels = 2 + random.below(target::kSmallMemory ? 9 : 50), count = 500 + random.below(700);
    Frames frames = draw(random, channels, count, round % 2 == 0 ? 8 : 13);
    // A failed read gives every channel one value, perhaps in the very first frame, and a glitch hits one channel.
    std::fill_n(&frames[round % 3 == 0 ? 0 : random.below(count) * channels], channels, 0);
    frames[random.below(count * channels)] = INT16_MIN;
    Bits present = random_bits(channels, count, round, 4);
    for (std::uint32_t frame = 0; frame < count; ++frame) {
      present.set(frame, 0, true);
      if (frame < 100) present.set(frame, 1, false);
    }
    const Bits* mask = random.below(2) == 0 ? &present : nullptr;
    const StreamSettings settings = {channels, random.below(2) * (100 + random.below(2000)),
                                     random.below(3) == 0 ? 50U : 0U, 1 + random.below(300), random.below(5) == 0};
    INFO("round ", round, ", channels ", channels, ", detrend ", settings.detrend, ", mask ", mask != nullptr);
    Moments floats(settings);
    add(floats, std::vector<float>(frames.begin(), frames.end()), mask);
    wild += floats->wild_values();
    for_every_kernel([&](auto... kernel) {
      Moments moments(for_frames(settings), kernel...);
      CHECK(largest_error(correlations(add_in_pieces(moments, frames, mask, random, false)), correlations(*floats)) <
            2e-4F);
      CHECK(largest_error(summaries(*moments), summaries(*floats)) < 2e-3F);
      CHECK(moments->wild_values() == floats->wild_values());
      CHECK(moments->overlap(1, 0) == floats->overlap(1, 0));
    });
  }
  CHECK(wild > 4 * kRounds);
}

TEST_CASE("frames go on from a channel that has been still for many half-lives") {
  Random random(4);
  const Frames frames = draw(random, 3, 600, 8);
  Frames still = frames;
  for (std::size_t at = 0; at < still.size(); at += 3) still[at] = frames[0];
  Moments moments(for_frames({3, 8, 0, 0, true}));
  const std::vector<float> before = correlations(add(moments, frames));
  for (int round = 0; round < 4; ++round) CHECK(add(moments, still).summary(0).variance == 0);
  CHECK(largest_error(correlations(add(moments, frames)), before) < 1e-4F);
}

TEST_CASE("the totals of frames load into an accumulator of floats, and merge with its own") {
  Random random(5);
  const Frames frames = draw(random, 7, 900, 9), early(frames.begin(), frames.begin() + 7 * 400);
  Moments first(for_frames({7})), second({7});
  REQUIRE(load_snapshot(*second, reader_of(snapshot_of(add(first, early)))) == Status::ok);
  Exact(frames, 7).check(add(second, std::vector<float>(frames.begin() + 7 * 400, frames.end())), 3e-6F);

  Frames both = early;
  both.insert(both.end(), frames.begin(), frames.end());
  REQUIRE(merge_snapshot(*first, reader_of(snapshot_of(*second))) == Status::ok);
  both.insert(both.end(), early.begin(), early.end());
  Exact(both, 7).check(add(first, early), 3e-6F);
}

TEST_CASE("an accumulator takes frames, or else bits and floats") {
  const std::int16_t frame[2] = {};
  const float values[2] = {};
  const std::uint8_t bits = 0;
  Moments frames(for_frames({2})), floats({2});
  CHECK(frames->push_values(values, 1) == Status::wrong_input);
  CHECK(frames->push_bits(&bits, 1) == Status::wrong_input);
  CHECK(floats->push_frames(frame, 1) == Status::wrong_input);
  CHECK(frames->samples() + floats->samples() == 0);
  CHECK(MomentAccumulator().push_frames(frame, 1) == Status::not_initialised);
}

}  // namespace
}  // namespace bitflock::test
