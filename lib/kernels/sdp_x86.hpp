#pragma once

// Part of float_x86.hpp: the arithmetic for sdp_logic.hpp.

#include "kernels/lanes_x86.hpp"
#include "kernels/sdp_logic.hpp"

namespace bitflock::kernels {
namespace {

// Rows of the SDP's factor that fill a whole number of registers.
template <class Lanes, std::uint32_t kRank>
struct FixedRows {
  using Floats = typename Lanes::Floats;
  static constexpr std::size_t kCount = Lanes::kCount, kRegisters = kRank / kCount;
  static constexpr std::uint32_t kHeight = kSweepPanel / kRegisters;

  static constexpr std::uint32_t rank() { return kRank; }
  static float root(float x) { return __builtin_sqrtf(x); }

  static float dot(const float* x, const float* y) {
    Floats sum = Lanes::load(x) * Lanes::load(y);
#pragma GCC unroll 8
    for (std::size_t at = kCount; at < kRank; at += kCount) {
      sum = Lanes::multiply_add(Lanes::load(x + at), Lanes::load(y + at), sum);
    }
    return total(Lanes::fold(sum));
  }

  static void combine(float* out, float a, const float* x, float b, const float* y) {
#pragma GCC unroll 8
    for (std::size_t at = 0; at < kRank; at += kCount) {
      Lanes::store(out + at, Lanes::multiply_add(Lanes::all(a), Lanes::load(x + at), b * Lanes::load(y + at)));
    }
  }

  static void add(float* y, float factor, const float* x) { combine(y, factor, x, 1, y); }

  // A weighted sum of rows, in registers.
  struct Sum {
    Floats parts[kRegisters] = {};

    void add(float weight, const float* row) {
#pragma GCC unroll 8
      for (std::size_t r = 0; r < kRegisters; ++r) {
        parts[r] = Lanes::multiply_add(Lanes::all(weight), Lanes::load(row + r * kCount), parts[r]);
      }
    }
    void store(float* row) const {
#pragma GCC unroll 8
      for (std::size_t r = 0; r < kRegisters; ++r) Lanes::store(row + r * kCount, parts[r]);
    }
  };

  // Alternate entries have sums of their own, to hide the latency.
  template <class Column>
  static void sweep_row(detail::Sweep& state, std::uint32_t index, const Row& row, Column column) {
    Sum even, odd;
    std::size_t entry = row.count % 2;
    if (entry != 0) even.add(row.values[0], state.rows + column(0) * kRank);
    for (; entry < row.count; entry += 2) {
      odd.add(row.values[entry], state.rows + column(entry) * kRank);
      even.add(row.values[entry + 1], state.rows + column(entry + 1) * kRank);
    }
#pragma GCC unroll 8
    for (std::size_t r = 0; r < kRegisters; ++r) even.parts[r] += odd.parts[r];
    alignas(64) float gradient[kRank];
    even.store(gradient);
    relax_row(FixedRows{}, state, index, gradient);
  }

  // kHeight dense rows of the matrix that lie in place, which share their pass over the factor.
  struct Panel {
    const float* values[kHeight];

    bool fetch(const Operator& matrix, float* scratch, std::uint32_t first, std::uint32_t last) {
      if (first % kHeight != 0 || first + kHeight > last) return false;
      for (std::uint32_t i = 0; i < kHeight; ++i) {
        const Row row = matrix.row(first + i, scratch);
        if (row.columns != nullptr || row.values == scratch) return false;
        values[i] = row.values;
      }
      return true;
    }

    [[gnu::always_inline]] void gather(Sum (&sums)[kHeight], const float* rows, std::size_t from,
                                       std::size_t to) const {
      for (std::size_t column = from; column < to; ++column) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kHeight; ++i) sums[i].add(values[i][column], rows + column * kRank);
      }
    }
  };

  // Sweeps panels from `first` for as long as they can be fetched, and returns where that ends. A row's update is one
  // long chain of latencies, so the next panel's sums are gathered meanwhile, but for the columns still moving. The
  // first panel takes its columns in the same order, so that the result does not depend on `first`.
  static std::uint32_t sweep_panels(detail::Sweep& state, const Operator& matrix, std::uint32_t first,
                                    std::uint32_t last) {
    Panel panel, next;
    if (!next.fetch(matrix, state.row_scratch, first, last)) return first;
    const std::size_t size = matrix.size(), share = (size - 1) / kHeight;
    const float* rows = state.rows;
    std::size_t moving = first != 0 ? first - kHeight : 0;
    Sum sums[kHeight];
    next.gather(sums, rows, 0, moving);
    next.gather(sums, rows, moving + kHeight, size);
    for (bool more = true; more; first += kHeight) {
      next.gather(sums, rows, moving, moving + kHeight);
      alignas(64) float gradients[kHeight][kRank];
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kHeight; ++i) sums[i].store(gradients[i]);
      panel = next;
      moving = first;
      more = next.fetch(matrix, state.row_scratch, first + kHeight, last);
#pragma GCC unroll 8
      for (Sum& sum : sums) sum = {};
#pragma GCC unroll 8
      for (std::uint32_t i = 0; i < kHeight; ++i) {
        relax_row(FixedRows{}, state, first + i, gradients[i]);
        if (state.moves) {
#pragma GCC unroll 8
          for (std::uint32_t later = i + 1; later < kHeight; ++later) {
            add(gradients[later], panel.values[later][first + i], gradients[i]);
          }
        }
        if (!more) continue;
        const std::size_t from = i * share, to = std::min(from + share, size - kHeight);
        next.gather(sums, rows, from, std::min(to, moving));
        next.gather(sums, rows, std::max(from, moving) + kHeight, to + kHeight);
      }
    }
    return first;
  }

  static std::uint32_t sweep(detail::Sweep& state, const Operator& matrix, std::uint32_t first, std::uint32_t last) {
    std::uint32_t entries = 0;
    while (first < last) {
      const Row row = matrix.row(first, state.row_scratch);
      std::uint32_t end = first;
      if (row.columns != nullptr) {
        sweep_row(state, end++, row, [&](std::size_t entry) { return std::size_t{row.columns[entry]}; });
      } else {
        if (row.values != state.row_scratch) end = sweep_panels(state, matrix, first, last);
        if (end == first) sweep_row(state, end++, row, [](std::size_t entry) { return entry; });
      }
      entries += (end - first) * row.count;
      first = end;
    }
    return entries;
  }
};

template <class Lanes>
std::uint32_t sweep_any_rank(detail::Sweep& state, const Operator& matrix, std::uint32_t first, std::uint32_t last) {
  switch (state.rank) {
    case 8: return FixedRows<Lanes8, 8>::sweep(state, matrix, first, last);
    case 16: return FixedRows<Lanes, 16>::sweep(state, matrix, first, last);
    case 32: return FixedRows<Lanes, 32>::sweep(state, matrix, first, last);
    case 64: return FixedRows<Lanes, 64>::sweep(state, matrix, first, last);
    default: return plain::sweep(state, matrix, first, last);
  }
}

template <class Lanes>
struct FactorColumn {
  static constexpr std::size_t kCount = Lanes::kCount / 2, kRegisters = detail::kFactorPanel / kCount;
  typename Lanes::Doubles parts[kRegisters];

  void load(const double* from) {
#pragma GCC unroll 4
    for (std::size_t r = 0; r < kRegisters; ++r) parts[r] = Lanes::load(from + r * kCount);
  }
  void store(double* to) const {
#pragma GCC unroll 4
    for (std::size_t r = 0; r < kRegisters; ++r) Lanes::store(to + r * kCount, parts[r]);
  }
  void subtract(double factor, const FactorColumn& other) {
#pragma GCC unroll 4
    for (std::size_t r = 0; r < kRegisters; ++r) {
      parts[r] = Lanes::multiply_subtract(Lanes::all(factor), other.parts[r], parts[r]);
    }
  }
  void scale(double factor) {
#pragma GCC unroll 4
    for (std::size_t r = 0; r < kRegisters; ++r) parts[r] *= factor;
  }
  static double root(double x) { return __builtin_sqrt(x); }
};

}  // namespace
}  // namespace bitflock::kernels
