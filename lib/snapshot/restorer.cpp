#include "snapshot/restorer.hpp"

#include "accumulate/merge_plan.hpp"
#include "snapshot/health_section.hpp"
#include "snapshot/tracking.hpp"

namespace bitflock::detail {

Status Restorer::check(const SnapshotReader& reader) {
  Status status = inspect_snapshot(reader, info_);
  if (status == Status::ok) status = check_joinable(totals_.settings(), info_.settings);
  if (status == Status::ok && info_.kind != kind_) status = Status::snapshot_other_settings;
  if (status == Status::ok) status = read_through(reader, Pass::checksum);
  if (status != Status::ok) return status;
  free_scratch();
  return read_through(reader, Pass::contents);
}

Status Restorer::apply(const SnapshotReader& reader, Mode mode) {
  const bool load = mode == Mode::load;
  if (load) {
    clear();
    drop_solve(totals_);
    forget_readings(totals_);
  }
  if (read_through(reader, load ? Pass::load : Pass::merge) == Status::ok) return Status::ok;
  clear();
  if (load) forget_tracking(totals_);
  return Status::io_failed;
}

// Out of line, so that its chunk is on the stack only while it reads.
[[gnu::noinline]] Status Restorer::read_through(const SnapshotReader& reader, Pass pass) {
  Decoder decoder(reader, info_.bytes, pass != Pass::contents);
  Status contents = Status::ok;
  if (pass != Pass::checksum) {
    Timeline timeline;
    const bool possible = decoder.begin(info_, timeline) && read_totals(decoder, timeline, pass != Pass::contents);
    contents = !possible ? Status::snapshot_corrupt : info_.version == 1 ? Status::ok : read_sections(decoder, pass);
  }
  if (const Status status = decoder.end(); status != Status::ok) return status;
  if (pass == Pass::checksum) checksum_ = decoder.last_word();
  return decoder.last_word() == checksum_ ? contents : Status::snapshot_corrupt;
}

Status Restorer::read_sections(Decoder& decoder, Pass pass) {
  const std::uint32_t channels = info_.settings.channels;
  for (std::uint32_t last_tag = 0; decoder.words_left() != 0;) {
    const std::uint32_t marked_tag = decoder.word(), tag = marked_tag & ~kRequired;
    if (marked_tag == 0) continue;  // Padding.
    if (tag <= last_tag || decoder.words_left() == 0) return Status::snapshot_corrupt;
    last_tag = tag;
    std::uint32_t words = decoder.word();
    bool possible = words <= decoder.words_left();
    if (tag == static_cast<std::uint32_t>(Section::outliers)) {
      possible = possible && words == outlier_words(channels) && read_outliers(decoder, pass != Pass::contents);
    } else if (tag == static_cast<std::uint32_t>(Section::tracking)) {
      possible = possible && words == tracking_words(channels) && read_tracking(decoder, totals_, pass == Pass::load);
    } else if (tag == static_cast<std::uint32_t>(Section::levels)) {
      possible = possible && words == level_words(channels) && read_levels(decoder, pass == Pass::load);
    } else if (tag == static_cast<std::uint32_t>(Section::strengths)) {
      possible = possible && words == strength_words(channels) && read_strengths(decoder, totals_, pass == Pass::load);
    } else if (tag == static_cast<std::uint32_t>(Section::health)) {
      possible = possible && words == health_words(channels) && read_health(decoder, totals_, pass == Pass::load);
    } else if (possible) {
      if (tag != marked_tag) return Status::snapshot_too_new;
      for (; words != 0; --words) decoder.word();
    }
    if (!possible) return Status::snapshot_corrupt;
  }
  return Status::ok;
}

}  // namespace bitflock::detail
