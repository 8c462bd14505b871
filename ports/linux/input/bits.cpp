#include "bitflock/accumulator.hpp"
#include "input/readers.hpp"
#include "support/text.hpp"

namespace bitflock::cli {

void read_bits(Source& source, const InputOptions& options, SampleSink& sink) {
  if (options.channels == 0) throw UsageError("packed bits need --channels");
  check_channel_count(options.channels);
  const std::size_t bytes = sample_bytes(options.channels);
  const auto check_whole = [&](std::uint64_t size) {
    if (size % bytes == 0) return;
    throw Error("{} are not a whole number of {}-byte samples; check --channels", counted(size, "byte"), bytes);
  };
  check_whole(source.size().value_or(0));
  sink.start(numbered_names(options.channels));
  do {
    const std::string_view buffered = source.buffered();
    const std::size_t count = buffered.size() / bytes;
    source.consume(count * bytes);
    sink.push_bits(reinterpret_cast<const std::uint8_t*>(buffered.data()), count);
  } while (source.fill());
  check_whole(source.position() + source.buffered().size());
}

}  // namespace bitflock::cli
