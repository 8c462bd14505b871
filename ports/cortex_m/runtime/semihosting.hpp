#pragma once

#include <cstddef>
#include <cstdint>

// Console, files and exit through the debugger or emulator. Without one attached, each of these calls faults.
namespace board {

void print(const char* text);
void print(std::uint32_t number);

template <class First, class Second, class... Rest>
void print(First first, Second second, Rest... rest) {
  print(first);
  print(second, rest...);
}

[[noreturn]] void exit(int status);

// What follows the image's name on the command line (QEMU's -append), kept in `buffer`; null if it does not fit.
char* arguments(char* buffer, std::size_t bytes);

// A file on the host, read from start to end.
class HostFile {
 public:
  explicit HostFile(const char* path);
  ~HostFile();
  HostFile(const HostFile&) = delete;
  HostFile& operator=(const HostFile&) = delete;

  bool is_open() const { return handle_ >= 0; }
  // Returns the number of bytes read, which is 0 at the end.
  std::size_t read(void* buffer, std::size_t bytes) const;

 private:
  std::int32_t handle_;
};

}  // namespace board
