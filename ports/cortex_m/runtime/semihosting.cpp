#include "semihosting.hpp"

#include <charconv>
#include <cstring>

namespace board {
namespace {

enum class Operation : std::uint8_t { open = 1, close = 2, write = 5, read = 6, command_line = 0x15, exit = 0x20 };

constexpr std::uint32_t kReadBinary = 1;
constexpr std::uint32_t kWriteText = 4;

template <class... Words>
std::int32_t call(Operation operation, Words... words) {
  std::uintptr_t block[] = {std::uintptr_t(words)...};
  register std::int32_t r0 asm("r0") = static_cast<std::int32_t>(operation);
  register std::uintptr_t* r1 asm("r1") = block;
  asm volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}

std::int32_t open(const char* path, std::uint32_t mode) { return call(Operation::open, path, mode, std::strlen(path)); }

}  // namespace

void print(const char* text) {
  static std::int32_t console = 0;  // No handle is 0.
  if (console == 0) console = open(":tt", kWriteText);
  call(Operation::write, console, text, std::strlen(text));
}

void print(std::uint32_t number) {
  char digits[11] = {};
  std::to_chars(digits, digits + 10, number);
  print(digits);
}

void exit(int status) {
  constexpr std::uint32_t kApplicationExit = 0x20026;
  for (;;) call(Operation::exit, kApplicationExit, status);
}

char* arguments(char* buffer, std::size_t bytes) {
  if (call(Operation::command_line, buffer, bytes) != 0) return nullptr;
  // The image's path may hold spaces, so its end is found by its extension.
  constexpr char kEndOfName[] = ".elf ";
  char* found = std::strstr(buffer, kEndOfName);
  return found != nullptr ? found + std::strlen(kEndOfName) : buffer + std::strlen(buffer);
}

HostFile::HostFile(const char* path) : handle_(open(path, kReadBinary)) {}

HostFile::~HostFile() {
  if (is_open()) call(Operation::close, handle_);
}

std::size_t HostFile::read(void* buffer, std::size_t bytes) const {
  const auto unread = static_cast<std::size_t>(call(Operation::read, handle_, buffer, bytes));
  return unread < bytes ? bytes - unread : 0;
}

}  // namespace board
