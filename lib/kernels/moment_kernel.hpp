#pragma once

#include <cstddef>
#include <cstdint>

#include "bitflock/detail/stream_layout.hpp"
#include "kernels/exponent.hpp"
#include "support/strict_float.hpp"

#if defined(__SSE2__) || defined(__aarch64__) || (defined(__ARM_FEATURE_MVE) && (__ARM_FEATURE_MVE & 2) != 0)
#define BITFLOCK_VECTOR_MOMENTS 1
#else
#define BITFLOCK_VECTOR_MOMENTS 0
#endif

namespace bitflock::kernels {

using detail::kLanes;
using detail::ValuePlane;

// The NaN that stands for a missing value in a batch. It is compared as an integer, which no compiler flag can undo.
inline constexpr std::uint32_t kMissingBits = 0xFFFFFFFF;

// What a batch holds for up to kLanes neighbouring channels, in two passes. Missing values are left out.
struct Survey {
  std::uint32_t present[kLanes];
  std::uint32_t pairs[2][kLanes];  // Present, as was the sample 1, or kFarLag, earlier in the batch.
  float lowest[kLanes];
  float highest[kLanes];
  float sum[kLanes];         // Of bits: how many are 1.
  float powers[3][kLanes];   // Of the deviations: 2, 3 and 4.
  float changes[2][kLanes];  // Squared differences of the deviations in `pairs`. Of bits: how many pairs differ.
};

// Numbers per channel, each row padded to kLanes.
struct Terms {
  float* origin;
  float* factor;   // From the old scale to the new.
  float* shift;    // Of the mean, in the new scale.
  float* present;  // Samples in the batch.
  float* ones;     // This and the next two describe a batch of bits.
  float* low;      // The deviation of a 0.
  float* high;
};

// Adds a batch to one row of the triangles, having moved the old sums to the new scales and means.
struct FoldJob {
  float* products;
  std::uint32_t* overlaps;
  std::uint32_t row;
  const float* batch_products;
  const std::uint32_t* presence_differences;  // Null if no value is missing.
  Terms terms;
  std::uint32_t samples;  // In the batch.
  std::uint32_t weight;
  float dither;  // See dithered().
};

// Bits in which a row's channel and each earlier channel differ, between the planes of ones and of presence.
struct BitDifferences {
  const std::uint32_t* ones_ones;
  const std::uint32_t* ones_present;
  const std::uint32_t* present_ones;
  const std::uint32_t* present_present;
};

// Entry j is products[j] * scale * scales[j] * min(presence * presences[j] / overlaps[j], 2) + mean * means[j].
struct MomentView {
  const float* products;
  const std::uint32_t* overlaps;
  const float* scales;
  const float* presences;
  const float* means;
};

// The inner loops of MomentAccumulator and MomentCorrelation, for one instruction set. Rows of a triangle are read, and
// written back unchanged, up to kLanes entries past their ends.
struct MomentKernel {
  const char* name;
  std::uint32_t width;  // Channels that survey(), deviate() and survey_bits() take at once.

  // Whether every value present is at most `limit` in magnitude.
  bool (*within)(const float* samples, std::size_t count, std::uint32_t channels, const std::uint8_t* present,
                 float limit);
  // Writes value - origin, or kMissingBits, to the plane.
  void (*stage)(const float* samples, std::uint32_t count, std::uint32_t channels, const std::uint8_t* present,
                const float* origins, ValuePlane plane);

  // Fills present, lowest, highest and sum. Without `gaps`, no value may be missing.
  void (*survey)(const float* values, std::uint32_t count, bool gaps, Survey& survey);
  // Replaces each value by (value - offset) * scale, or by 0 if it is missing, and fills the rest of the survey.
  void (*deviate)(float* values, std::uint32_t count, bool gaps, const float* offsets, const float* scales,
                  Survey& survey);
  // Clears the transposed bits that are not present, and fills present, pairs, sum and changes.
  void (*survey_bits)(std::uint32_t* bits, const std::uint32_t* present, std::uint32_t words, Survey& survey);

  // Sums of products between the detail::kTileRows channels from `row` and the columns in a range that starts on a
  // multiple of kLanes. Rows of `out` are `stride` apart.
  void (*products)(ValuePlane plane, std::uint32_t count, std::uint32_t row, std::uint32_t first_column,
                   std::uint32_t end_column, float* out, std::uint32_t stride);
  // The same for one row of a batch of bits.
  void (*bit_products)(const BitDifferences& differences, const Terms& terms, std::uint32_t row, float* out);
  void (*fold)(const FoldJob& job);

  // Row `index` of the view: the entries before the diagonal, then 0 and the rest up to `end`.
  void (*view_row)(const MomentView& view, std::uint32_t index, std::uint32_t end, float* row);
};

// A float sum stalls once it is 2^24 times what is added. This term, half a unit in the sum's last place times a
// `dither` that is uniform on (-1, 1), makes the rounding unbiased instead.
inline constexpr std::uint32_t kExponentBits = 0x7F800000;
inline float dithered(float sum, float added, float dither) {
  const float binade = __builtin_bit_cast(float, __builtin_bit_cast(std::uint32_t, sum) & kExponentBits);
  return sum + (added + times_power_of_two(dither * 0x1p-24F, binade));
}

const MomentKernel& fastest_moment_kernel();
// Every kernel that this processor runs, from the plain reference at index 0 to the fastest; null past the end.
const MomentKernel* moment_kernel(std::uint32_t index);

// Each exists only on the targets that can run it.
// NOLINTBEGIN(bugprone-dynamic-static-initializers): they are constants.
extern const MomentKernel kPlainMoments, kVectorMoments, kAvx2Moments, kAvx512Moments;
// NOLINTEND(bugprone-dynamic-static-initializers)

}  // namespace bitflock::kernels
