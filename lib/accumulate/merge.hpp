#pragma once

#include <cstdint>

#include "bitflock/detail/moment_channel.hpp"
#include "bitflock/moments.hpp"

// Appending one stream to another.

namespace bitflock {
namespace detail {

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

}  // namespace detail

// Appends a stream to a flushed MomentAccumulator: every channel, then every pair, then finish().
class MomentMerge {
 public:
  MomentMerge(MomentAccumulator& moments, const detail::Timeline& other, std::uint64_t samples);

  // Spoils `other`.
  void add_channel(std::uint32_t index, detail::MomentChannel& other, const detail::Trend& trend);
  void add_pair(std::uint32_t row, std::uint32_t column, float product, std::uint32_t overlap) {
    const std::uint32_t entry = detail::triangle_size(row) + column;
    float& own_product = moments_.workspace_.products[entry];
    std::uint32_t& own_overlap = moments_.workspace_.overlaps[entry];
    own_product =
        plan_.add(own_.moved(row, column, own_product, own_overlap), other_.moved(row, column, product, overlap));
    own_overlap = plan_.add(own_overlap, overlap);
  }
  void finish();

 private:
  // A detail::Move for each channel.
  struct Moves {
    float* factors;
    float* shifts;

    float moved(std::uint32_t row, std::uint32_t column, float product, std::uint32_t overlap) const {
      return product * factors[row] * factors[column] + static_cast<float>(overlap) * shifts[row] * shifts[column];
    }
  };

  MomentAccumulator& moments_;
  detail::MergePlan plan_;
  Moves own_;
  Moves other_;
};

}  // namespace bitflock
