#include "bitflock/status.hpp"

namespace bitflock {

const char* describe(Status status) {
  switch (status) {
    case Status::ok: return "ok";
    case Status::in_progress: return "in progress";
    case Status::bad_config: return "a setting is out of range, or two settings conflict";
    case Status::buffer_too_small: return "the buffer is too small";
    case Status::buffer_misaligned: return "the buffer is not aligned to 8 bytes";
    case Status::not_initialised: return "not initialised";
    case Status::wrong_input: return "the call does not suit the configured kind of input";
    case Status::not_finite: return "a value is NaN, infinite or too large";
    case Status::not_symmetric: return "the matrix is not symmetric";
    case Status::bad_index: return "a sparse matrix index is out of range or out of order";
    case Status::no_data: return "there is no data";
    case Status::too_large: return "the input is past a limit of size";
    case Status::not_converged: return "not converged";
    case Status::interrupted: return "new samples interrupted the solve";
    case Status::io_failed: return "reading or writing failed";
    case Status::not_a_snapshot: return "not a snapshot";
    case Status::snapshot_corrupt: return "the snapshot is corrupt";
    case Status::snapshot_truncated: return "the snapshot is cut short";
    case Status::snapshot_too_new: return "the snapshot comes from a newer version";
    case Status::snapshot_other_size: return "the snapshot has another number of channels";
    case Status::snapshot_other_settings: return "the snapshot has another kind of input, half-life or detrending";
    case Status::idle: return "no work is due";
  }
  return "unknown status";
}

}  // namespace bitflock
