#pragma once

#include <cstddef>
#include <vector>

#include "bitflock/arena.hpp"

namespace bitflock::test {

// An aligned heap buffer, filled with a pattern so that code which relies on zeroed memory fails.
class Memory {
 public:
  explicit Memory(std::uint64_t bytes)
      : bytes_(static_cast<std::size_t>(bytes)), storage_(bytes_ + kBufferAlignment, 0xFF) {}

  unsigned char* data() {
    return storage_.data() + (-reinterpret_cast<std::uintptr_t>(storage_.data()) & (kBufferAlignment - 1));
  }
  std::size_t size() const { return bytes_; }
  Arena arena() { return Arena(data()); }

 private:
  std::size_t bytes_;
  std::vector<unsigned char> storage_;
};

}  // namespace bitflock::test
