// .npy arrays and packed bits.

#include "fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace bitflock::cli;
  FuzzInput input(data, size);
  const unsigned bits = input.take();
  InputOptions options;
  if (bits >= 240) {
    options.channels = input.take();
    return read_checked(input.rest(), "input.bits", options);
  }
  constexpr Layout kLayouts[] = {Layout::automatic, Layout::samples, Layout::channels, Layout::matrix};
  options.format = Format::npy;
  options.layout = kLayouts[bits & 3];
  options.undirected = (bits & 4) != 0;
  if ((bits & 8) != 0) options.ignore = {"1"};
  if ((bits & 16) != 0) options.missing = {"0"};
  return read_checked(input.rest(), "", options);
}
