#pragma once

// A sample's values as packed bits. A missing value is NaN.

#include <cstddef>
#include <cstdint>

namespace bitflock::cli {

// Sets a bit for each 1, and returns whether every other value is `off`.
bool pack_on_off(const double* values, std::size_t count, double off, std::uint8_t* bits);

enum class Presence : std::uint8_t { none, some, all };

// Sets a bit for each value that is present.
Presence pack_presence(const double* values, std::size_t count, std::uint8_t* bits);

bool is_on_off_or_missing(const double* values, std::size_t count, double off);

}  // namespace bitflock::cli
