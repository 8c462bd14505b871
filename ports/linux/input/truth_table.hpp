#pragma once

#include <cstdint>
#include <vector>

#include "input/sink.hpp"
#include "input/source.hpp"

namespace bitflock::cli {

// Each channel's true group, or kUnassigned.
using Truth = std::vector<std::uint8_t>;

// Reads a table of names and groups. Rows of other names, such as the header, are passed over.
Truth read_truth(Source& source, const Names& names, Notes& notes);

}  // namespace bitflock::cli
