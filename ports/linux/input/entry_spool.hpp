#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

#include "input/spool.hpp"

namespace bitflock::cli {

// A row of a long table or of a list of events.
struct Entry {
  double key;  // Of the sample or the bin.
  double value;
  std::uint64_t line;
  std::uint32_t channel;
};

// Keeps entries in a temporary file, and gives them back in the order of their keys. They take memory only if they need
// sorting.
class EntrySpool {
 public:
  void add(const Entry& entry);
  void for_each_in_order(const std::function<void(const Entry&)>& take);

 private:
  void write_block();
  void for_each(const std::function<void(const Entry&)>& take);

  Spool spool_;
  std::vector<std::uint64_t> block_;
  std::vector<std::size_t> block_sizes_;
  std::size_t count_ = 0;
  double last_key_ = NAN;
  bool sorted_ = true;
};

}  // namespace bitflock::cli
