#pragma once

#include "kernels/count_kernel.hpp"
#include "kernels/portable/lanes.hpp"
#include "kernels/vector.hpp"

// The loops over a packed triangle of integers that the count kernels share.

namespace bitflock::kernels {
namespace {

#if defined(__thumb__) && !defined(__thumb2__)
// As pinned(), but it leaves the high registers to a loop's constants.
BITFLOCK_INLINE std::uint32_t in_order(std::uint32_t value) {
  asm volatile("" : "+l"(value));
  return value;
}
#endif

// a b / 2^32, less at most 3.
template <std::uint32_t width>
BITFLOCK_INLINE Words<width> upper_product(Words<width> a, std::uint32_t b) {
#if defined(__thumb__) && !defined(__thumb2__)
  // Thumb-1 has no long product, and the compiler would call its routine for two numbers of 64 bits.
  const std::uint32_t lower = in_order((a & 0xFFFF) * (b >> 16) >> 16), upper = a >> 16;
  return in_order(in_order(lower + (upper * (b & 0xFFFF) >> 16)) + upper * (b >> 16));
#else
  return convert<std::uint32_t, width>(convert<std::uint64_t, width>(a) * std::uint64_t{b} >> 32);
#endif
}

template <std::uint32_t width>
BITFLOCK_INLINE void recode_at(const RecodeJob& job, std::uint32_t index) {
  const Words<width> ones = load<width>(job.ones + index) << job.shift;
  const Words<width> expected = job.base + ones - upper_product<width>(ones + ones, job.rate);
  store(job.entries + index, (expected - (load<width>(job.entries + index) << job.shift_in)) >> job.shift_out);
}

template <std::uint32_t width>
void recode(const RecodeJob& shared) {
  const RecodeJob job = shared;  // A copy cannot alias the entries.
  std::uint32_t index = 0;
  if constexpr (width > 1) {
    for (; index + width <= job.count; index += width) recode_at<width>(job, index);
  }
  for (; index < job.count; ++index) recode_at<1>(job, index);
}

template <std::uint32_t width>
void scaled_row(const std::int32_t* triangle, std::uint32_t size, const float* scales, std::uint32_t index,
                float* row) {
  const float scale = scales[index];
  const float* const end = row + size;
  const std::int32_t* entry = triangle + detail::triangle_size(index);
  const std::int32_t* const diagonal = entry + index;
  if constexpr (width > 1) {
    for (; diagonal - entry >= std::ptrdiff_t{width}; entry += width, scales += width, row += width) {
      store(row, convert<float, width>(load<width>(entry)) * (load<width>(scales) * scale));
    }
  }
  while (entry != diagonal) *row++ = static_cast<float>(*entry++) * (*scales++ * scale);
  *row++ = 0;
  ++scales;
  // The rest of the row is a column of the triangle.
  for (std::uint32_t step = index; row != end;) {
    entry += step++;
    *row++ = static_cast<float>(*entry) * (*scales++ * scale);
  }
}

// Adds `count` entries times scaled[count] to the sums. Returns `sum` plus their products with `scaled`.
BITFLOCK_INLINE float multiply_row(const std::int32_t* entry, const float* scaled, float* sums, std::uint32_t count,
                                   float sum) {
  const float own = scaled[count];
  for (const std::int32_t* end = entry + count; entry != end;) {
    const auto value = static_cast<float>(*entry++);
    sum += value * *scaled++;
    *sums++ += value * own;
  }
  return sum;
}

// A row at a time. The rows before it have nothing to add to its sum.
inline std::uint32_t multiply_plainly(const ProductJob& job, std::uint32_t row) {
  job.scaled[row] = job.x[row] * job.scales[row];
  job.sums[row] = multiply_row(job.triangle + detail::triangle_size(row), job.scaled, job.sums, row, 0);
  if (++row == job.size) multiply_each(job.y, job.sums, job.scales, row);
  return row;
}

// Rows `first` to `end` of the product, from column `first` on.
inline void multiply_corner(const ProductJob& job, std::uint32_t first, std::uint32_t end) {
  const std::int32_t* entry = job.triangle + detail::triangle_size(first) + first;
  float* const sums = job.sums + first;
  for (std::uint32_t row = 1; row < end - first; entry += row, ++row) {
    entry += first;
    sums[row] = multiply_row(entry, job.scaled + first, sums, row, sums[row]);
  }
}

// Each entry is read once and used twice: for its row's sum and for its column's.
template <std::uint32_t width, std::uint32_t rows>
struct ProductTile {
  const std::int32_t* entries[rows];
  float own[rows];
  Floats<width> row_sums[rows];

  // Row r has `left` + r entries left.
  template <bool masked>
  BITFLOCK_INLINE void step(const float* scaled, float* sums, std::int32_t left) {
    const Floats<width> other = load<width>(scaled);
    Floats<width> column_sums = load<width>(sums);
    BITFLOCK_UNROLL
    for (std::uint32_t row = 0; row < rows; ++row) {
      Ints<width> entry = load<width>(entries[row]);
      entries[row] += width;
      if constexpr (masked) entry = keep_first<width>(entry, left + static_cast<std::int32_t>(row));
      const Floats<width> value = convert<float, width>(entry);
      row_sums[row] += value * other;
      column_sums += value * own[row];
    }
    store(sums, column_sums);
  }
};

template <std::uint32_t width, std::uint32_t rows>
[[gnu::noinline]] void multiply_tile(const ProductJob& job, std::uint32_t first) {
  ProductTile<width, rows> tile;
  const std::int32_t* entry = job.triangle + detail::triangle_size(first);
  BITFLOCK_UNROLL
  for (std::uint32_t row = 0; row < rows; ++row) {
    tile.entries[row] = entry;
    tile.own[row] = job.scaled[first + row];
    tile.row_sums[row] = Floats<width>{};
    entry += first + row;
  }
  const float* scaled = job.scaled;
  float* sums = job.sums;
  for (const float* end = sums + first / width * width; sums != end; scaled += width, sums += width) {
    tile.template step<false>(scaled, sums, 0);
  }
  if constexpr (width > 1) {
    for (auto left = static_cast<std::int32_t>(first % width); left + std::int32_t{rows} > 1;
         left -= std::int32_t{width}, scaled += width, sums += width) {
      tile.template step<true>(scaled, sums, left);
    }
  }
  BITFLOCK_UNROLL
  for (std::uint32_t row = 0; row < rows; ++row) job.sums[first + row] += sum_of<width>(tile.row_sums[row]);
  if constexpr (width == 1) multiply_corner(job, first, first + rows);
}

// out = a * b, reading and writing exactly `size` floats.
template <std::uint32_t width>
void multiply_elements(const float* a, const float* b, float* out, std::uint32_t size) {
  const float* const end = out + size;
  if constexpr (width > 1) {
    for (; end - out >= std::ptrdiff_t{width}; a += width, b += width, out += width) {
      store(out, load<width>(a) * load<width>(b));
    }
  }
  while (out != end) *out++ = *a++ * *b++;
}

template <std::uint32_t width, std::uint32_t rows>
std::uint32_t multiply(const ProductJob& job, std::uint32_t row) {
  std::uint32_t end = row + rows;
  if (row == 0) {
    const std::uint32_t padded = detail::round_up(job.size, width);
    for (std::uint32_t index = 0; index < padded; index += width) store(job.sums + index, Floats<width>{});
    store(job.scaled + padded - width, Floats<width>{});
    multiply_elements<width>(job.x, job.scales, job.scaled, job.size);
    // The rows that do not fill a tile come first, where they are short.
    end = (job.size - 1) % rows + 1;
    multiply_corner(job, 0, end);
  } else {
    multiply_tile<width, rows>(job, row);
  }
  if (end == job.size) multiply_elements<width>(job.sums, job.scales, job.y, job.size);
  return end;
}

}  // namespace
}  // namespace bitflock::kernels
