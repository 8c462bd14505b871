#include "bitflock/ising_sampler.hpp"

#include <algorithm>
#include <limits>

#include "models/streams.hpp"
#include "support/scalar.hpp"

namespace bitflock {
namespace {

constexpr float kLowest = std::numeric_limits<float>::lowest();
constexpr float kEnvelopeTotal = 0.99F * 0x1p31F;  // Leaves room to round every cell up.
constexpr std::uint32_t kDensityBits = 4;

float spin_sum(std::uint32_t ups, std::uint32_t size) { return static_cast<float>(static_cast<int>(2 * ups - size)); }

// ups / size in kDensityBits binary digits. Rounding away from one half leaves the correction to turn spins of the
// commoner sign, which are quick to find.
std::uint32_t density(std::uint32_t ups, std::uint32_t size) {
  if (size == 0) return 0;
  const std::uint32_t minority = (std::min(ups, size - ups) << kDensityBits) / size;
  return 2 * ups <= size ? minority : (1U << kDensityBits) - minority;
}

int spin_of(const std::uint8_t* sample, std::uint32_t channel) {
  return 2 * (sample[channel / 8] >> channel % 8 & 1) - 1;
}

}  // namespace

Status IsingSampler::start(const std::uint8_t* labels, std::uint32_t channels, float alpha, float beta,
                           std::uint32_t seed, const Workspace& workspace) {
  const bool bounded = __builtin_fabsf(alpha) <= kMaxCoupling && __builtin_fabsf(beta) <= kMaxCoupling;
  if (!bounded || channels == 0 || channels > kMaxChannels) return Status::bad_config;
  if (std::any_of(labels, labels + channels, [](std::uint8_t label) { return label > 1; })) return Status::bad_config;

  workspace_ = workspace;
  channels_ = channels;
  side_ = cells_per_side(channels);
  cross_coupling_ = alpha / static_cast<float>(channels);
  random_ = Random(seed, kIsingStream);
  std::fill_n(workspace.block, (channels + 31) / 32, 0);
  std::uint32_t listed = 0;
  for (std::uint32_t label = 0; label < 2; ++label) {
    SpinBlock& block = blocks_[label];
    block = {0, 0, workspace.log_weights + listed + label, workspace.members + listed};
    for (std::uint32_t channel = 0; channel < channels; ++channel) {
      if (labels[channel] != label) continue;
      block.members[block.size++] = static_cast<std::uint16_t>(channel);
      workspace.block[channel / 32] |= label << channel % 32;
    }
    block.cell_width = block.size / side_ + 1;
    listed += block.size;
    weigh(block, beta);
  }
  build_envelope();
  return Status::ok;
}

// log C(size, ups) + beta sum^2 / 2p, up to a constant. Built from the middle outwards, so that rounding cannot favour
// either sign, and by Kahan summation.
void IsingSampler::weigh(const SpinBlock& block, float beta) const {
  const float coupling = 2 * beta / static_cast<float>(channels_);
  float total = 0;
  float lost = 0;
  for (std::uint32_t ups = (block.size + 1) / 2;; ++ups) {
    block.log_weights[ups] = block.log_weights[block.size - ups] = total;
    if (ups == block.size) return;
    const float ways = static_cast<float>(block.size - ups) / static_cast<float>(ups + 1);
    const float step = logarithm(ways) + coupling * (spin_sum(ups, block.size) + 1) - lost;
    const float sum = total + step;
    lost = (sum - total) - step;
    total = sum;
  }
}

float IsingSampler::log_weight(std::uint32_t up0, std::uint32_t up1) const {
  return blocks_[0].log_weights[up0] + blocks_[1].log_weights[up1] +
         cross_coupling_ * spin_sum(up0, blocks_[0].size) * spin_sum(up1, blocks_[1].size);
}

float IsingSampler::cell_peak(std::uint32_t cell) const {
  const std::uint32_t first0 = cell / side_ * blocks_[0].cell_width;
  const std::uint32_t first1 = cell % side_ * blocks_[1].cell_width;
  const std::uint32_t end0 = std::min(first0 + blocks_[0].cell_width, blocks_[0].size + 1);
  const std::uint32_t end1 = std::min(first1 + blocks_[1].cell_width, blocks_[1].size + 1);
  float peak = kLowest;
  for (std::uint32_t up0 = first0; up0 < end0; ++up0) {
    for (std::uint32_t up1 = first1; up1 < end1; ++up1) peak = std::max(peak, log_weight(up0, up1));
  }
  return peak;
}

// The full table of the two sums would take channels^2 bytes. Instead it is cut into O(channels) cells, each about as
// wide as a mode, and each cell's largest weight, rounded up to an integer, is the envelope of a rejection sampler.
void IsingSampler::build_envelope() {
  std::uint32_t* const cells = workspace_.cells;
  const std::uint32_t count = side_ * side_;
  peak_ = kLowest;
  for (std::uint32_t cell = 0; cell < count; ++cell) {
    const float peak = cell_peak(cell);
    cells[cell] = __builtin_bit_cast(std::uint32_t, peak);
    peak_ = std::max(peak_, peak);
  }
  const auto height = [&](std::uint32_t cell) { return exponential(__builtin_bit_cast(float, cells[cell]) - peak_); };
  float sum = 0;
  for (std::uint32_t cell = 0; cell < count; ++cell) sum += height(cell);
  peak_height_ = kEnvelopeTotal / sum;
  std::uint32_t total = 0;
  for (std::uint32_t cell = 0; cell < count; ++cell) {
    total += static_cast<std::uint32_t>(peak_height_ * height(cell)) + 1;
    cells[cell] = total;
  }
}

void IsingSampler::draw_counts(std::uint32_t (&ups)[2]) {
  const std::uint32_t* const cells = workspace_.cells;
  const std::uint32_t count = side_ * side_;
  for (;;) {
    const std::uint32_t ticket = random_.next() >> 1;
    if (ticket >= cells[count - 1]) continue;
    const auto cell = static_cast<std::uint32_t>(std::upper_bound(cells, cells + count, ticket) - cells);
    ups[0] = cell / side_ * blocks_[0].cell_width + random_.below(blocks_[0].cell_width);
    ups[1] = cell % side_ * blocks_[1].cell_width + random_.below(blocks_[1].cell_width);
    if (ups[0] > blocks_[0].size || ups[1] > blocks_[1].size) continue;
    // The ticket's place within its cell is a uniform height under the envelope.
    const float height = static_cast<float>(cells[cell] - 1 - ticket) + random_.uniform();
    if (height < peak_height_ * exponential(log_weight(ups[0], ups[1]) - peak_)) return;
  }
}

// Sets each spin independently, 32 at a time, at about its block's density, and counts the up spins of each block.
void IsingSampler::scatter(const std::uint32_t (&ups)[2], std::uint8_t* sample, std::uint32_t (&placed)[2]) {
  const std::uint32_t densities[] = {density(ups[0], blocks_[0].size), density(ups[1], blocks_[1].size)};
  for (std::uint32_t first = 0; first < channels_; first += 32) {
    const std::uint32_t in_block1 = workspace_.block[first / 32];
    const auto digit = [&](std::uint32_t place) {
      return (~in_block1 & (0U - (densities[0] >> place & 1U))) | (in_block1 & (0U - (densities[1] >> place & 1U)));
    };
    std::uint32_t spins = 0;
    for (std::uint32_t place = 0; place < kDensityBits; ++place) {
      const std::uint32_t coins = random_.next();
      spins = (spins & coins) | (digit(place) & (spins | coins));
    }
    spins |= digit(kDensityBits);
    const std::uint32_t width = std::min<std::uint32_t>(32, channels_ - first);
    spins &= 0xFFFFFFFFU >> (32 - width);
    placed[0] += static_cast<std::uint32_t>(__builtin_popcountl(spins & ~in_block1));
    placed[1] += static_cast<std::uint32_t>(__builtin_popcountl(spins & in_block1));
    for (std::uint32_t bit = 0; bit < width; bit += 8) *sample++ = static_cast<std::uint8_t>(spins >> bit);
  }
}

// Turns random spins until `wanted` are up. Nothing tells one member from another, so the result is uniform.
void IsingSampler::correct(SpinBlock block, std::uint32_t placed, std::uint32_t wanted, std::uint8_t* sample) {
  const std::uint32_t target = wanted > placed ? 1 : 0;
  Random random = random_;  // Bytes written to the sample might alias a member, which would then leave its registers.
  for (std::uint32_t left = std::max(wanted, placed) - std::min(wanted, placed); left > 0;) {
    const std::uint32_t channel = block.members[random.below(block.size)];
    const std::uint32_t turn = ((sample[channel / 8] >> channel % 8) ^ target) & 1U;
    sample[channel / 8] ^= static_cast<std::uint8_t>(turn << channel % 8);
    left -= turn;
  }
  random_ = random;
}

void IsingSampler::draw(std::uint8_t* samples, std::size_t count) {
  if (channels_ == 0) return;
  for (; count > 0; --count, samples += sample_bytes(channels_)) {
    std::uint32_t ups[2];
    std::uint32_t placed[2] = {};
    draw_counts(ups);
    scatter(ups, samples, placed);
    for (int label = 0; label < 2; ++label) correct(blocks_[label], placed[label], ups[label], samples);
  }
}

Status GlauberSampler::start(const std::uint8_t* labels, std::uint32_t channels, float alpha, float beta,
                             std::uint32_t updates, std::uint32_t seed, const Workspace& workspace) {
  if (updates == 0) return Status::bad_config;
  IsingSampler exact;
  const Status status = exact.start(labels, channels, alpha, beta, seed, workspace.first);
  if (status != Status::ok) return status;
  exact.draw(workspace.state);

  workspace_ = workspace;
  channels_ = channels;
  updates_ = updates;
  within_ = 2 * beta / static_cast<float>(channels);
  across_ = 2 * alpha / static_cast<float>(channels);
  random_ = Random(seed, kGlauberStream);
  sums_[0] = sums_[1] = 0;
  for (std::uint32_t channel = 0; channel < channels; ++channel) {
    sums_[block_of(channel)] += spin_of(workspace.state, channel);
  }
  return Status::ok;
}

std::uint32_t GlauberSampler::block_of(std::uint32_t channel) const {
  return workspace_.first.block[channel / 32] >> channel % 32 & 1U;
}

void GlauberSampler::update(std::uint32_t channel) {
  const std::uint32_t block = block_of(channel);
  const int spin = spin_of(workspace_.state, channel);
  const float log_odds_of_staying =
      within_ * static_cast<float>(spin * sums_[block] - 1) + across_ * static_cast<float>(spin * sums_[1 - block]);
  if (random_.uniform() * (1 + exponential(log_odds_of_staying)) >= 1) return;
  workspace_.state[channel / 8] ^= static_cast<std::uint8_t>(1U << channel % 8);
  sums_[block] -= 2 * spin;
}

void GlauberSampler::draw(std::uint8_t* samples, std::size_t count) {
  for (; count > 0; --count) {
    for (std::uint32_t step = 0; step < updates_; ++step) update(random_.below(channels_));
    samples = std::copy_n(workspace_.state, sample_bytes(channels_), samples);
  }
}

}  // namespace bitflock
