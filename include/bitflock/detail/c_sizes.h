/* The formulas behind bitflock.h's size macros. C cannot call the `carve` functions at compile time, so these bound
 * them from above, and tests/core/c_api holds each to the true size on every target. */
#ifndef BITFLOCK_DETAIL_C_SIZES_H
#define BITFLOCK_DETAIL_C_SIZES_H

#include "bitflock/target.h"

#if BITFLOCK_WIDE_SUMS
typedef double bitflock_precise;
#else
typedef float bitflock_precise;
#endif

/* A small target has shorter batches, narrower vectors and no padding for cache lines. */
#define BITFLOCK_DETAIL_PICK(small, large) ((uint64_t)(BITFLOCK_SMALL_MEMORY ? (small) : (large)))

#define BITFLOCK_DETAIL_MAX(a, b) ((a) > (b) ? (a) : (b))
#define BITFLOCK_DETAIL_ROUND_UP(n, step) (((n) + (step)-1) / (step) * (step))

/* `count` bytes for each of n channels, padded to the widest vector or to whole words of bits. */
#define BITFLOCK_DETAIL_ROWS(n, count) (BITFLOCK_DETAIL_ROUND_UP(n, BITFLOCK_DETAIL_PICK(4, 16)) * (count))
#define BITFLOCK_DETAIL_BITS(n, count) (BITFLOCK_DETAIL_ROUND_UP(n, 32) * (count))

#define BITFLOCK_DETAIL_EIGEN_BYTES(n, k) \
  (BITFLOCK_DETAIL_ROWS(n, 8 * (k) + 4) + BITFLOCK_DETAIL_PICK(32, 40) * (k) + BITFLOCK_DETAIL_PICK(256, 768))

/* The proof's factor shares its memory with the Gram matrix and the scores. */
#define BITFLOCK_DETAIL_SDP_PROOF(n) \
  BITFLOCK_DETAIL_ROWS(n, BITFLOCK_DETAIL_PICK(2, 4) * ((n) + BITFLOCK_DETAIL_PICK(1, 31)))
#define BITFLOCK_DETAIL_SDP_GRAM(n, rank) (4 * ((uint64_t)(rank) * ((rank) + 2) + (n)))
#define BITFLOCK_DETAIL_SDP_BYTES(n, rank)                                                \
  (BITFLOCK_DETAIL_MAX(BITFLOCK_DETAIL_SDP_PROOF(n), BITFLOCK_DETAIL_SDP_GRAM(n, rank)) + \
   BITFLOCK_DETAIL_ROWS(n, 4 * (rank) + BITFLOCK_DETAIL_PICK(33, 37)) + 12 * (rank) + BITFLOCK_DETAIL_PICK(704, 1536))

/* What every detector has, whatever its input. The eigensolver, k-means and the tests of the groups share memory. */
#define BITFLOCK_DETAIL_CLUSTER_BYTES(n, k)                         \
  BITFLOCK_DETAIL_MAX(BITFLOCK_DETAIL_ROWS(n, 12 * (k)) + 48 * (k), \
                      BITFLOCK_DETAIL_ROWS(n, 8 * (k)) + 8 * (k) * ((k) + 3))
#define BITFLOCK_DETAIL_SOLVE_BYTES(n, k, tests)                                                   \
  (BITFLOCK_DETAIL_MAX(BITFLOCK_DETAIL_CLUSTER_BYTES(n, k), tests) + BITFLOCK_DETAIL_ROWS(n, 17) + \
   BITFLOCK_DETAIL_PICK(896, 4096))
#define BITFLOCK_DETAIL_TABLE_BYTES(k) ((BITFLOCK_DETAIL_PICK(8, 12) * (k) + 32) * (k))
#define BITFLOCK_DETAIL_STREAM_TEST_BYTES(n, k)                                        \
  (BITFLOCK_DETAIL_MAX(BITFLOCK_DETAIL_ROWS(n, 4 * (k) + 6) + 4 * (k) * ((k) + 2),     \
                       BITFLOCK_DETAIL_ROWS(n, 12) + BITFLOCK_DETAIL_TABLE_BYTES(k)) + \
   BITFLOCK_DETAIL_ROWS(n, 4 * (k)) + 4 * (k) * ((k) + 17))
#define BITFLOCK_DETAIL_STREAM_BYTES(n, k) \
  (BITFLOCK_DETAIL_SOLVE_BYTES(n, k, BITFLOCK_DETAIL_STREAM_TEST_BYTES(n, k)) + 2 * (n) + 96)

#define BITFLOCK_DETAIL_BINARY_BYTES(n, k)                                                                      \
  (BITFLOCK_DETAIL_STREAM_BYTES(n, k) + 2 * (n) * (n) + BITFLOCK_DETAIL_ROWS(n, BITFLOCK_DETAIL_PICK(37, 41)) + \
   BITFLOCK_DETAIL_BITS(n, BITFLOCK_DETAIL_PICK((n) > 32 && (n) <= 64 ? 64 : 32, 258)) +                        \
   BITFLOCK_DETAIL_PICK(512, 1536))

#define BITFLOCK_DETAIL_BINARY_FRAMES_BYTES(n, k) \
  (BITFLOCK_DETAIL_BINARY_BYTES(n, k) + 20 * (n) + BITFLOCK_DETAIL_PICK(64, 256))

/* The moments, without their batch. */
#define BITFLOCK_DETAIL_MOMENT_BYTES(n, k)                                                                        \
  (BITFLOCK_DETAIL_STREAM_BYTES(n, k) + 4 * (n) * (n) + BITFLOCK_DETAIL_ROWS(n, BITFLOCK_DETAIL_PICK(272, 356)) + \
   BITFLOCK_DETAIL_PICK(736, 2624))

#define BITFLOCK_DETAIL_REAL_BYTES(n, k)                                                           \
  (BITFLOCK_DETAIL_MOMENT_BYTES(n, k) + BITFLOCK_DETAIL_ROWS(n, BITFLOCK_DETAIL_PICK(260, 1028)) + \
   BITFLOCK_DETAIL_BITS(n, BITFLOCK_DETAIL_PICK(33, 259)))

#define BITFLOCK_DETAIL_REAL_FRAMES_BYTES(n, k)                                                    \
  (BITFLOCK_DETAIL_MOMENT_BYTES(n, k) + BITFLOCK_DETAIL_ROWS(n, BITFLOCK_DETAIL_PICK(552, 1064)) + \
   BITFLOCK_DETAIL_BITS(n, BITFLOCK_DETAIL_PICK(33, 67)) + BITFLOCK_DETAIL_PICK(4104, 33088))

#define BITFLOCK_DETAIL_HEALTH_BYTES(n, k) (72 * (n) + (n) / 8 + 20 * (k) + BITFLOCK_DETAIL_PICK(104, 512))

#define BITFLOCK_DETAIL_GRAPH_BYTES(n, k) \
  (BITFLOCK_DETAIL_SOLVE_BYTES(n, k, BITFLOCK_DETAIL_TABLE_BYTES(k)) + 13 * (n) + BITFLOCK_DETAIL_PICK(256, 512))

#define BITFLOCK_DETAIL_SNAPSHOT_BYTES(n, fixed, per_channel, per_pair) \
  BITFLOCK_DETAIL_ROUND_UP((fixed) + (n) * (per_channel) + ((n) + 1) / 2 * 4 + (n) * ((n)-1) / 2 * (per_pair), 32)

#define BITFLOCK_DETAIL_SLOT_BYTES(bytes, unit) ((unit) + BITFLOCK_DETAIL_ROUND_UP(bytes, unit))

#endif
