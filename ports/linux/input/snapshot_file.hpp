#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "bitflock/snapshot.hpp"
#include "input/sink.hpp"
#include "input/source.hpp"

namespace bitflock::cli {

// How the values in a stream were written, which states must agree on before they are joined.
enum class Levels : char {
  unknown = '?',   // Nothing but 1 so far, or packed bits.
  zero_one = '0',  // Words for on and off count as this.
  plus_minus = '-',
  real = 'r',
};

// What the command keeps in a snapshot's attachment.
struct Labels {
  Levels levels = Levels::unknown;
  Names names;

  std::string encode() const;
};

bool begins_as_snapshot(std::string_view start);

// A snapshot whose header has been checked. The source must be unread, and outlive it.
class SnapshotFile {
 public:
  explicit SnapshotFile(Source& source);
  SnapshotFile(const SnapshotFile&) = delete;
  SnapshotFile& operator=(const SnapshotFile&) = delete;

  const SnapshotReader& reader() const { return reader_; }
  const SnapshotInfo& info() const { return info_; }
  // Firmware's snapshots have numbered channels.
  const Labels& labels() const { return labels_; }

 private:
  void read_labels();

  std::optional<Source> copy_;  // Of a pipe, which cannot be read twice.
  SnapshotReader reader_;
  SnapshotInfo info_;
  Labels labels_;
};

}  // namespace bitflock::cli
