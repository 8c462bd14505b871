#pragma once

// Draws from the Ising blockmodel: p spins of +-1 in two blocks, with probability proportional to
// exp((beta * the sum of s_i s_j within blocks + alpha * that across) / 2p), over ordered pairs. alpha = beta is the
// Curie-Weiss model. Both samplers use single precision and integers only.

#include <cstddef>
#include <cstdint>

#include "bitflock/accumulator.hpp"
#include "bitflock/arena.hpp"
#include "bitflock/random.hpp"
#include "bitflock/status.hpp"

namespace bitflock {

inline constexpr float kMaxCoupling = 100;  // Of |alpha| and |beta|.

// Independent samples, with no Markov chain: it draws the two blocks' sums, then places the spins uniformly.
// Probabilities are exact but for rounding, a share of about 1e-7 x channels x (1 + |alpha| + |beta|).
// Takes about 14 bytes a channel. start() costs channels^2 / 4 steps, and a sample at most O(channels).
class IsingSampler {
 public:
  struct Workspace {
    std::uint32_t* cells;    // Running total of the envelope, over tiles of the table of the two sums.
    float* log_weights;      // Of each block alone, by its number of up spins.
    std::uint32_t* block;    // A bit per channel.
    std::uint16_t* members;  // The channels of block 0, then of block 1.
  };

  static constexpr Workspace carve(Arena& arena, std::uint32_t channels) {
    const std::uint32_t side = cells_per_side(channels);
    return {arena.take<std::uint32_t>(side * side), arena.take<float>(channels + 2),
            arena.take<std::uint32_t>((channels + 31) / 32), arena.take<std::uint16_t>(channels)};
  }

  // `labels` gives each channel's block, 0 or 1 (see plant_split), and is read only here. Fails with bad_config for
  // any other label, a coupling past kMaxCoupling, or channels outside 1 to kMaxChannels.
  Status start(const std::uint8_t* labels, std::uint32_t channels, float alpha, float beta, std::uint32_t seed,
               const Workspace& workspace);

  // Writes `count` packed samples of sample_bytes(channels) each. A set bit is spin +1.
  void draw(std::uint8_t* samples, std::size_t count = 1);

 private:
  struct SpinBlock {
    std::uint32_t size = 0;
    std::uint32_t cell_width = 0;
    float* log_weights = nullptr;
    std::uint16_t* members = nullptr;
  };

  static constexpr std::uint32_t cells_per_side(std::uint32_t channels) {
    std::uint32_t side = 1;
    while (side < 256 && side * side < 2 * channels) ++side;
    return side;
  }

  void weigh(const SpinBlock& block, float beta) const;
  float log_weight(std::uint32_t up0, std::uint32_t up1) const;
  float cell_peak(std::uint32_t cell) const;
  void build_envelope();
  void draw_counts(std::uint32_t (&ups)[2]);
  void scatter(const std::uint32_t (&ups)[2], std::uint8_t* sample, std::uint32_t (&placed)[2]);
  void correct(SpinBlock block, std::uint32_t placed, std::uint32_t wanted, std::uint8_t* sample);

  Workspace workspace_{};
  SpinBlock blocks_[2];
  std::uint32_t channels_ = 0;
  std::uint32_t side_ = 0;
  float cross_coupling_ = 0;  // alpha / p
  float peak_ = 0;            // The largest log weight.
  float peak_height_ = 0;     // Its height in the envelope's units.
  Random random_;
};

// Dependent samples: Glauber dynamics, started from an exact draw so that every sample has the model's law.
class GlauberSampler {
 public:
  struct Workspace {
    IsingSampler::Workspace first;
    std::uint8_t* state;
  };

  static constexpr Workspace carve(Arena& arena, std::uint32_t channels) {
    return {IsingSampler::carve(arena, channels), arena.take<std::uint8_t>(sample_bytes(channels))};
  }

  // As for IsingSampler. Between samples, `updates` spins picked at random are redrawn; it must not be 0.
  Status start(const std::uint8_t* labels, std::uint32_t channels, float alpha, float beta, std::uint32_t updates,
               std::uint32_t seed, const Workspace& workspace);

  void draw(std::uint8_t* samples, std::size_t count = 1);

 private:
  std::uint32_t block_of(std::uint32_t channel) const;
  void update(std::uint32_t channel);

  Workspace workspace_{};
  std::uint32_t channels_ = 0;
  std::uint32_t updates_ = 0;
  float within_ = 0;  // 2 beta / p
  float across_ = 0;  // 2 alpha / p
  std::int32_t sums_[2] = {};
  Random random_;
};

}  // namespace bitflock
