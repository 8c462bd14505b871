#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>

namespace bitflock::cli {

// A nameless temporary file in $TMPDIR, for input that must be read in another order than it comes.
class Spool {
 public:
  Spool();
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  void append(const void* bytes, std::size_t count);
  void read(std::uint64_t offset, void* bytes, std::size_t count);

  // Takes the contents for `rows` rows of `columns` items, and passes each column in turn, as one array.
  void for_each_column(std::size_t rows, std::uint64_t columns, std::size_t item_bytes,
                       const std::function<void(const char*)>& take);

 private:
  std::FILE* file_ = nullptr;
};

}  // namespace bitflock::cli
