#include "fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace bitflock::cli;
  FuzzInput input(data, size);
  InputOptions options;
  options.format = Format::matrix_market;
  options.undirected = (input.take() & 1) != 0;
  return read_checked(input.rest(), "", options);
}
