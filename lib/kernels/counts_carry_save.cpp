// For Cortex-M without Helium, and any other processor with no population count.

#include "kernels/bit_loops.hpp"
#include "kernels/triangle_loops.hpp"

#if defined(__ARM_FEATURE_SIMD32)
#include <arm_acle.h>
#endif

namespace bitflock::kernels {
namespace {

struct CarrySave {
  static constexpr std::uint32_t kWidth = 1;

  BITFLOCK_INLINE static std::uint32_t count(std::uint32_t bits) { return byte_counts(bits); }

  BITFLOCK_INLINE static std::uint32_t total(std::uint32_t counts) {
#if defined(__ARM_FEATURE_SIMD32)
    return __usad8(counts, 0);
#else
    return add_bytes(counts);
#endif
  }

  BITFLOCK_INLINE static std::uint32_t distance(const std::uint32_t (&own)[kChunkWords], const std::uint32_t* other) {
    return total(byte_counts(carry_save<1>(own, other)));
  }
};

}  // namespace

const CountKernel kCarrySaveCounts = {"carry-save",
                                      1,
                                      scatter_words,
                                      transpose_words,
                                      tally<CarrySave>,
                                      encode_carry_save<1>,
                                      add_differences<CarrySave>,
                                      recode<1>,
                                      scaled_row<1>,
                                      multiply<1, 8>};

}  // namespace bitflock::kernels
