/* What the target can do. Sizes and kernels follow from this page; algorithms never do.
 *
 * Each BITFLOCK_ macro may be defined beforehand. Most of them change the size of a buffer or of a public type, so the
 * library and every file that includes its headers must see the same values. */
#ifndef BITFLOCK_TARGET_H
#define BITFLOCK_TARGET_H

/* 1 where RAM and flash are counted in kilobytes. It chooses short tables and rolled loops, and the defaults below. */
#ifndef BITFLOCK_SMALL_MEMORY
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define BITFLOCK_SMALL_MEMORY 1
#else
#define BITFLOCK_SMALL_MEMORY 0
#endif
#endif

/* 1 where float arithmetic is in hardware. Without it, products with the counts run in integers. */
#ifndef BITFLOCK_FPU
#if defined(__arm__) && !defined(__ARM_FP)
#define BITFLOCK_FPU 0
#else
#define BITFLOCK_FPU 1
#endif
#endif

/* 1 to do the library's float arithmetic with its own routines, which beat the compiler's on a Cortex-M0 or M23 and
 * give the same results. Define it as 0 where the program has faster ones, such as those in an RP2040's ROM. */
#ifndef BITFLOCK_SOFT_FLOAT
#if defined(__ARM_EABI__) && defined(__thumb__) && !defined(__thumb2__) && !defined(__ARM_FP)
#define BITFLOCK_SOFT_FLOAT 1
#else
#define BITFLOCK_SOFT_FLOAT 0
#endif
#endif

/* 1 where long sums and proofs use double, and 0 where that would be emulated and they use float. */
#ifndef BITFLOCK_WIDE_SUMS
#define BITFLOCK_WIDE_SUMS (!BITFLOCK_SMALL_MEMORY)
#endif

/* Arrays are padded to this many 32-bit lanes, the widest vector of any kernel: 4 or 16. x86 needs 16. */
#ifndef BITFLOCK_LANES
#define BITFLOCK_LANES (BITFLOCK_SMALL_MEMORY ? 4 : 16)
#endif

/* Arrays start on a multiple of this many bytes; 0 where there is no cache to please. */
#ifndef BITFLOCK_CACHE_LINE
#define BITFLOCK_CACHE_LINE (BITFLOCK_SMALL_MEMORY ? 0 : 64)
#endif

/* Samples of bits, of real values and of int16 values that are buffered between updates unless Config::batch is set.
 * Multiples of 32. */
#ifndef BITFLOCK_BIT_BATCH
#define BITFLOCK_BIT_BATCH (BITFLOCK_SMALL_MEMORY ? 256 : 2048)
#endif
#ifndef BITFLOCK_VALUE_BATCH
#define BITFLOCK_VALUE_BATCH (BITFLOCK_SMALL_MEMORY ? 64 : 256)
#endif
#ifndef BITFLOCK_FRAME_BATCH
#define BITFLOCK_FRAME_BATCH (BITFLOCK_SMALL_MEMORY ? 256 : 512)
#endif

/* The fewest samples between two results of Detector::poll(), unless Config::pace is set. */
#ifndef BITFLOCK_PACE
#define BITFLOCK_PACE (BITFLOCK_SMALL_MEMORY ? 256 : 1)
#endif

/* bitflock.h includes this page, and serves older C++ too. */
#if defined(__cplusplus) && __cplusplus >= 201703L
#include <cstdint>

namespace bitflock::target {

inline constexpr bool kSmallMemory = BITFLOCK_SMALL_MEMORY;
inline constexpr bool kFpu = BITFLOCK_FPU;
inline constexpr bool kWideSums = BITFLOCK_WIDE_SUMS;
inline constexpr std::uint32_t kLanes = BITFLOCK_LANES;
inline constexpr std::uint32_t kCacheLine = BITFLOCK_CACHE_LINE;
inline constexpr std::uint32_t kBitBatch = BITFLOCK_BIT_BATCH;
inline constexpr std::uint32_t kValueBatch = BITFLOCK_VALUE_BATCH;
inline constexpr std::uint32_t kFrameBatch = BITFLOCK_FRAME_BATCH;
inline constexpr std::uint32_t kPace = BITFLOCK_PACE;

static_assert(kLanes == 4 || kLanes == 16);
static_assert(kCacheLine % 8 == 0 && (kCacheLine & (kCacheLine - 1)) == 0);
static_assert(kBitBatch != 0 && kBitBatch % 32 == 0 && kValueBatch != 0 && kValueBatch % 32 == 0);
static_assert(kFrameBatch != 0 && kFrameBatch % 32 == 0);

// The least stride for vectors of `size` floats that starts each of them on a cache line.
constexpr std::uint32_t stride_for(std::uint32_t size) {
  constexpr std::uint32_t kStep = kCacheLine != 0 ? kCacheLine / sizeof(float) : 1;
  return (size + kStep - 1) / kStep * kStep;
}

}  // namespace bitflock::target
#endif

#endif
