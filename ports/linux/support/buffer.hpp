#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>

#include "bitflock/arena.hpp"

namespace bitflock::cli {

// Uninitialised memory for the library. Pages that it never touches cost nothing.
class Buffer {
 public:
  Buffer() = default;
  // Throws Error, with the size, if the machine or the process may not have so much.
  explicit Buffer(std::uint64_t bytes);

  void* data() const { return bytes_.get(); }

  // Takes the size that a stage's `carve` function counts, and returns what it then carves.
  template <class Carve>
  auto carve(Carve carve) {
    Arena counter;
    carve(counter);
    *this = Buffer(counter.used());
    Arena arena(data());
    return carve(arena);
  }

 private:
  std::unique_ptr<void, void (*)(void*)> bytes_{nullptr, std::free};
};

// The lesser of the machine's memory and this process's limit.
std::uint64_t usable_memory();

}  // namespace bitflock::cli
