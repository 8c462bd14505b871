#pragma once

#include <cstdint>

#include "bitflock/arena.hpp"
#include "bitflock/budget.hpp"
#include "bitflock/detail/jacobi.hpp"
#include "bitflock/operator.hpp"
#include "bitflock/status.hpp"

namespace bitflock {

struct EigenSettings {
  // A vector is done when its residual is below this share of its eigenvalue's distance from those not wanted. That is
  // about its error as an angle.
  float tolerance = 1e-4F;
  std::uint32_t max_iterations = 300;
  // A vector is also done once its eigenvalue has all but stood still for this many iterations. It then lies among many
  // of nearly the same value, as in noise, and costs far more to single out than it tells. 0 never gives up.
  std::uint32_t patience = 12;
  std::uint32_t seed = 1;
  // Starts from the vectors as they are; zero, non-finite and dependent ones are replaced. A start that is exactly
  // orthogonal to a leading eigenvector may never find it.
  bool warm = false;
  float stop_above = 3e38F;  // Ends the solve as soon as the top eigenvalue is known to exceed this.
};

// The algebraically largest eigenpairs of a symmetric matrix, by block power iteration with conjugate momentum and a
// Rayleigh-Ritz step. An iteration costs one product per unfinished vector and O(size count^2).
class EigenSolver {
 public:
  static constexpr std::uint32_t kMaxCount = 33;

  struct Pair {
    float value;
    float residual;
    std::uint32_t idle;  // Iterations for which the value has stood still.
  };

  // 3 size count + 8 count^2 floats (4 count^2 on Cortex-M). After a solve only `pairs` is still read.
  struct Workspace {
    Pair* pairs = nullptr;
    float* blocks = nullptr;
    float* small = nullptr;
  };

  // Serves any smaller size and count as well.
  static constexpr Workspace carve(Arena& arena, std::uint32_t size, std::uint32_t count) {
    return {arena.take<Pair>(count), arena.take<float>(std::uint64_t{3} * stride_for(size) * count),
            arena.take<float>(std::uint64_t{kMicrocontroller ? 4 : 8} * count * count)};
  }

  // A stride for blocks of `size` floats that keeps each vector on a cache line where that matters.
  static constexpr std::uint32_t stride_for(std::uint32_t size) { return kMicrocontroller ? size : (size + 15) & ~15U; }

  // Begins a solve for vectors.width pairs, from 1 to the lesser of kMaxCount and matrix.size() (else bad_config), and
  // drops any under way. The matrix, the vectors and the workspace must outlive it.
  Status start(const Product& matrix, Block vectors, const Workspace& workspace, const EigenSettings& settings = {});

  // True once the solve has ended; the vectors are then orthonormal, in order of falling eigenvalue.
  bool run(Budget& budget);
  // The whole solve; returns status().
  Status solve();

  // in_progress, then ok, not_converged (max_iterations reached) or not_finite (a product was).
  Status status() const { return status_; }
  float value(std::uint32_t index) const { return workspace_.pairs[index].value / unit_; }
  float residual(std::uint32_t index) const { return workspace_.pairs[index].residual / unit_; }  // |A x - value x|
  std::uint32_t iterations() const { return iterations_; }
  std::uint32_t products() const { return products_; }  // Counted in single vectors.

 private:
  float* basis(std::uint32_t index) const;
  float* image(std::uint32_t index) const;
  float ritz_value(std::uint32_t index) const;
  float norm() const;
  void draw(float* vector);
  bool orthonormalise(Budget& budget);
  bool multiply(Budget& budget);
  bool rayleigh_ritz(Budget& budget);
  void rotate(std::uint32_t first, std::uint32_t second, float cosine, float sine);
  void peel_rotation(float* turn);
  bool choose_directions(Budget& budget);
  bool finished(std::uint32_t index, float residual);

  // The basis is the wanted vectors and then the search directions; each has its image under the matrix.
  ResumePoint resume_ = 0, stage_resume_ = 0;
  Status status_ = Status::not_initialised;
  bool repeated_ = false, failed_ = false;
  std::uint32_t size_ = 0, stride_ = 0;
  std::uint32_t fresh_ = 0, width_ = 0;  // The basis has width_ vectors, which are new from fresh_ on.
  std::uint32_t outer_ = 0, inner_ = 0;
  Block vectors_;
  float* directions_ = nullptr;
  float* direction_images_ = nullptr;
  Workspace workspace_;
  const Product* matrix_ = nullptr;
  float magnitude_ = 0;  // Of the first image that is not zero.
  float unit_ = 1;       // Scales the matrix so that squares neither overflow nor vanish.
  float unwanted_ = 0;   // A lower bound on the first eigenvalue that is not wanted.
  float lowest_ = 0;     // An upper bound on the lowest.
  float removed_ = 0;
  std::uint32_t iterations_ = 0, products_ = 0;
  EigenSettings settings_;

  detail::Jacobi jacobi_;
};

}  // namespace bitflock
