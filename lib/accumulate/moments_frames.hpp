#pragma once

#include "bitflock/moments.hpp"

namespace bitflock::detail {

// What a flush does differently for a batch of frames. It reaches them only through this table, which push_frames()
// hands it, so a program that pushes no frames links none of them.
struct FrameSteps {
  // These three are for the channels at the cursor. The first two return true if integers have done the work of
  // survey_values() and screen_values(), or of condition_values() and take_values(). If not, they have laid the
  // channels out as floats.
  bool (*screen)(MomentAccumulator& moments, Budget& budget);
  bool (*take)(MomentAccumulator& moments, Budget& budget);
  // After take_values(): puts the deviations that it left among those of the other channels.
  void (*round)(MomentAccumulator& moments, Budget& budget);

  // Sums the products of the tile at the cursor with a range of columns.
  void (*multiply)(MomentAccumulator& moments, std::uint32_t first, std::uint32_t end, Budget& budget);
  // Gives one row of that tile as floats.
  void (*scale_row)(MomentAccumulator& moments, std::uint32_t row, float* products);
};

}  // namespace bitflock::detail
