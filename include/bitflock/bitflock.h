/* The C99 interface: a thin wrapper over the C++ classes named below, whose headers give the full contracts.
 * The caller owns all memory. A call that fails leaves its object as it was. Pointers may be null only where stated. */
#ifndef BITFLOCK_BITFLOCK_H
#define BITFLOCK_BITFLOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "bitflock/detail/c_sizes.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Statuses (status.hpp) ---- */

typedef enum bitflock_status {
  BITFLOCK_OK,
  BITFLOCK_IN_PROGRESS,
  BITFLOCK_BAD_CONFIG,
  BITFLOCK_BUFFER_TOO_SMALL,
  BITFLOCK_BUFFER_MISALIGNED,
  BITFLOCK_NOT_INITIALISED,
  BITFLOCK_WRONG_INPUT,
  BITFLOCK_NOT_FINITE,
  BITFLOCK_NOT_SYMMETRIC,
  BITFLOCK_BAD_INDEX,
  BITFLOCK_NO_DATA,
  BITFLOCK_TOO_LARGE,
  BITFLOCK_NOT_CONVERGED,
  BITFLOCK_INTERRUPTED,
  BITFLOCK_IO_FAILED,
  BITFLOCK_NOT_A_SNAPSHOT,
  BITFLOCK_SNAPSHOT_CORRUPT,
  BITFLOCK_SNAPSHOT_TRUNCATED,
  BITFLOCK_SNAPSHOT_TOO_NEW,
  BITFLOCK_SNAPSHOT_OTHER_SIZE,
  BITFLOCK_SNAPSHOT_OTHER_SETTINGS,
  BITFLOCK_IDLE
} bitflock_status;

/* Details of a refusal: the sample and channel or the row and column, from 0, or the size that a buffer must have. */
typedef struct bitflock_fault {
  uint32_t row;
  uint32_t column;
  uint64_t bytes_needed;
} bitflock_fault;

/* A short English sentence in static storage. */
const char* bitflock_describe_status(bitflock_status status);

/* ---- Memory ---- */

/* Declares an aligned buffer: `static BITFLOCK_BUFFER(memory, BITFLOCK_BINARY_BYTES(64, 2));` */
#define BITFLOCK_BUFFER(name, bytes) uint64_t name[((bytes) + 7) / 8]

/* A packed sample has channel 0 in the lowest bit of its first byte, and is padded to whole bytes. */
#define BITFLOCK_SAMPLE_BYTES(channels) (((size_t)(channels) + 7) / 8)

/* Constant expressions that are never below the true size, and little above it. For a spectral detector with each kind
 * of input, with any half-life, and with `batch`, `copy`, `detrend` and `model` left as they are: */
#define BITFLOCK_BINARY_BYTES(channels, groups) BITFLOCK_DETAIL_BINARY_BYTES((uint64_t)(channels), (groups))
#define BITFLOCK_REAL_BYTES(channels, groups) BITFLOCK_DETAIL_REAL_BYTES((uint64_t)(channels), (groups))
#define BITFLOCK_GRAPH_BYTES(nodes, groups) BITFLOCK_DETAIL_GRAPH_BYTES((uint64_t)(nodes), (groups))
/* The first two with `frames` set: */
#define BITFLOCK_BINARY_FRAMES_BYTES(channels, groups) \
  BITFLOCK_DETAIL_BINARY_FRAMES_BYTES((uint64_t)(channels), (groups))
#define BITFLOCK_REAL_FRAMES_BYTES(channels, groups) BITFLOCK_DETAIL_REAL_FRAMES_BYTES((uint64_t)(channels), (groups))
/* Add this for `health`: */
#define BITFLOCK_HEALTH_BYTES(channels, groups) BITFLOCK_DETAIL_HEALTH_BYTES((uint64_t)(channels), (groups))
/* Add this for the SDP method, or use it alone for a bitflock_sdp: */
#define BITFLOCK_SDP_BYTES(size, rank) BITFLOCK_DETAIL_SDP_BYTES((uint64_t)(size), (rank))
#define BITFLOCK_EIGEN_BYTES(size, count) BITFLOCK_DETAIL_EIGEN_BYTES((uint64_t)(size), (count))

/* These are exact. */
#define BITFLOCK_QUEUE_BYTES(channels, capacity) (BITFLOCK_SAMPLE_BYTES(channels) * ((size_t)(capacity) + 1))
#define BITFLOCK_FRAME_QUEUE_BYTES(channels, capacity) (2 * (size_t)(channels) * ((size_t)(capacity) + 1))
#define BITFLOCK_COUNTS_SNAPSHOT_BYTES(channels) BITFLOCK_DETAIL_SNAPSHOT_BYTES((uint64_t)(channels), 200, 36, 4)
#define BITFLOCK_BINARY_FRAMES_SNAPSHOT_BYTES(channels) BITFLOCK_DETAIL_SNAPSHOT_BYTES((uint64_t)(channels), 212, 48, 4)
#define BITFLOCK_MOMENTS_SNAPSHOT_BYTES(channels, detrend) \
  BITFLOCK_DETAIL_SNAPSHOT_BYTES((uint64_t)(channels), 208, (detrend) ? 144 : 132, 8)
/* Add this to those three for `health`. The sum may be one BITFLOCK_SNAPSHOT_UNIT too large. */
#define BITFLOCK_HEALTH_SNAPSHOT_BYTES(channels) BITFLOCK_DETAIL_ROUND_UP(28 + 56 * (uint64_t)(channels), 32)
#define BITFLOCK_SNAPSHOT_UNIT 32
/* A slot of flash. Up to a write unit of 32, it takes BITFLOCK_SNAPSHOT_UNIT more than its snapshot. */
#define BITFLOCK_FLASH_SLOT_BYTES(snapshot_bytes, write_unit) \
  BITFLOCK_DETAIL_SLOT_BYTES((uint64_t)(snapshot_bytes), (write_unit) > 32 ? (write_unit) : 32)

/* ---- Symmetric matrices (matrix.hpp). They are views: the arrays must outlive them. `fault` may be null. ---- */

typedef struct bitflock_matrix {
  void* opaque[6];
} bitflock_matrix;

bitflock_status bitflock_dense_matrix(bitflock_matrix* matrix, const float* values, uint32_t size,
                                      bitflock_fault* fault);
/* Compressed rows with both triangles, and rising columns in each row. Null `values` make every entry 1. */
bitflock_status bitflock_sparse_matrix(bitflock_matrix* matrix, const uint32_t* offsets, const uint32_t* columns,
                                       const float* values, uint32_t size, bitflock_fault* fault);

/* ---- The queue from an interrupt to the main loop (queue.hpp) ---- */

typedef struct bitflock_queue {
  void* opaque[8];
} bitflock_queue;

/* A queue carries either packed bits or int16 frames. The buffer for frames must start at an even address. */
bitflock_status bitflock_queue_init(bitflock_queue* queue, uint32_t channels, void* buffer, size_t bytes);
bitflock_status bitflock_queue_init_frames(bitflock_queue* queue, uint32_t channels, void* buffer, size_t bytes);
/* For the one producer, which may be an interrupt. Samples that do not fit, or are of the other kind, are dropped, and
 * counted. */
bool bitflock_queue_push(bitflock_queue* queue, const uint8_t* sample);
uint32_t bitflock_queue_push_many(bitflock_queue* queue, const uint8_t* samples, uint32_t count);
uint32_t bitflock_queue_push_frames(bitflock_queue* queue, const int16_t* frames, uint32_t count);
uint32_t bitflock_queue_size(const bitflock_queue* queue);
uint32_t bitflock_queue_dropped(const bitflock_queue* queue);

/* ---- The detector (detector.hpp, config.hpp, result.hpp) ---- */

enum { BITFLOCK_INPUT_BINARY, BITFLOCK_INPUT_REAL, BITFLOCK_INPUT_GRAPH };
enum { BITFLOCK_METHOD_SPECTRAL, BITFLOCK_METHOD_SDP, BITFLOCK_METHOD_EXACT };
enum { BITFLOCK_MODEL_GENERAL, BITFLOCK_MODEL_ISING, BITFLOCK_MODEL_SBM, BITFLOCK_MODEL_DENSE_SUBGRAPH };
enum { BITFLOCK_VERDICT_NONE, BITFLOCK_VERDICT_TENTATIVE, BITFLOCK_VERDICT_SETTLED };
enum {
  BITFLOCK_REASON_ASSIGNED,
  BITFLOCK_REASON_CONSTANT,
  BITFLOCK_REASON_ABSENT,
  BITFLOCK_REASON_NO_EDGES,
  BITFLOCK_REASON_UNRELATED
};
enum {
  BITFLOCK_OBSTACLE_NONE,
  BITFLOCK_OBSTACLE_NO_EVIDENCE,
  BITFLOCK_OBSTACLE_DRIFT,
  BITFLOCK_OBSTACLE_INVERTED,
  BITFLOCK_OBSTACLE_UNKNOWN_PAIRS,
  BITFLOCK_OBSTACLE_MORE_GROUPS,
  BITFLOCK_OBSTACLE_FEWER_GROUPS,
  BITFLOCK_OBSTACLE_UNEXPLAINED,
  BITFLOCK_OBSTACLE_LITTLE_EVIDENCE,
  BITFLOCK_OBSTACLE_MOVING,
  BITFLOCK_OBSTACLE_UNSURE_CHANNELS
};
enum {
  BITFLOCK_HEALTH_OK,
  BITFLOCK_HEALTH_STUCK,
  BITFLOCK_HEALTH_FLOATING,
  BITFLOCK_HEALTH_INVERTED,
  BITFLOCK_HEALTH_WEAKENED
};
#define BITFLOCK_UNASSIGNED 255

typedef struct bitflock_config {
  uint32_t channels;
  uint32_t groups;
  uint8_t input;  /* BITFLOCK_INPUT_... */
  uint8_t method; /* BITFLOCK_METHOD_... */
  uint8_t model;  /* BITFLOCK_MODEL_... */
  bool auto_groups;
  bool ignore_polarity;
  bool refine;
  bool copy;
  uint32_t size;
  uint32_t half_life;
  uint32_t detrend;
  uint32_t batch;
  uint32_t rank;
  float confidence;
  uint32_t seed;
  bool keep_wild;
  bool frames;
  bool health;
  uint16_t pace;
} bitflock_config;

typedef struct bitflock_result {
  uint8_t verdict; /* BITFLOCK_VERDICT_... */
  uint8_t groups;
  uint8_t supported_groups;
  bool more_groups;
  bool drift;
  bool avoiding;
  bool certified;
  bool unique;
  uint32_t assigned;
  uint32_t moved;
  float evidence;
  float doubt;
  float effective_samples;
  uint64_t samples;
  uint64_t wild_values;
  uint32_t firm;
  uint8_t obstacle; /* BITFLOCK_OBSTACLE_... */
  uint16_t faulty;
} bitflock_result;

typedef struct bitflock_channel {
  uint8_t group;  /* The best guess, whatever the verdict, or BITFLOCK_UNASSIGNED. */
  uint8_t reason; /* BITFLOCK_REASON_... */
  bool moved;
  bool inverted;
  float margin;
  bool firm;
  uint32_t wild_values;
  uint8_t health; /* BITFLOCK_HEALTH_... */
  bool flagged;
  bool off;
  float strength;
} bitflock_channel;

/* See signals.hpp. */
typedef struct bitflock_signal_term {
  uint32_t opaque[4];
} bitflock_signal_term;

/* A handle to the buffer, which holds all state and must not move. Start it as all zeros: static, or `= {{0}}`. */
typedef struct bitflock_detector {
  uint64_t opaque[4];
} bitflock_detector;

/* Binary channels in two groups, by the spectral method. */
bitflock_config bitflock_default_config(uint32_t channels);
/* The exact size of the buffer for any configuration; 0 for one that would be refused. */
uint64_t bitflock_bytes_needed(const bitflock_config* config);

/* The optional parts of a detector. A program links only those that it names. */
typedef struct bitflock_stage bitflock_stage;
extern const bitflock_stage bitflock_binary_input, bitflock_real_input, bitflock_graph_input;
extern const bitflock_stage bitflock_binary_frames, bitflock_real_frames; /* In place of those, for `frames`. */
extern const bitflock_stage bitflock_polarity;                            /* For ignore_polarity. */
extern const bitflock_stage bitflock_health;                              /* For health. */
extern const bitflock_stage bitflock_general_sdp; /* For the SDP method under the general model. */
extern const bitflock_stage bitflock_model_spectral, bitflock_model_sdp, bitflock_model_exact; /* For a named model. */
extern const bitflock_stage* const bitflock_all_stages[];

/* `stages` is a list that ends with NULL. If it lacks one that `config` needs, the status is BITFLOCK_BAD_CONFIG. */
bitflock_status bitflock_init(bitflock_detector* detector, const bitflock_config* config,
                              const bitflock_stage* const* stages, void* buffer, size_t bytes);

/* `present` is null, or packed like a sample with 0 for each missing value (BITFLOCK_INPUT_REAL). */
bitflock_status bitflock_push(bitflock_detector* detector, const uint8_t* samples, size_t count,
                              const uint8_t* present);
bitflock_status bitflock_push_values(bitflock_detector* detector, const float* samples, size_t count,
                                     const uint8_t* present);
/* Interleaved frames, for a detector with `frames` set, which takes nothing else. */
bitflock_status bitflock_push_frames(bitflock_detector* detector, const int16_t* frames, size_t count,
                                     const uint8_t* present);
bitflock_status bitflock_drain(bitflock_detector* detector, bitflock_queue* queue);
bitflock_status bitflock_set_graph(bitflock_detector* detector, const bitflock_matrix* graph);

/* Does about `budget` Cortex-M4F instructions of a solve. BITFLOCK_IN_PROGRESS until it ends. */
bitflock_status bitflock_step(bitflock_detector* detector, uint32_t budget);
bitflock_status bitflock_solve(bitflock_detector* detector);
/* Does about `budget` of whatever work is due: BITFLOCK_OK with a new result, BITFLOCK_IN_PROGRESS or BITFLOCK_IDLE. */
bitflock_status bitflock_poll(bitflock_detector* detector, uint32_t budget);
uint64_t bitflock_samples_until_due(const bitflock_detector* detector);
bool bitflock_solving(const bitflock_detector* detector);

bitflock_result bitflock_get_result(const bitflock_detector* detector);
bitflock_channel bitflock_get_channel(const bitflock_detector* detector, uint32_t index);
bitflock_fault bitflock_get_fault(const bitflock_detector* detector);
const char* bitflock_describe_verdict(uint8_t verdict);
const char* bitflock_describe_reason(uint8_t reason);
const char* bitflock_describe_obstacle(uint8_t obstacle);
const char* bitflock_describe_health(uint8_t health);

/* `row` and `terms` have an element for each channel. */
bitflock_status bitflock_get_correlations(const bitflock_detector* detector, uint32_t channel, float* row);
uint32_t bitflock_get_representatives(const bitflock_detector* detector, uint32_t group, uint32_t* channels,
                                      uint32_t most);
bitflock_status bitflock_get_signal_terms(const bitflock_detector* detector, bitflock_signal_term* terms);
/* Each group's signal in one sample. `present` may be null. */
void bitflock_signals_of_bits(const bitflock_signal_term* terms, uint32_t channels, const uint8_t* sample,
                              const uint8_t* present, float* signals, uint32_t groups);
void bitflock_signals_of_frame(const bitflock_signal_term* terms, uint32_t channels, const int16_t* frame,
                               const uint8_t* present, float* signals, uint32_t groups);
void bitflock_signals_of_values(const bitflock_signal_term* terms, uint32_t channels, const float* sample,
                                const uint8_t* present, float* signals, uint32_t groups);

/* These three need `health`. */
bitflock_status bitflock_clear_health(bitflock_detector* detector, uint32_t channel);
bitflock_status bitflock_switch_off(bitflock_detector* detector, uint32_t channel);
bitflock_status bitflock_switch_on(bitflock_detector* detector, uint32_t channel);

/* ---- Snapshots of the totals and the tracking (snapshot.hpp). Each callback returns false if it fails. ---- */

typedef struct bitflock_writer {
  bool (*write)(void* context, uint64_t offset, const void* data, size_t bytes);
  void* context;
} bitflock_writer;

typedef struct bitflock_reader {
  bool (*read)(void* context, uint64_t offset, void* data, size_t bytes);
  void* context;
  uint64_t bytes;
} bitflock_reader;

/* Two slots of flash (flash.hpp). Members that you do not use must be zero. */
typedef struct bitflock_flash {
  bool (*erase)(void* context, uint32_t slot);
  bool (*program)(void* context, uint32_t slot, uint32_t offset, const void* data, size_t bytes);
  bool (*read)(void* context, uint32_t slot, uint32_t offset, void* data, size_t bytes);
  void* context;
  uint32_t slot_bytes;
  uint32_t write_unit; /* The bytes that the part programs at a time; 0 for any divisor of 32. */
  void* page;          /* Scratch memory of `write_unit` bytes, for a save with a unit above 32. */
} bitflock_flash;

/* For BITFLOCK_INPUT_BINARY; any other detector gets BITFLOCK_WRONG_INPUT. A slot of flash that has room only for a
 * snapshot of version 1 gets one, without the tracking. */
bitflock_status bitflock_save_counts(bitflock_detector* detector, const bitflock_writer* writer);
bitflock_status bitflock_load_counts(bitflock_detector* detector, const bitflock_reader* reader);
bitflock_status bitflock_merge_counts(bitflock_detector* detector, const bitflock_reader* reader);
bitflock_status bitflock_save_counts_to_flash(bitflock_detector* detector, const bitflock_flash* flash);
bitflock_status bitflock_load_counts_from_flash(bitflock_detector* detector, const bitflock_flash* flash);

/* The same for BITFLOCK_INPUT_REAL. */
bitflock_status bitflock_save_moments(bitflock_detector* detector, const bitflock_writer* writer);
bitflock_status bitflock_load_moments(bitflock_detector* detector, const bitflock_reader* reader);
bitflock_status bitflock_merge_moments(bitflock_detector* detector, const bitflock_reader* reader);
bitflock_status bitflock_save_moments_to_flash(bitflock_detector* detector, const bitflock_flash* flash);
bitflock_status bitflock_load_moments_from_flash(bitflock_detector* detector, const bitflock_flash* flash);

/* ---- The solvers on their own. `start` puts the solver in the buffer and sets the handle; null settings are the
 * defaults. `step` gives BITFLOCK_IN_PROGRESS until the solve ends. The matrix must outlive it. ---- */

#define BITFLOCK_UNLIMITED 0xFFFFFFFFU /* As a budget: the whole solve in one step. */

/* The `count` algebraically largest eigenpairs (eigensolver.hpp). */
typedef struct bitflock_eigen bitflock_eigen;

typedef struct bitflock_eigen_settings {
  float tolerance;
  uint32_t max_iterations;
  uint32_t patience;
  uint32_t seed;
  bool warm; /* Starts from `vectors` as they are. */
} bitflock_eigen_settings;

bitflock_eigen_settings bitflock_default_eigen_settings(void);
/* `vectors` receives `count` unit vectors, back to back, in order of falling eigenvalue. */
bitflock_status bitflock_eigen_start(bitflock_eigen** solver, const bitflock_matrix* matrix, float* vectors,
                                     uint32_t count, const bitflock_eigen_settings* settings, void* buffer,
                                     size_t bytes);
bitflock_status bitflock_eigen_step(bitflock_eigen* solver, uint32_t budget);
float bitflock_eigen_value(const bitflock_eigen* solver, uint32_t index);

/* Maximises <C, V> over diag(V) = 1, V positive semidefinite, and proves a bound (sdp.hpp). */
typedef struct bitflock_sdp bitflock_sdp;

typedef struct bitflock_sdp_settings {
  bool balanced; /* Adds <J, V> = 0. */
  float tolerance;
  uint32_t max_sweeps;
  uint32_t seed;
} bitflock_sdp_settings;

typedef struct bitflock_sdp_result {
  bitflock_precise objective; /* A float on Cortex-M, and a double elsewhere. */
  bitflock_precise upper_bound;
  bool has_bound;
  bool certified;
  uint32_t rank;
  uint32_t sweeps;
  const float* scores;   /* One per row, in the buffer. */
  const uint8_t* groups; /* 0 or 1 per row, in the buffer. */
} bitflock_sdp_result;

bitflock_sdp_settings bitflock_default_sdp_settings(void);
/* `rank` is the most that the factor of V may grow to. */
bitflock_status bitflock_sdp_start(bitflock_sdp** solver, const bitflock_matrix* matrix, uint32_t rank,
                                   const bitflock_sdp_settings* settings, void* buffer, size_t bytes);
bitflock_status bitflock_sdp_step(bitflock_sdp* solver, uint32_t budget);
/* After BITFLOCK_OK or BITFLOCK_NOT_CONVERGED. */
bitflock_sdp_result bitflock_sdp_get_result(const bitflock_sdp* solver);

#ifdef __cplusplus
}
#endif

#endif
