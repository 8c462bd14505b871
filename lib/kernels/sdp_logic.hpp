#pragma once

// The logic of the SDP's kernels, written once over the arithmetic that each instruction set supplies. Include it after
// kernels/sdp.hpp and inside that set's target region.

namespace bitflock::kernels {

// Turns row `index` towards its gradient and past it. `gradient` arrives as the row of the matrix times the factor, and
// leaves as the step taken. The new angle to the gradient is smaller than the old, so the objective never falls.
template <class Rows>
[[gnu::always_inline]] inline void relax_row(const Rows& rows, detail::Sweep& state, std::uint32_t index,
                                             float* gradient) {
  float* row = state.rows + std::size_t{index} * rows.rank();
  const bool balanced = state.weights != nullptr;
  float own = -state.unit * state.diagonal[index];  // The multiple of the row that the gradient still lacks.
  if (state.unit != 1) rows.combine(gradient, state.unit, gradient, 0, row);
  if (balanced) {
    rows.add(gradient, -state.weights[index], state.multiplier);
    rows.add(gradient, -state.border[index], state.imbalance);
  }
  float along = rows.dot(gradient, row) + own, before = static_cast<float>(state.dual[index]);
  state.dual[index] = precise(along);
  state.mass += __builtin_fabsf(along);
  if (!state.moves) return;

  if (balanced) {
    const float self = 2 * state.weights[index] * state.border[index];
    own += self;
    along += self;
    before += self;
  }
  // Any part of `along` up to a half may be taken off the gradient. Going by the last sweep's spares waiting for it.
  float part = state.overshoot * before;
  if (__builtin_expect(!(part >= 0 && 2 * part <= along), 0)) {
    asm("");  // Keeps this a branch.
    part = along > 0 ? state.overshoot * along : 0;
  }
  rows.add(gradient, own - part, row);
  const float squared = rows.dot(gradient, gradient);
  if (!(squared > 1e-30F)) return rows.combine(gradient, 0, row, 0, row);
  const float length = rows.root(squared);
  rows.combine(gradient, length * (1 / squared), gradient, -1, row);
  rows.add(row, 1, gradient);
  state.progress += length * rows.dot(gradient, gradient);
  if (balanced) {
    rows.add(state.imbalance, state.weights[index], gradient);
    rows.add(state.multiplier, state.border[index], gradient);
  }
}

// factor_tile() on `kGroup` columns at a time. A Column holds the panel's entries in one column.
template <class Column, std::uint32_t kGroup>
bool factor_tile_with(Precise* panel, const Precise* pivots, std::uint32_t tile) {
  constexpr std::size_t kHeight = detail::kFactorPanel;
  for (std::size_t lane = 0; lane < kHeight; lane += kGroup) {
    const std::size_t first = tile * kHeight + lane;
    Column columns[kGroup];
#pragma GCC unroll 8
    for (std::size_t c = 0; c < kGroup; ++c) columns[c].load(panel + (first + c) * kHeight);
    for (std::size_t k = 0; k < first; ++k) {
      Column earlier;
      earlier.load(panel + k * kHeight);
#pragma GCC unroll 8
      for (std::size_t c = 0; c < kGroup; ++c) columns[c].subtract(pivots[k * kHeight + lane + c], earlier);
    }
#pragma GCC unroll 8
    for (std::size_t c = 0; c < kGroup; ++c) {
      const std::size_t at = (first + c) * kHeight;
      if (panel == pivots) columns[c].store(panel + at);
      const Precise pivot = pivots[at + lane + c];
      if (!(pivot > 0)) return false;
      columns[c].scale(1 / (panel == pivots ? Column::root(pivot) : pivot));
      columns[c].store(panel + at);
#pragma GCC unroll 8
      for (std::size_t later = c + 1; later < kGroup; ++later) {
        columns[later].subtract(pivots[at + lane + later], columns[c]);
      }
    }
  }
  return true;
}

}  // namespace bitflock::kernels
