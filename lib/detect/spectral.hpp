#pragma once

#include "detect/scene.hpp"

namespace bitflock::detail {

// Places each channel on the unit sphere, by the leading eigenvectors of the matrix with its degrees evened out.
// The points go to the pool, one after another.
class SpectralEmbedding {
 public:
  bool run(Scene& scene, Budget& budget);
  std::uint32_t dimensions() const { return dimensions_; }

 private:
  Block vectors(const Scene& scene) const {
    return {scene.memory.eigenvectors, dimensions_, scene.memory.scratch.stride};
  }
  static void even_out_degrees(const Scene& scene);
  void seed(const Scene& scene, std::uint32_t channel) const;
  void start_solver(Scene& scene) const;
  void weigh_dimensions(const Scene& scene) const;
  void place(const Scene& scene, std::uint32_t channel) const;

  ResumePoint resume_ = 0;
  std::uint8_t dimensions_ = 0;
  std::uint32_t channel_ = 0;
};

}  // namespace bitflock::detail
