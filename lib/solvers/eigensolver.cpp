#include "bitflock/eigensolver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/vector.hpp"
#include "support/resumable.hpp"
#include "support/scalar.hpp"

namespace bitflock {
namespace {

// Residuals below this share of the matrix's norm are rounding.
constexpr float kRounding = 0x1p-22F;
// An eigenvalue that gains less than this share of itself stands still.
constexpr float kStill = 1e-3F;

}  // namespace

Status EigenSolver::start(const Product& matrix, Block vectors, const Workspace& workspace,
                          const EigenSettings& settings) {
  const std::uint32_t size = matrix.size();
  if (vectors.width == 0 || vectors.width > std::min(size, kMaxCount) || (vectors.width > 1 && vectors.stride < size) ||
      !(settings.tolerance >= 0)) {
    return Status::bad_config;
  }
  if (vectors.data == nullptr || workspace.blocks == nullptr) return Status::buffer_too_small;
  resume_ = stage_resume_ = 0;
  small_.reset();
  status_ = Status::in_progress;
  size_ = size;
  stride_ = stride_for(size);
  vectors_ = vectors;
  workspace_ = workspace;
  directions_ = workspace.blocks + std::size_t{stride_} * vectors.width;
  direction_images_ = directions_ + std::size_t{stride_} * vectors.width;
  matrix_ = &matrix;
  settings_ = settings;
  random_ = Random(settings.seed);
  unit_ = 1;
  lowest_ = std::numeric_limits<float>::max();
  unwanted_ = std::numeric_limits<float>::lowest();
  fresh_ = iterations_ = products_ = 0;
  width_ = vectors.width;
  return Status::ok;
}

Status EigenSolver::solve() {
  Budget budget;
  run(budget);
  return status_;
}

float* EigenSolver::basis(std::uint32_t index) const {
  return index < vectors_.width ? vectors_[index] : directions_ + std::size_t{stride_} * (index - vectors_.width);
}

float* EigenSolver::image(std::uint32_t index) const {
  return index < vectors_.width ? workspace_.blocks + std::size_t{stride_} * index
                                : direction_images_ + std::size_t{stride_} * (index - vectors_.width);
}

// A lower bound on the matrix's norm, after a Rayleigh-Ritz step.
float EigenSolver::norm() const { return std::max(workspace_.small[0], -lowest_); }

bool EigenSolver::run(Budget& budget) {
  if (status_ != Status::in_progress) return true;
  BITFLOCK_BEGIN(resume_);
  for (;; ++iterations_) {
    BITFLOCK_AWAIT(orthonormalise(budget));
    if (width_ == fresh_ || iterations_ > settings_.max_iterations) break;
    BITFLOCK_AWAIT(multiply(budget));
    BITFLOCK_AWAIT(rayleigh_ritz(budget));
    BITFLOCK_AWAIT(choose_directions(budget));
    if (!std::isfinite(value(0) + residual(0))) {
      status_ = Status::not_finite;
      BITFLOCK_FINISH;
    }
    if (value(0) > settings_.stop_above) width_ = fresh_;
  }
  --iterations_;
  status_ = width_ == fresh_ ? Status::ok : Status::not_converged;
  BITFLOCK_END;
}

// Gram-Schmidt on the new vectors. One that adds nothing is drawn afresh if it is wanted, and dropped if a direction.
bool EigenSolver::orthonormalise(Budget& budget) {
  const std::uint32_t cost = kernels::pass_cost(size_);
  BITFLOCK_BEGIN(stage_resume_);
  for (outer_ = fresh_; outer_ < width_ && fresh_ == 0 && !settings_.warm; ++outer_) {
    kernels::fill(basis(outer_), 0, size_);
    BITFLOCK_SPEND(cost);
  }
  repeated_ = false;
  for (outer_ = fresh_; outer_ < width_;) {
    removed_ = 0;
    for (inner_ = 0; inner_ < outer_; ++inner_) {
      BITFLOCK_SPEND(2 * cost);
      const float overlap = kernels::dot(basis(inner_), basis(outer_), size_);
      kernels::axpy(basis(outer_), -overlap, basis(inner_), size_);
      removed_ += overlap * overlap;
    }
    BITFLOCK_SPEND(4 * cost);
    float* vector = basis(outer_);
    const float left = kernels::dot(vector, vector, size_);
    const bool usable = left > 1e-36F && left < 1e36F && left > 1e-11F * removed_;
    // After heavy cancellation the remainder is not orthogonal yet. A second pass mends that, or shows it to be noise.
    const bool clean = left > 0.25F * removed_;
    if (usable && (clean || !repeated_)) {
      kernels::scale(vector, 1 / square_root(left), vector, size_);
      repeated_ = !clean;
      if (clean) ++outer_;
      continue;
    }
    repeated_ = false;
    if (fresh_ == 0) {
      for (std::uint32_t i = 0; i < size_; ++i) vector[i] = random_.uniform() - 0.5F;
    } else {
      kernels::scale(vector, 1, basis(--width_), size_);
    }
  }
  BITFLOCK_END;
}

bool EigenSolver::multiply(Budget& budget) {
  const std::uint32_t count = width_ - fresh_;
  BITFLOCK_BEGIN(stage_resume_);
  BITFLOCK_PAUSE();
  inner_ = 0;
  BITFLOCK_AWAIT((inner_ = matrix_->multiply({basis(fresh_), count, fresh_ == 0 ? vectors_.stride : stride_},
                                             {image(fresh_), count, stride_}, inner_, budget)) == 0);
  products_ += count;
  removed_ = 0;
  for (outer_ = 0; fresh_ == 0 && outer_ < width_; ++outer_) {
    BITFLOCK_SPEND(kernels::pass_cost(size_));
    removed_ += kernels::sum_abs(image(outer_), size_);
    unit_ = kernels::unit_for(removed_);
  }
  for (outer_ = fresh_; unit_ != 1 && outer_ < width_; ++outer_) {
    BITFLOCK_SPEND(kernels::pass_cost(size_));
    kernels::scale(image(outer_), unit_, image(outer_), size_);
  }
  BITFLOCK_END;
}

// Turns the basis into the matrix's eigenvectors within its span. Their values end on the small matrix's diagonal.
bool EigenSolver::rayleigh_ritz(Budget& budget) {
  float* projected = workspace_.small;
  float* turn = projected + width_ * width_;
  const std::uint32_t cost = kernels::pass_cost(size_);
  BITFLOCK_BEGIN(stage_resume_);
  for (outer_ = 0; outer_ < width_; ++outer_) {
    for (inner_ = 0; inner_ <= outer_; ++inner_) {
      BITFLOCK_SPEND(cost);
      projected[outer_ * width_ + inner_] = projected[inner_ * width_ + outer_] =
          kernels::dot(basis(outer_), image(inner_), size_);
    }
  }
  BITFLOCK_AWAIT(small_.run(projected, turn, width_, budget));

  // The plane rotations of columns that reduce `turn` to the identity apply it to the basis, in place.
  for (outer_ = 0; outer_ < width_; ++outer_) {
    for (inner_ = outer_ + 1; inner_ < width_; ++inner_) {
      BITFLOCK_SPEND(4 * cost + 12 * width_);
      const float along = turn[outer_ * width_ + outer_], across = turn[outer_ * width_ + inner_];
      if (std::fabs(across) < 1e-9F) continue;
      const float inverse = 1 / square_root(along * along + across * across);
      const float cosine = along * inverse, sine = across * inverse;
      for (float* row = turn + outer_ * width_; row < turn + width_ * width_; row += width_) {
        const float kept = row[outer_];
        row[outer_] = cosine * kept + sine * row[inner_];
        row[inner_] = cosine * row[inner_] - sine * kept;
      }
      kernels::rotate(basis(outer_), basis(inner_), cosine, sine, size_);
      kernels::rotate(image(outer_), image(inner_), cosine, sine, size_);
    }
  }
  BITFLOCK_END;
}

// Records pair `index` after a Rayleigh-Ritz step, and tells whether it needs no more work.
bool EigenSolver::finished(std::uint32_t index, float residual) {
  Pair& pair = workspace_.pairs[index];
  const float value = workspace_.small[index * (width_ + 1)];
  const float size = std::fabs(value), spread = value - lowest_;
  const bool still = iterations_ != 0 && value - pair.value <= kStill * std::min(size, spread);
  pair = {value, residual, still ? pair.idle + 1 : 0};
  // Directions alone can overstate the gap, when they have met only a very negative eigenvalue so far.
  const float gap = iterations_ != 0 ? std::min(size, value - unwanted_) : 0;
  // Rotations add a little rounding with each iteration.
  const float rounding = kRounding * (norm() + static_cast<float>(iterations_) * size);
  // Such an eigenvalue also slows progress, by the root of its size, so patience grows alike.
  const bool stalled =
      settings_.patience != 0 && pair.idle >= settings_.patience &&
      2 * size * square(static_cast<float>(pair.idle) / static_cast<float>(settings_.patience)) >= spread;
  return residual <= std::max(settings_.tolerance * gap, rounding) || stalled;
}

// Each unfinished vector's next direction is its residual, made conjugate to the last directions.
bool EigenSolver::choose_directions(Budget& budget) {
  const std::uint32_t count = vectors_.width, cost = kernels::pass_cost(size_);
  const auto ritz_value = [&](std::uint32_t index) { return workspace_.small[index * (width_ + 1)]; };
  const auto momentum = [&]() -> float& { return workspace_.small[(width_ + outer_) * width_ + inner_]; };
  BITFLOCK_BEGIN(stage_resume_);
  lowest_ = std::min(lowest_, ritz_value(width_ - 1));
  if (width_ > count) unwanted_ = std::max(unwanted_, ritz_value(count));
  for (outer_ = 0; outer_ < count; ++outer_) {
    for (inner_ = count; inner_ < width_; ++inner_) {
      BITFLOCK_SPEND(cost);
      const float distance = ritz_value(outer_) - ritz_value(inner_);
      // Momentum gathered far from the answer can jam the search, so it is dropped now and then.
      const bool restart = iterations_ >= 16 && (iterations_ & (iterations_ - 1)) == 0;
      momentum() =
          !restart && distance > kRounding * norm() ? kernels::dot(image(outer_), image(inner_), size_) / distance : 0;
    }
  }

  // The new directions overwrite the old ones' images, and the two blocks change places.
  fresh_ = count;
  for (outer_ = 0; outer_ < count; ++outer_) {
    BITFLOCK_SPEND(3 * cost);
    kernels::combine(image(fresh_), -ritz_value(outer_), basis(outer_), 1, image(outer_), size_);
    if (finished(outer_, square_root(kernels::dot(image(fresh_), image(fresh_), size_)))) continue;
    for (inner_ = count; inner_ < width_; ++inner_) {
      BITFLOCK_SPEND(cost);
      kernels::axpy(image(fresh_), momentum(), basis(inner_), size_);
    }
    ++fresh_;
  }
  std::swap(directions_, direction_images_);
  width_ = fresh_;
  fresh_ = count;
  BITFLOCK_END;
}

}  // namespace bitflock
