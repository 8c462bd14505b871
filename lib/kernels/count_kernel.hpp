#pragma once

#include <cstddef>
#include <cstdint>

#include "bitflock/detail/stream_layout.hpp"
#include "support/strict_float.hpp"

namespace bitflock::kernels {

using detail::BitPlane;

// A byte can count the ones in this many bytes.
inline constexpr std::uint32_t kTallyWords = 16;
// Carry-save adders count the differences in this many words together.
inline constexpr std::uint32_t kChunkWords = 8;

// Weighted counts of each channel's ones, and of its changes over 1 and kFarLag samples.
struct TallyJob {
  const std::uint32_t* words;     // The first word of the first channel. All the channels are in one group.
  const std::uint32_t* previous;  // Each channel's word before that.
  std::uint32_t* tallies;         // Three rows, which are added to. Padded to detail::kLanes, as `previous` is.
  std::uint32_t tally_stride;
  std::uint32_t channels;
  std::uint32_t count;  // Of words per channel, at most kTallyWords.
  std::uint32_t mask;   // The bits that count, in every word.
  std::uint32_t weights[3];
};

// For each row i and each j < i, adds weight * (bits that differ between channel i of `rows` and j of `columns`).
struct DifferenceJob {
  BitPlane rows;
  BitPlane columns;
  std::uint32_t* triangle;  // At `first_row`. Up to detail::kLanes entries past the last row may have 0 added.
  std::uint32_t first_row;
  std::uint32_t end_row;
  std::uint32_t words;
  std::uint32_t weight;
};

// entry = (base + ((ones[j] << shift) * (1 - 2 rate)) - (entry << shift_in)) >> shift_out, modulo 2^32.
struct RecodeJob {
  std::uint32_t* entries;
  const std::uint32_t* ones;
  std::uint32_t count;
  std::uint32_t base;
  std::uint32_t rate;  // In units of 2^-32.
  std::uint32_t shift;
  std::uint32_t shift_in;
  std::uint32_t shift_out;
};

// y = S C S x, where C is a packed triangle with a zero diagonal and S the diagonal matrix of `scales`. `scales` is
// padded to detail::kLanes, and `scaled` has two more. So is `sums`, but on a microcontroller, where it is y.
struct ProductJob {
  const std::int32_t* triangle;
  std::uint32_t size;
  const float* x;
  float* y;
  const float* scales;
  float* scaled;
  float* sums;
};

// The inner loops of CountAccumulator and CountCorrelation, for one instruction set. All give the same counts.
struct CountKernel {
  const char* name;
  std::uint32_t
      tile_rows;  // add_differences() takes up to this many, from a multiple of it. Divides detail::kTileRows.

  // Copies packed samples of `bytes` each into the plane, as samples `first` onwards.
  void (*scatter)(const std::uint8_t* samples, std::uint32_t count, std::uint32_t bytes, BitPlane plane,
                  std::uint32_t first);
  // Transposes `words` consecutive blocks of 32 x 32 bits in place.
  void (*transpose)(std::uint32_t* group, std::uint32_t words);
  void (*tally)(const TallyJob& job);
  // Turns a transposed group into the form that add_differences() reads.
  void (*encode)(std::uint32_t* group, std::uint32_t words);
  void (*add_differences)(const DifferenceJob& job);

  void (*recode)(const RecodeJob& job);
  // Row `index` of S C S. Entries (i, j) and (j, i) are equal to the bit.
  void (*scaled_row)(const std::int32_t* triangle, std::uint32_t size, const float* scales, std::uint32_t index,
                     float* row);
  // Does the part of the product that starts at `row`, 0 at first, and returns where the next starts: `size` when done.
  std::uint32_t (*multiply)(const ProductJob& job, std::uint32_t row);
};

const CountKernel& fastest_count_kernel();
// Every kernel that this processor runs, from the plain reference at index 0 to the fastest; null past the end.
const CountKernel* count_kernel(std::uint32_t index);

// Each exists only on the targets that can run it.
// NOLINTBEGIN(bugprone-dynamic-static-initializers): they are constants.
extern const CountKernel kPlainCounts, kCarrySaveCounts, kIntegerCounts, kPopcntCounts, kAvx2Counts, kAvx512Counts,
    kAvx512GfniCounts, kNeonCounts, kHeliumCounts;
// NOLINTEND(bugprone-dynamic-static-initializers)

#if defined(__arm__) && !defined(__ARM_FEATURE_UNALIGNED)
inline constexpr bool kUnalignedWords = false;
#else
inline constexpr bool kUnalignedWords = true;
#endif

// The first `bytes` bytes, from 1 to 4, as a little-endian word.
[[gnu::always_inline]] inline std::uint32_t load_word(const std::uint8_t* data, std::uint32_t bytes = 4) {
  if (bytes >= 4) {
    return data[0] | std::uint32_t{data[1]} << 8 | std::uint32_t{data[2]} << 16 | std::uint32_t{data[3]} << 24;
  }
  std::uint32_t word = data[0];
  if (bytes > 1) word |= std::uint32_t{data[1]} << 8;
  if (bytes > 2) word |= std::uint32_t{data[2]} << 16;
  return word;
}

// Copies one sample, as CountKernel::scatter does.
inline void scatter_one(const std::uint8_t* sample, std::uint32_t bytes, BitPlane plane, std::uint32_t index) {
  std::uint32_t* word = plane.words + index;
  for (; bytes >= 4; bytes -= 4, sample += 4, word += plane.stride) *word = load_word(sample);
  if (bytes != 0) *word = load_word(sample, bytes);
}

}  // namespace bitflock::kernels
