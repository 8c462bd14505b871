#pragma once

#include <cstdint>

#include "bitflock/detail/timeline.hpp"

namespace bitflock::detail {

// How the totals of two streams add up. Both count in full, unless their latest samples differ in weight or the sum
// would pass Timeline::kWeightLimit.
class MergePlan {
 public:
  // Appends `other` to `own`, and remembers how.
  MergePlan(Timeline& own, const Timeline& other);

  bool other_is_empty() const { return other_is_empty_; }

  std::uint32_t add(std::uint32_t own, std::uint32_t other) const {
    return static_cast<std::uint32_t>((std::uint64_t{own} * own_factor_ + std::uint64_t{other} * other_factor_) >>
                                      kPoint);
  }
  float add(float own, float other) const {
    return own * (static_cast<float>(own_factor_) / kOne) + other * (static_cast<float>(other_factor_) / kOne);
  }
  std::uint64_t add_squares(std::uint64_t own, std::uint64_t other) const;

  // The marks of the joined stream replace `own`, which lie `stride` apart and end with `own_end`.
  template <class T>
  void add_marks(T* own, std::uint32_t stride, T own_end, const T* other) const {
    for (std::uint32_t index = 0; index + 1 < kSegments; ++index) {
      const std::uint32_t source = marks_[index];  // At least `index`, so not yet overwritten.
      own[index * stride] = add(source + 1 < kSegments ? own[source * stride] : own_end,
                                source < kSegments ? T{} : other[source - kSegments]);
    }
  }
  void add_tallies(std::uint32_t* own, std::uint32_t stride, const std::uint32_t* other) const;

 private:
  static constexpr int kPoint = 30;
  static constexpr std::uint32_t kOne = 1U << kPoint;

  void match_weights(Timeline& own, const Timeline& other);
  void choose_marks(const Timeline& own, const Timeline& other);

  std::uint32_t own_factor_ = kOne;
  std::uint32_t other_factor_ = kOne;
  // Which boundaries between the 2 kSegments segments are kept. Number kSegments - 1 is where the streams meet.
  std::uint8_t marks_[2 * kSegments - 1] = {};
  bool other_is_empty_;
};

// snapshot_other_size or snapshot_other_settings unless the two streams can be joined.
Status check_joinable(const StreamSettings& own, const StreamSettings& other);

}  // namespace bitflock::detail
