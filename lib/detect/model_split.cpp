// Hands the split to a named model's estimator.

#include <cstring>

#include "detect/job.hpp"

namespace bitflock::detail {
namespace {

class ModelSplit {
 public:
  ModelSplit(Scene& scene, const ModelMemory& memory) : scene_(scene) {
    scene.groups = 2;
    std::memcpy(labels_before(), scene.memory.labels, scene.size());
    estimator_.start(*scene.matrix, scene.config, memory.estimator, scene.memory.labels, scene.pipeline.estimator);
  }

  bool run(Budget& budget) {
    if (!estimator_.run(budget)) return false;
    for (std::uint32_t i = 0; i < scene_.size(); ++i) {
      if (labels_before()[i] >= kMaxGroups) scene_.memory.labels[i] = labels_before()[i];
    }
    scene_.result.certified = estimator_.certified();
    scene_.result.unique = estimator_.unique();
    return true;
  }

 private:
  // The model's sizes count every channel, so the estimator labels them all. The scale keeps who took no part.
  std::uint8_t* labels_before() const { return reinterpret_cast<std::uint8_t*>(scene_.memory.scale); }

  Scene& scene_;
  Estimator estimator_;
};

}  // namespace

bool split_by_model(Scene& scene) { return run_job<ModelSplit, ModelMemory>(scene, scene.memory.split); }

}  // namespace bitflock::detail
