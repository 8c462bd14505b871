#pragma once

#include <cstdint>

#include "bitflock/detail/language.hpp"

namespace bitflock {

// A call that fails leaves its object as it was. The values are shared with the C API and never change.
// clang-format off
enum class [[nodiscard]] Status : std::uint8_t {
    // clang-format on
    ok = 0,
    in_progress = 1,        // A sliced job needs more steps.
    bad_config = 2,         // A setting is out of range, or two settings conflict.
    buffer_too_small = 3,   // Fault::bytes_needed gives the size.
    buffer_misaligned = 4,  // The buffer must start on a multiple of kBufferAlignment.
    not_initialised = 5,
    wrong_input = 6,     // The call does not suit the configured kind of input.
    not_finite = 7,      // NaN, infinity or a value too large to square; Fault gives the place.
    not_symmetric = 8,   // Fault gives the place.
    bad_index = 9,       // A sparse matrix's indices are out of range or out of order; Fault gives the place.
    no_data = 10,        // Nothing to solve: no samples, or no graph.
    too_large = 11,      // Past a limit of size.
    not_converged = 12,  // The solver reached its limit; what it has found so far is still readable.
    interrupted = 13,    // New samples changed the counts under a solve, which starts again at the next step.
    io_failed = 14,      // A read or write callback failed.
    not_a_snapshot = 15,
    snapshot_corrupt = 16,
    snapshot_truncated = 17,
    snapshot_too_new = 18,
    snapshot_other_size = 19,      // Another number of channels.
    snapshot_other_settings = 20,  // Another kind of input, half-life or detrending.
    idle = 21,                     // Detector::poll() has nothing to do until more samples come.
};

// Details of a refusal. Rows and columns count from 0; for samples they are the sample within the call and the channel.
struct Fault {
  std::uint32_t row = 0;
  std::uint32_t column = 0;
  std::uint64_t bytes_needed = 0;
};

// A short English sentence in static storage.
const char* describe(Status status);

}  // namespace bitflock
