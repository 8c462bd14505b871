#include "input/sink.hpp"

#include "bitflock/accumulator.hpp"
#include "support/text.hpp"

namespace bitflock::cli {

void BadRows::add(std::uint64_t line, const BadRow& bad) {
  if (count_++ == 0) {
    first_ = fmt::format("line {}: {}", line, bad.what());
    if (!skip_) throw Error("{}", first_);
    note_ = notes_.size();
    notes_.emplace_back();
  }
  notes_[note_] = fmt::format("skipped {}, the first at {}", counted(count_, "bad row"), first_);
}

Names numbered_names(std::size_t count) {
  Names names(count);
  for (std::size_t i = 0; i < count; ++i) names[i] = std::to_string(i + 1);
  return names;
}

void check_name(std::string_view name, std::uint64_t line) {
  if (is_utf8(name)) return;
  throw Error("line {}: the name {} is not UTF-8; convert the file, as with `iconv -f windows-1252`", line,
              in_quotes(name));
}

void check_channel_count(std::uint64_t count) {
  if (count <= kMaxChannels) return;
  throw Error("{} channels are past the limit of {}; check --layout, or choose some with --columns", with_commas(count),
              with_commas(kMaxChannels));
}

}  // namespace bitflock::cli
