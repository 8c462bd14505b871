#include "input/spool.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <vector>

#include "support/error.hpp"

namespace bitflock::cli {
namespace {

[[noreturn]] void fail() { throw Error("cannot use a temporary file (see TMPDIR): {}", std::strerror(errno)); }

}  // namespace

Spool::Spool() {
  std::string path = std::filesystem::temp_directory_path() / "bitflock-XXXXXX";
  const int descriptor = mkstemp(path.data());
  if (descriptor < 0) fail();
  unlink(path.c_str());
  file_ = fdopen(descriptor, "w+b");
  if (file_ == nullptr) fail();
}

Spool::~Spool() { std::fclose(file_); }

void Spool::append(const void* bytes, std::size_t count) {
  if (count != 0 && fwrite_unlocked(bytes, 1, count, file_) != count) fail();
}

void Spool::read(std::uint64_t offset, void* bytes, std::size_t count) {
  if (fflush_unlocked(file_) != 0) fail();
  if (pread(fileno(file_), bytes, count, static_cast<off_t>(offset)) != static_cast<ssize_t>(count)) fail();
}

void Spool::for_each_column(std::size_t rows, std::uint64_t columns, std::size_t item_bytes,
                            const std::function<void(const char*)>& take) {
  constexpr std::size_t kBlockBytes = 4 << 20;
  const std::uint64_t most =
      std::min<std::uint64_t>(columns, std::max<std::size_t>(64, kBlockBytes / (rows * item_bytes)));
  // An odd number of cache lines between rows keeps a column from falling into a few cache sets.
  const std::size_t stride = ((most * item_bytes / 64 + 1) | 1) * 64;
  std::vector<char> block(rows * stride);
  std::vector<char> column(rows * item_bytes);
  for (std::uint64_t first = 0; first < columns; first += most) {
    const std::size_t count = std::min(most, columns - first);
    for (std::size_t row = 0; row < rows; ++row) {
      read((row * columns + first) * item_bytes, &block[row * stride], count * item_bytes);
    }
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t row = 0; row < rows; ++row) {
        std::memcpy(&column[row * item_bytes], &block[row * stride + i * item_bytes], item_bytes);
      }
      take(column.data());
    }
  }
}

}  // namespace bitflock::cli
