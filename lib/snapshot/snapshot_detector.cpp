// The calls that take a Detector, which are those of its accumulator.

#include "bitflock/detector.hpp"
#include "snapshot/health_section.hpp"
#include "snapshot/tracking.hpp"

namespace bitflock {
namespace {

Status check_stream(const Detector& detector) {
  if (detector.config().channels == 0) return Status::not_initialised;
  return detector.config().input == Input::graph ? Status::wrong_input : Status::ok;
}

template <class Call>
Status with_totals(Detector& detector, Call call) {
  if (const Status status = check_stream(detector); status != Status::ok) return status;
  return detector.counts() != nullptr ? call(*detector.counts()) : call(*detector.moments());
}

}  // namespace

Status save_snapshot(Detector& detector, const SnapshotWriter& writer, Attachment attachment) {
  return with_totals(detector, [&](auto& totals) { return save_snapshot(totals, writer, attachment); });
}

Status load_snapshot(Detector& detector, const SnapshotReader& reader) {
  return with_totals(detector, [&](auto& totals) { return load_snapshot(totals, reader); });
}

Status merge_snapshot(Detector& detector, const SnapshotReader& reader) {
  return with_totals(detector, [&](auto& totals) { return merge_snapshot(totals, reader); });
}

Status save_to_flash(Detector& detector, const FlashSlots& flash, Attachment attachment) {
  const bool fits =
      flash_slot_bytes(snapshot_bytes(detector.config(), attachment.bytes), flash.write_unit) <= flash.slot_bytes;
  return with_totals(detector, [&](auto& totals) {
    return fits ? save_to_flash(totals, flash, attachment) : Status::buffer_too_small;
  });
}

Status load_from_flash(Detector& detector, const FlashSlots& flash) {
  return with_totals(detector, [&](auto& totals) { return load_from_flash(totals, flash); });
}

Status copy_tracking(Detector& from, Detector& to) {
  return with_totals(from, [&](const Accumulator& source) {
    return with_totals(to, [&](const Accumulator& target) {
      if (source.settings().channels != target.settings().channels) return Status::snapshot_other_size;
      detail::drop_solve(target);
      detail::pass_tracking(source, target);
      detail::pass_strengths_and_health(source, target);
      return Status::ok;
    });
  });
}

}  // namespace bitflock
