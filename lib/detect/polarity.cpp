// Finds each channel's polarity, and replaces the scene's matrix with one in which it is undone.

#include "detect/group_table.hpp"
#include "detect/job.hpp"
#include "detect/tracker.hpp"
#include "kernels/vector.hpp"

namespace bitflock::detail {
namespace {

constexpr std::uint32_t kMaxAligningSweeps = 20;

class Polarity {
 public:
  Polarity(Scene& scene, const PolarityMemory& memory) : scene_(scene), memory_(memory) {}

  bool run(Budget& budget) {
    BITFLOCK_BEGIN(resume_);
    kernels::fill(memory_.signs, 0, scene_.size());
    for (sweep_ = 0; changed_ && sweep_ < kMaxAligningSweeps; ++sweep_) {
      changed_ = false;
      for (channel_ = 0; channel_ < scene_.size(); ++channel_) {
        align(channel_);
        BITFLOCK_PAUSE();
      }
    }
    oriented_ = AdjustedMatrix(*scene_.matrix, {memory_.signs, nullptr, {}, nullptr}, memory_.scratch);
    scene_.matrix = &oriented_;
    scene_.signs = memory_.signs;
    BITFLOCK_END;
  }

 private:
  // Each channel sides with its neighbours. Cubes let a small group outvote the chance correlations of a large one.
  void align(std::uint32_t channel) {
    const Row row = scene_.read(channel);
    float vote = 0;
    for (std::uint32_t entry = 0; entry < row.count; ++entry) {
      const float value = row.values[entry];
      vote += value * value * value * memory_.signs[row.column(entry)];
    }
    const float sign = vote < 0 ? -1 : 1;
    changed_ |= sign != memory_.signs[channel];
    memory_.signs[channel] = sign;
  }

  Scene& scene_;
  PolarityMemory memory_;
  AdjustedMatrix oriented_;
  ResumePoint resume_ = 0;
  bool changed_ = true;
  std::uint32_t sweep_ = 0, channel_ = 0;
};

void add_polarity(Scene& scene, std::uint32_t channel) { group_of(scene, channel).polarity += scene.signs[channel]; }

void mark_inversion(Scene& scene, std::uint32_t channel) {
  ChannelRecord& draft = drafts_of(scene)[channel];
  draft.inverted = draft.label < kMaxGroups && (scene.signs[channel] < 0) != (group_of(scene, channel).polarity < 0);
}

}  // namespace

bool orient_channels(Scene& scene) { return run_job<Polarity, PolarityMemory>(scene, scene.memory.polarity); }

// A channel is inverted if it runs against most of its group.
bool mark_inversions(Scene& scene) {
  BITFLOCK_BEGIN(scene.resume);
  BITFLOCK_VISIT(add_polarity, kEveryone);
  BITFLOCK_VISIT(mark_inversion, kEveryone);
  BITFLOCK_END;
}

}  // namespace bitflock::detail
