#include "input/snapshot_file.hpp"

#include "support/text.hpp"

namespace bitflock::cli {
namespace {

// Then comes the letter of the levels, and each name with a zero byte after it.
constexpr std::string_view kLabelsTag = "bitflock names\n";

SnapshotReader reader_of(Source& source, std::uint64_t bytes) {
  const auto read = [](void* context, std::uint64_t offset, void* data, std::size_t count) {
    return static_cast<const Source*>(context)->read_at(offset, data, count);
  };
  return {read, &source, bytes};
}

}  // namespace

std::string Labels::encode() const {
  std::string bytes = std::string(kLabelsTag) + static_cast<char>(levels);
  for (const std::string& name : names) bytes += name + '\0';
  return bytes;
}

bool begins_as_snapshot(std::string_view start) {
  std::string padded(start);
  padded.resize(2 * kSnapshotUnit);
  Source source(Source::Memory{padded});
  SnapshotInfo info;
  return inspect_snapshot(reader_of(source, padded.size()), info) != Status::not_a_snapshot;
}

SnapshotFile::SnapshotFile(Source& source) {
  if (!source.size()) {
    Source header(Source::Memory{source.peek(2 * kSnapshotUnit)});
    const bool sized = inspect_snapshot(reader_of(header, UINT64_MAX), info_) == Status::ok;
    copy_.emplace(Source::Memory{source.peek(sized ? info_.bytes + kSnapshotUnit : 2 * kSnapshotUnit)});
  }
  Source& bytes = copy_ ? *copy_ : source;
  reader_ = reader_of(bytes, *bytes.size());
  check(inspect_snapshot(reader_, info_));
  // A dump of a flash slot runs on past its snapshot, but a second snapshot there would be lost.
  std::string rest(kSnapshotUnit, '\0');
  if (bytes.read_at(info_.bytes, rest.data(), rest.size()) && begins_as_snapshot(rest)) {
    throw Error("a second snapshot follows the first; join snapshots with `bitflock merge`");
  }
  read_labels();
}

void SnapshotFile::read_labels() {
  labels_.levels = info_.kind == SnapshotKind::counts ? Levels::unknown : Levels::real;
  labels_.names = numbered_names(info_.settings.channels);
  std::string bytes(info_.attachment_bytes, '\0');
  if (!reader_.read(reader_.context, info_.attachment_offset, bytes.data(), bytes.size())) check(Status::io_failed);
  if (!starts_with(bytes, kLabelsTag)) return;

  std::string_view rest = std::string_view(bytes).substr(kLabelsTag.size());
  if (!is_one_of(rest.substr(0, 1), "? 0 - r")) check(Status::snapshot_corrupt);
  labels_.levels = static_cast<Levels>(rest[0]);
  rest.remove_prefix(1);
  for (std::string& name : labels_.names) {
    const std::size_t end = rest.find('\0');
    if (end == std::string_view::npos) check(Status::snapshot_corrupt);
    name = rest.substr(0, end);
    rest.remove_prefix(end + 1);
  }
}

}  // namespace bitflock::cli
