#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"

namespace bitflock::cli {

using Names = std::vector<std::string>;

// What a reader decided or left out, for the summary.
using Notes = std::vector<std::string>;

// A fault confined to one row. Whoever knows the row's place adds it to the message.
class BadRow : public Error {
 public:
  using Error::Error;
};

// Refuses a bad row by its line, or with `skip` counts it in a note.
class BadRows {
 public:
  BadRows(bool skip, Notes& notes) : skip_(skip), notes_(notes) {}

  void add(std::uint64_t line, const BadRow& bad);

 private:
  bool skip_;
  Notes& notes_;
  std::size_t note_ = 0;
  std::uint64_t count_ = 0;
  std::string first_;
};

// Thrown through a reader by whoever has seen enough.
class StopReading : public std::exception {};

// Where readers send a stream.
class SampleSink {
 public:
  // Comes once, before any sample.
  virtual void start(Names names) = 0;
  virtual void push_bits(const std::uint8_t* samples, std::size_t count) = 0;
  // One sample, with NaN for a missing value. No magnitude exceeds kMaxValue.
  virtual void push_values(const double* values) = 0;

 protected:
  ~SampleSink() = default;
};

// "1" to "count".
Names numbered_names(std::size_t count);

// Refuses a name that is not UTF-8.
void check_name(std::string_view name, std::uint64_t line);

// Refuses more channels than a stream may have.
void check_channel_count(std::uint64_t count);

}  // namespace bitflock::cli
