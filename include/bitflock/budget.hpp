#pragma once

#include <cstdint>

#include "bitflock/detail/language.hpp"

namespace bitflock {

// The work that one step of a sliced job may do, in units of about one Cortex-M4F instruction. A job works in pieces
// of a row or so, and returns after the piece that empties the budget. The budget never changes the result.
class Budget {
 public:
  static constexpr std::uint32_t kUnlimited = 0xFFFFFFFF;

  constexpr explicit Budget(std::uint32_t units = kUnlimited) : left_(units) {}

  constexpr void spend(std::uint32_t units) {
    if (!unlimited()) left_ -= units < left_ ? units : left_;
  }
  // Spends, and tells whether that left nothing.
  constexpr bool exhaust(std::uint32_t units) {
    spend(units);
    return empty();
  }
  constexpr bool empty() const { return left_ == 0; }
  constexpr bool unlimited() const { return left_ == kUnlimited; }
  constexpr std::uint32_t left() const { return left_; }

 private:
  std::uint32_t left_;
};

// Where a sliced job goes on from; 0 is its beginning.
using ResumePoint = std::uint8_t;

}  // namespace bitflock
