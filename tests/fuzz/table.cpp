// Tables in every layout, with their cells, dates and headers.

#include "fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace bitflock::cli;
  FuzzInput input(data, size);
  InputOptions options = input.take_text_options();
  const unsigned bits = input.take();
  options.format = Format::table;
  options.layout = static_cast<Layout>((bits & 7) % 7);
  options.bin = 0.5;
  if ((bits & 8) != 0) options.columns = {"a", "2-3"};
  if ((bits & 16) != 0) options.ignore = {"1"};
  if ((bits & 32) != 0) options.on = {"2", "open"};
  if ((bits & 64) != 0) options.time_column = "1";
  options.live = (bits & 128) != 0;
  return read_checked(input.rest(), "", options);
}
