#pragma once

#include <cstddef>
#include <cstdint>

#include "bitflock/accumulator.hpp"
#include "bitflock/config.hpp"
#include "bitflock/detail/stream_layout.hpp"
#include "bitflock/flash.hpp"
#include "bitflock/status.hpp"

// Saves, loads and merges the state of a Detector or of an accumulator, in the format of docs/snapshots.md. A call that
// succeeds has flushed the accumulator. It runs in one piece, and needs no memory but the stack. A callback must not
// use the object that is being saved or loaded.
//
// A detector's accumulator stands for the detector: `*detector.counts()` has the same snapshot as `detector`, tracking
// included, and links the code for one kind of accumulator where `detector` links both.

namespace bitflock {

class CountAccumulator;
class Detector;
class MomentAccumulator;

inline constexpr std::uint32_t kSnapshotVersion = 2;
// A snapshot's size is a multiple of this, and so are the offset and the size of every write.
inline constexpr std::uint32_t kSnapshotUnit = 32;
// The most that one callback is asked to move.
inline constexpr std::uint32_t kSnapshotChunk = target::kSmallMemory ? 64 : 16384;

// Receives a snapshot from start to end. `write` returns false if it fails.
struct SnapshotWriter {
  bool (*write)(void* context, std::uint64_t offset, const void* data, std::size_t bytes) = nullptr;
  void* context = nullptr;
};

// Gives any part of a snapshot, more than once. `read` returns false if it fails, and is never asked for anything past
// `bytes`, which may be more than the snapshot takes.
struct SnapshotReader {
  bool (*read)(void* context, std::uint64_t offset, void* data, std::size_t bytes) = nullptr;
  void* context = nullptr;
  std::uint64_t bytes = 0;
};

// Bytes of the caller's that travel with a snapshot, under its checksum.
struct Attachment {
  const void* data = nullptr;
  std::uint32_t bytes = 0;
};

enum class SnapshotKind : std::uint8_t { counts = 1, moments = 2 };

struct SnapshotInfo {
  SnapshotKind kind = SnapshotKind::counts;
  StreamSettings settings;  // `batch`, `frames` and `health` are left unset: they are no part of the totals.
  std::uint64_t samples = 0;
  std::uint64_t bytes = 0;  // Of the whole snapshot.
  std::uint64_t attachment_offset = 0;
  std::uint32_t attachment_bytes = 0;
  std::uint32_t version = 0;
};

namespace detail {

constexpr std::uint32_t header_bytes(std::uint32_t version) { return version == 1 ? 44 : 56; }
// Of the contents of the sections.
constexpr std::uint32_t outlier_words(std::uint32_t channels) { return 3 * channels; }
constexpr std::uint32_t tracking_words(std::uint32_t channels) { return 16 + channels; }
constexpr std::uint32_t strength_words(std::uint32_t channels) { return (channels + 1) / 2; }
constexpr std::uint32_t health_words(std::uint32_t channels) { return 5 + 14 * channels; }
constexpr std::uint32_t level_words(std::uint32_t channels) { return 1 + 3 * channels; }

// The header, the attachment, the totals and the checksum, without sections or padding.
constexpr std::uint64_t essential_bytes(std::uint32_t version, SnapshotKind kind, const StreamSettings& settings,
                                        std::uint32_t attachment_bytes) {
  constexpr std::uint32_t kTimelineBytes = 60, kChecksumBytes = 4;
  const bool counts = kind == SnapshotKind::counts;
  const std::uint32_t channel_bytes = counts ? 32 : settings.detrend == 0 ? 116 : 128;
  return header_bytes(version) + (std::uint64_t{attachment_bytes} + 3) / 4 * 4 + kTimelineBytes +
         channel_bytes * settings.channels + std::uint64_t{triangle_size(settings.channels)} * (counts ? 4 : 8) +
         kChecksumBytes;
}

constexpr std::uint64_t saved_bytes(std::uint32_t version, SnapshotKind kind, const StreamSettings& settings,
                                    std::uint32_t attachment_bytes) {
  constexpr std::uint32_t kHeadingWords = 2;  // A section's tag and length.
  const std::uint32_t conditioning = kind == SnapshotKind::moments ? kHeadingWords + outlier_words(settings.channels)
                                     : settings.frames             ? kHeadingWords + level_words(settings.channels)
                                                                   : 0;
  const std::uint32_t tracking =
      2 * kHeadingWords + tracking_words(settings.channels) + strength_words(settings.channels);
  const std::uint32_t health = settings.health ? kHeadingWords + health_words(settings.channels) : 0;
  const std::uint32_t sections = version == 1 ? 0 : conditioning + tracking + health;
  const std::uint64_t bytes = essential_bytes(version, kind, settings, attachment_bytes) + 4 * sections;
  return (bytes + kSnapshotUnit - 1) / kSnapshotUnit * kSnapshotUnit;
}

}  // namespace detail

// The exact size of what save_snapshot() writes, for a Detector and for an accumulator alike.
constexpr std::uint64_t snapshot_bytes(SnapshotKind kind, const StreamSettings& settings,
                                       std::uint32_t attachment_bytes = 0) {
  return detail::saved_bytes(kSnapshotVersion, kind, settings, attachment_bytes);
}
// 0 for a graph, which has no snapshot.
constexpr std::uint64_t snapshot_bytes(const Config& config, std::uint32_t attachment_bytes = 0) {
  if (config.input == Input::graph) return 0;
  return snapshot_bytes(config.input == Input::binary ? SnapshotKind::counts : SnapshotKind::moments,
                        {config.channels, config.half_life, config.detrend, 0, false, config.frames, config.health},
                        attachment_bytes);
}

// Fails with io_failed or not_initialised. Every call on a Detector also fails with wrong_input for a graph.
Status save_snapshot(Detector& detector, const SnapshotWriter& writer, Attachment attachment = {});
Status save_snapshot(CountAccumulator& counts, const SnapshotWriter& writer, Attachment attachment = {});
Status save_snapshot(MomentAccumulator& moments, const SnapshotWriter& writer, Attachment attachment = {});

// Reads and checks the header alone, and that the reader is long enough. Fails with io_failed, not_a_snapshot,
// snapshot_truncated, snapshot_too_new or snapshot_corrupt.
Status inspect_snapshot(const SnapshotReader& reader, SnapshotInfo& info);

// Replaces the state; the stream then goes on as if it had never stopped. Everything is checked first, and any
// refusal leaves the state untouched: those of inspect_snapshot(), snapshot_other_size and snapshot_other_settings.
// Only a reader that fails or gives other bytes after the checks costs the state: io_failed, and an empty stream.
//
// A detector drops any solve under way, and takes the saved tracking as copy_tracking() would. It keeps its own if the
// snapshot has none, as those of version 1 and of an accumulator on its own do not.
Status load_snapshot(Detector& detector, const SnapshotReader& reader);
Status load_snapshot(CountAccumulator& counts, const SnapshotReader& reader);
Status load_snapshot(MomentAccumulator& moments, const SnapshotReader& reader);

// Appends the snapshot's stream to the accumulator's, and fails as load_snapshot() does. With a half-life, the two
// streams are taken to end at the same moment. To merge counts into moments, see MomentAccumulator::absorb().
// A detector keeps its own tracking.
Status merge_snapshot(Detector& detector, const SnapshotReader& reader);
Status merge_snapshot(CountAccumulator& counts, const SnapshotReader& reader);
Status merge_snapshot(MomentAccumulator& moments, const SnapshotReader& reader);

// Gives `to` the tracking of `from`, whatever their inputs, and drops any solve under way in `to`. Tracking is the
// latest result, the group that each channel has belonged to, and its faults and switch. If the two differ in groups,
// auto_groups, ignore_polarity, refine, method, model, size or confidence, only the group numbers are copied: result()
// is then that of a new detector, and the next solve reports no moves. Fails with not_initialised, wrong_input for a
// graph, or snapshot_other_size.
Status copy_tracking(Detector& from, Detector& to);

// Checks the checksum alone, of a snapshot of any kind and version that takes all of the reader's bytes. Fails with
// io_failed or snapshot_corrupt.
Status verify_snapshot(const SnapshotReader& reader);

// The calls of flash.hpp. A slot needs flash_slot_bytes(snapshot_bytes(...), write_unit).
Status save_to_flash(Detector& detector, const FlashSlots& flash, Attachment attachment = {});
// Slots that were laid out for version 1 may be too small for version 2. These two then write version 1, which has no
// tracking, where the call above fails with buffer_too_small.
Status save_to_flash(CountAccumulator& counts, const FlashSlots& flash, Attachment attachment = {});
Status save_to_flash(MomentAccumulator& moments, const FlashSlots& flash, Attachment attachment = {});
Status load_from_flash(Detector& detector, const FlashSlots& flash);
Status load_from_flash(CountAccumulator& counts, const FlashSlots& flash);
Status load_from_flash(MomentAccumulator& moments, const FlashSlots& flash);

}  // namespace bitflock
