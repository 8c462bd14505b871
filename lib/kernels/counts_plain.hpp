#pragma once

// The reference that every other count kernel is tested against, and the kernel of firmware that is built for size.

#include "kernels/bit_loops.hpp"
#include "kernels/fixed_product.hpp"
#include "kernels/triangle_loops.hpp"

namespace bitflock::kernels {
namespace {

inline void add_differences_plainly(const DifferenceJob& job) {
  std::uint32_t* out = job.triangle;
  const std::uint32_t* const own = job.rows.channel(job.first_row);
  for (std::uint32_t column = 0; column < job.first_row; ++column) {
    const std::uint32_t* const other = job.columns.channel(column);
    std::uint32_t distance = 0, word = 32 * job.words;
    do {
      word -= 32;
      distance += count_ones_inline(own[word] ^ other[word]);
    } while (word != 0);
    *out++ += job.weight * distance;
  }
}

constexpr CountKernel plain_kernel(const char* name, decltype(CountKernel::multiply) product) {
  return {name,
          1,
          scatter_plainly,
          transpose_plainly,
          tally_plainly,
          leave_unencoded,
          add_differences_plainly,
          recode<1>,
          scaled_row<1>,
          product};
}

inline constexpr CountKernel kSmallestKernel =
    plain_kernel("smallest", BITFLOCK_SOFT_FLOAT ? multiply_fixed : multiply_plainly);

// The kernel that an accumulator runs. Where that is always the same, the compiler can merge it with its caller.
BITFLOCK_INLINE const CountKernel& in_effect(const CountKernel* chosen) {
  return kOneKernel ? kSmallestKernel : *chosen;
}

}  // namespace
}  // namespace bitflock::kernels
