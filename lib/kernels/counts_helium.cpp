#if defined(__ARM_FEATURE_MVE)
#include <arm_mve.h>

#include "kernels/bit_loops.hpp"
#include "kernels/triangle_loops.hpp"

namespace bitflock::kernels {
namespace {

struct Helium {
  static constexpr std::uint32_t kWidth = 4;
  using Vector = Words<kWidth>;

  BITFLOCK_INLINE static Vector count(Vector bits) { return byte_counts(bits); }
  BITFLOCK_INLINE static Vector total(Vector counts) { return add_bytes(counts); }

  BITFLOCK_INLINE static Vector distance(const Vector (&own)[kChunkWords], const std::uint32_t* other) {
    return total(byte_counts(carry_save<kWidth>(own, other)));
  }
};

}  // namespace

const CountKernel kHeliumCounts = {"Helium",
                                   1,
                                   scatter_words,
                                   transpose_words,
                                   tally<Helium>,
                                   encode_carry_save<4>,
                                   add_differences<Helium>,
                                   recode<1>,
                                   scaled_row<4>,
                                   multiply<4, 4>};

}  // namespace bitflock::kernels
#endif
