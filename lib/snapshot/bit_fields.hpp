#pragma once

#include <cstdint>

namespace bitflock::detail {

// Builds a word from fields, the first in the lowest bits.
struct Packer {
  template <class Field>
  constexpr Packer add(Field field, std::uint32_t bits) const {
    return {word | static_cast<std::uint32_t>(field) << used, used + bits};
  }

  std::uint32_t word = 0, used = 0;
};

// Takes the fields off a word again.
struct Unpacker {
  std::uint32_t take(std::uint32_t bits) {
    const std::uint32_t field = rest & ((1U << bits) - 1);
    rest >>= bits;
    return field;
  }
  std::uint8_t byte() { return static_cast<std::uint8_t>(take(8)); }
  bool flag() { return take(1) != 0; }

  std::uint32_t rest;
};

}  // namespace bitflock::detail
