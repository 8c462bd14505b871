#pragma once

#include <fmt/core.h>

#include <stdexcept>

#include "bitflock/status.hpp"

namespace bitflock::cli {

// Bad input or a failed solve: exit status 1. Messages may quote users' text, which is made safe when printed.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// Wrong usage: exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

// Whoever read our output has gone, as `head` does. The command ends quietly.
class ClosedPipe : public std::exception {};

inline void check(Status status) {
  if (status != Status::ok) throw Error("{}", describe(status));
}

}  // namespace bitflock::cli
