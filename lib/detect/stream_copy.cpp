// Lets a solve work on a copy of the correlations, so that samples may keep arriving.

#include "detect/job.hpp"
#include "kernels/vector.hpp"

namespace bitflock::detail {
namespace {

class Copy {
 public:
  Copy(Scene& scene, const CopyMemory& memory)
      : scene_(scene), memory_(memory), matrix_(memory.values, scene.size(), scene.stride()) {}

  bool run(Budget& /*budget*/) {
    Scene& scene = scene_;
    BITFLOCK_BEGIN(scene.resume);
    BITFLOCK_VISIT(copy_channel, kAllChannels);
    scene.matrix = &matrix_;
    scene.summaries = memory_.summaries;
    scene.phase = Phase::detached;
    BITFLOCK_END;
  }

 private:
  static void copy_channel(Scene& scene, std::uint32_t channel) {
    const CopyMemory& memory = object_in<Copy>(scene.memory.copy).memory_;
    memory.summaries[channel] = scene.accumulator->summary(channel);
    const Row row = scene.read(channel);
    kernels::scale(memory.values + std::size_t{channel} * scene.stride(), 1, row.values, row.count);
  }

  Scene& scene_;
  CopyMemory memory_;
  DenseMatrix matrix_;
};

}  // namespace

bool copy_correlations(Scene& scene) { return run_job<Copy, CopyMemory>(scene, scene.memory.copy); }

}  // namespace bitflock::detail
