// The reference that every other count kernel is tested against.

#include "kernels/bit_loops.hpp"
#include "kernels/triangle_loops.hpp"

namespace bitflock::kernels {
namespace {

void add_differences_plainly(const DifferenceJob& job) {
  std::uint32_t* out = job.triangle;
  for (std::uint32_t row = job.first_row; row < job.end_row; ++row) {
    for (std::uint32_t column = 0; column < row; ++column) {
      const std::uint32_t* own = job.rows.channel(row);
      const std::uint32_t* other = job.columns.channel(column);
      std::uint32_t distance = 0;
      for (std::uint32_t word = 0; word < job.words; ++word) {
        distance += count_ones(own[32 * word] ^ other[32 * word]);
      }
      *out++ += job.weight * distance;
    }
  }
}

}  // namespace

const CountKernel kPlainCounts = {"plain",
                                  1,
                                  scatter_words,
                                  transpose_plainly,
                                  tally_plainly,
                                  leave_unencoded,
                                  add_differences_plainly,
                                  recode<1>,
                                  scaled_row<1>,
                                  multiply_plainly};

}  // namespace bitflock::kernels
