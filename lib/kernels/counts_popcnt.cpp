#include "kernels/count_kernel.hpp"
#include "kernels/cpu.hpp"

#if BITFLOCK_X86
BITFLOCK_TARGET_BEGIN("popcnt")
#include "kernels/bit_loops.hpp"
#include "kernels/triangle_loops.hpp"

namespace bitflock::kernels {
namespace {

struct Popcnt {
  static constexpr std::uint32_t kWidth = 1;
  BITFLOCK_INLINE static std::uint32_t count(std::uint32_t bits) {
    return static_cast<std::uint32_t>(__builtin_popcount(bits));
  }
  BITFLOCK_INLINE static std::uint32_t total(std::uint32_t counts) { return counts; }
};

// Interleaves each two blocks, so that a channel's 64 samples lie side by side.
void encode_pairs(std::uint32_t* group, std::uint32_t words) {
  for (; words >= 2; words -= 2, group += 64) {
    std::uint32_t blocks[64];
    __builtin_memcpy(blocks, group, sizeof blocks);
    for (std::size_t channel = 0; channel < 32; ++channel) {
      group[2 * channel] = blocks[channel];
      group[2 * channel + 1] = blocks[32 + channel];
    }
  }
}

BITFLOCK_INLINE std::uint64_t load_pair(const std::uint32_t* words) {
  std::uint64_t pair = 0;
  __builtin_memcpy(&pair, words, sizeof pair);
  return pair;
}

// Takes as many runs of `pairs` 64-bit words as are left from `word` on.
template <std::uint32_t pairs>
BITFLOCK_INLINE void add_pairs(const DifferenceJob& job, std::uint32_t& word, const std::uint32_t* own,
                               const std::uint32_t* group, std::uint32_t* out, std::uint32_t count) {
  const std::uint32_t weight = job.weight;
  for (; word + 2 * pairs <= job.words; word += 2 * pairs) {
    std::uint64_t bits[pairs];
    BITFLOCK_UNROLL
    for (std::uint32_t pair = 0; pair < pairs; ++pair) bits[pair] = load_pair(own + 32 * word + 64 * pair);
    const std::uint32_t* other = group + 32 * word;
    for (std::uint32_t* entry = out; entry != out + count; ++entry, other += 2) {
      std::uint32_t distance = 0;
      BITFLOCK_UNROLL
      for (std::uint32_t pair = 0; pair < pairs; ++pair) {
        distance += static_cast<std::uint32_t>(__builtin_popcountll(bits[pair] ^ load_pair(other + 64 * pair)));
      }
      *entry += distance * weight;
    }
  }
}

void add_paired_differences(const DifferenceJob& job) {
  std::uint32_t* out = job.triangle;
  for (std::uint32_t row = job.first_row; row < job.end_row; out += row, ++row) {
    for (std::uint32_t column = 0; column < row; column += 32) {
      const std::uint32_t count = row - column < 32 ? row - column : 32;
      const std::uint32_t* own = job.rows.group(row / 32) + 2 * (row % 32);
      const std::uint32_t* group = job.columns.group(column / 32);
      std::uint32_t word = 0;
      add_pairs<8>(job, word, own, group, out + column, count);
      add_pairs<2>(job, word, own, group, out + column, count);
      add_pairs<1>(job, word, own, group, out + column, count);
      if (word < job.words) {
        add_distances<Popcnt, 1>(job.rows.channel(row) + 32 * word, group + 32 * word, out + column, count, job.weight);
      }
    }
  }
}

}  // namespace

const CountKernel kPopcntCounts = {"popcnt",      detail::kTileRows, scatter_words,          transpose_blocks<4>,
                                   tally<Popcnt>, encode_pairs,      add_paired_differences, recode<4>,
                                   scaled_row<4>, multiply<4, 4>};

}  // namespace bitflock::kernels

BITFLOCK_TARGET_END
#endif
