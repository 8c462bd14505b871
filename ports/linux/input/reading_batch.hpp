#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace bitflock::cli {

// Hands cells to the number parser in the order in which it is fastest. It branches on a number's sign and length, and
// in a row of readings both are random, so signs are set aside and cells of one length go together.
class ReadingBatch {
 public:
  static constexpr std::size_t kSize = 64;

  void set(std::size_t index, std::string_view cell) {
    const std::size_t negative = !cell.empty() && cell[0] == '-' ? 1 : 0;
    begins_[index] = cell.data() + negative;
    ends_[index] = cell.data() + cell.size();
    signs_[index] = std::uint64_t{negative} << 63;
    lengths_[index] = static_cast<Length>(cell.size() - negative);
  }

  // Parses the cells that have a bit in `wanted`. Returns the bits of those that are no plain reading: other text, 0,
  // 1, -1, and numbers past kMaxValue.
  std::uint64_t read(std::uint64_t wanted, char decimal_mark, double* values) const;

 private:
  // Modulo 256. A store to a plain char would make the compiler reload everything else.
  enum class Length : std::uint8_t {};

  void parse(std::uint64_t wanted, char decimal_mark, double* values) const;

  const char* begins_[kSize] = {};
  const char* ends_[kSize] = {};
  std::uint64_t signs_[kSize] = {};  // As a double has them.
  Length lengths_[kSize] = {};
};

}  // namespace bitflock::cli
