#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "input/sink.hpp"

namespace bitflock::cli {

// Numbers names in the order in which they first come. Names that no reader could tell apart are one.
class NameIndex {
 public:
  // `line` is for the message if the name is not UTF-8.
  std::uint32_t add(std::string_view name, std::uint64_t line);

  // Notes names that may be one name written in two ways, as "Pump" and "pump." or "4" and "4.0" are, and a few words
  // among numbers, such as "NaN".
  void note_doubts(Notes& notes) const;

  std::size_t size() const { return names_.size(); }
  const Names& names() const { return names_; }
  Names take() { return std::move(names_); }

 private:
  struct Hash {
    std::size_t operator()(std::string_view name) const { return std::hash<std::string_view>()(name); }
  };

  std::uint32_t add_text(std::string_view name, std::uint64_t line);
  void note_lookalikes(Notes& notes) const;
  void note_strays(Notes& notes) const;

  Names names_;
  // Most large graphs have numbered nodes, which need no hashing. An entry is an index plus 1, or 0.
  std::vector<std::uint32_t> by_number_;
  tsl::robin_map<std::string, std::uint32_t, Hash, std::equal_to<>> by_text_;
};

}  // namespace bitflock::cli
