#pragma once

#include <cstdint>

#include "snapshot/snapshot_codec.hpp"

namespace bitflock::detail {

// Takes one snapshot into an accumulator, and into the detector that owns it. Each kind of accumulator derives from it.
class Restorer {
 public:
  enum class Mode : std::uint8_t { load, merge };

  // Reads the snapshot for its checksum, and then for its contents. The state does not change.
  Status check(const SnapshotReader& reader);
  // After check(), reads it a third time. If that reading differs, the status is io_failed and the stream is empty.
  Status apply(const SnapshotReader& reader, Mode mode);

 protected:
  Restorer(SnapshotKind kind, const Accumulator& totals) : totals_(totals), kind_(kind) {}
  ~Restorer() = default;

  std::uint64_t samples() const { return info_.samples; }  // Of the snapshot.

 private:
  enum class Pass : std::uint8_t { checksum, contents, load, merge };

  // Frees the memory that read_totals() works in.
  virtual void free_scratch() {}
  virtual void clear() = 0;
  // These two return false as soon as what they read is impossible. With `append`, they add it to the accumulator.
  virtual bool read_totals(Decoder& decoder, const Timeline& timeline, bool append) = 0;
  virtual bool read_outliers(Decoder& /*decoder*/, bool /*append*/) { return false; }
  // Likewise. With `adopt`, the detector takes them.
  virtual bool read_levels(Decoder& /*decoder*/, bool /*adopt*/) { return false; }

  Status read_through(const SnapshotReader& reader, Pass pass);
  Status read_sections(Decoder& decoder, Pass pass);

  const Accumulator& totals_;
  SnapshotKind kind_;
  std::uint32_t checksum_ = 0;  // As the first pass found it. The others must meet the same one.
  SnapshotInfo info_;
};

}  // namespace bitflock::detail
