// Edge lists, and the table of true groups, which has the same shape.

#include "fuzz.hpp"
#include "input/truth_table.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace bitflock::cli;
  FuzzInput input(data, size);
  InputOptions options = input.take_text_options();
  options.format = Format::edges;
  read_checked(input.rest(), "", options);
  try {
    Source source(Source::Memory{input.rest()});
    Notes notes;
    require(read_truth(source, {"a", "1", "=b"}, notes).size() == 3);
    return 0;
  } catch (const Error&) {
    return 0;
  }
}
