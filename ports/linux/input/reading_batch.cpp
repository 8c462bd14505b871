#include "input/reading_batch.hpp"

#include <fast_float/fast_float.h>

#include "bitflock/moments.hpp"
#include "support/scan.hpp"

namespace bitflock::cli {

std::uint64_t ReadingBatch::read(std::uint64_t wanted, char decimal_mark, double* values) const {
  const char* const lengths = reinterpret_cast<const char*>(lengths_);
  for (std::uint64_t left = wanted; left != 0;) {
    const std::uint64_t alike = left & find_in_64_bytes(lengths, lengths[lowest_mark(left)]);
    parse(alike, decimal_mark, values);
    left &= ~alike;
  }
  // Apart from the parsing, so that nothing there waits for a division.
  std::uint64_t others = 0;
  for (; wanted != 0; wanted &= wanted - 1) {
    const std::uint32_t index = lowest_mark(wanted);
    // Positive doubles are in the order of their bits, and all others come after them.
    const auto size = bit_cast<std::uint64_t>(values[index]);
    values[index] = bit_cast<double>(size | signs_[index]);
    if (size - 1 >= bit_cast<std::uint64_t>(double{kMaxValue}) || size == bit_cast<std::uint64_t>(1.0))
      others |= std::uint64_t{1} << index;
  }
  return others;
}

// Gives 0 for a cell that is not a number.
[[gnu::flatten]] void ReadingBatch::parse(std::uint64_t wanted, char decimal_mark, double* values) const {
  const fast_float::parse_options spelling(fast_float::chars_format::general, decimal_mark);
  for (; wanted != 0; wanted &= wanted - 1) {
    const std::uint32_t index = lowest_mark(wanted);
    const char* const end = ends_[index];
    double value = 0;
    values[index] = fast_float::from_chars_advanced(begins_[index], end, value, spelling).ptr == end ? value : 0;
  }
}

}  // namespace bitflock::cli
