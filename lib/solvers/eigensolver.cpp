#include "bitflock/eigensolver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "bitflock/random.hpp"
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

  status_ = Status::in_progress;
  size_ = size;
  stride_ = stride_for(size);
  vectors_ = vectors;
  workspace_ = workspace;
  directions_ = workspace.blocks + std::size_t{stride_} * vectors.width;
  direction_images_ = directions_ + std::size_t{stride_} * vectors.width;
  matrix_ = &matrix;
  settings_ = settings;

  magnitude_ = 0;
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

float EigenSolver::ritz_value(std::uint32_t index) const { return workspace_.small[index * (width_ + 1)]; }

// A lower bound on the matrix's norm, after a Rayleigh-Ritz step.
float EigenSolver::norm() const { return std::max(workspace_.small[0], -lowest_); }

bool EigenSolver::run(Budget& budget) {
  if (status_ != Status::in_progress) return true;
  BITFLOCK_BEGIN(resume_);
  for (;; ++iterations_) {
    BITFLOCK_AWAIT(orthonormalise(budget));
    if (width_ == fresh_ || iterations_ > settings_.max_iterations) break;
    products_ += width_ - fresh_;
    inner_ = 0;
    BITFLOCK_AWAIT(multiply(budget));
    BITFLOCK_AWAIT(rayleigh_ritz(budget));
    BITFLOCK_AWAIT(choose_directions(budget));
    if (!(value(0) <= settings_.stop_above)) width_ = fresh_;
  }
  --iterations_;
  status_ = !std::isfinite(value(0) + residual(0)) ? Status::not_finite
            : width_ == fresh_                     ? Status::ok
                                                   : Status::not_converged;
  BITFLOCK_END;
}

// Gram-Schmidt on the new vectors. One that adds nothing is drawn afresh if it is wanted, and dropped if a direction.
bool EigenSolver::orthonormalise(Budget& budget) {
  BITFLOCK_BEGIN(stage_resume_);
  repeated_ = failed_ = false;
  for (outer_ = fresh_; outer_ < width_;) {
    if (fresh_ == 0 && (failed_ || !(settings_.warm || repeated_))) draw(basis(outer_));
    removed_ = 0;
    for (inner_ = 0;; ++inner_) {
      BITFLOCK_SPEND(4 * kernels::pass_cost(size_));
      if (inner_ == outer_) break;
      const float overlap = kernels::dot(basis(inner_), basis(outer_), size_);
      kernels::axpy(basis(outer_), -overlap, basis(inner_), size_);
      removed_ += overlap * overlap;
    }
    float* vector = basis(outer_);
    const float left = kernels::dot(vector, vector, size_);
    // After heavy cancellation the remainder is not orthogonal yet. A second pass mends that, or shows it to be noise.
    const bool clean = left > 0.25F * removed_;
    failed_ = !(left > 1e-36F + 1e-11F * removed_ && left < 1e36F) || (repeated_ && !clean);
    repeated_ = !failed_ && !clean;
    if (!failed_) {
      kernels::scale(vector, 1 / square_root(left), vector, size_);
      if (clean) ++outer_;
    } else if (fresh_ != 0) {
      kernels::scale(vector, 1, basis(--width_), size_);
    }
  }
  BITFLOCK_END;
}

void EigenSolver::draw(float* vector) {
  for (const float* end = vector + size_; vector != end; ++vector) {
    settings_.seed += 0x9E3779B9U;
    *vector = static_cast<float>(static_cast<std::int32_t>(Random::mix(settings_.seed)));
  }
}

// The new vectors' images. inner_ is the cursor.
bool EigenSolver::multiply(Budget& budget) {
  const std::uint32_t count = width_ - fresh_;
  inner_ = matrix_->multiply({basis(fresh_), count, fresh_ == 0 ? vectors_.stride : stride_},
                             {image(fresh_), count, stride_}, inner_, budget);
  return inner_ == 0;
}

// Turns the basis into the matrix's eigenvectors within its span. Their values end on the small matrix's diagonal.
bool EigenSolver::rayleigh_ritz(Budget& budget) {
  float* projected = workspace_.small;
  float* turn = projected + width_ * width_;
  const bool collect = !kMicrocontroller && width_ > 2 && size_ > 256;
  const std::uint32_t cost = kernels::pass_cost(size_);
  BITFLOCK_BEGIN(stage_resume_);
  for (outer_ = 0; outer_ < width_; ++outer_) {
    if (magnitude_ == 0) {
      magnitude_ = kernels::sum_abs(image(outer_), size_);
      unit_ = kernels::unit_for(magnitude_);
    }
    if (unit_ != 1 && outer_ >= fresh_) kernels::scale(image(outer_), unit_, image(outer_), size_);
    for (inner_ = 0; inner_ <= outer_; ++inner_) {
      BITFLOCK_SPEND(2 * cost);
      projected[outer_ * width_ + inner_] = projected[inner_ * width_ + outer_] =
          kernels::dot(basis(outer_), image(inner_), size_);
    }
  }

  // Jacobi's method makes several sweeps. For long vectors it pays to collect them into one matrix first.
  for (std::uint32_t i = 0; collect && i < width_ * width_; ++i) turn[i] = i % (width_ + 1) == 0 ? 1 : 0;
  for (jacobi_.reset(); jacobi_.step(projected, width_);) {
    BITFLOCK_SPEND(jacobi_.sine != 0 ? 4 * cost + 20 * width_ : 60);
    if (jacobi_.sine == 0) continue;
    if (collect) {
      kernels::rotate(turn + jacobi_.first * width_, turn + jacobi_.second * width_, jacobi_.cosine, jacobi_.sine,
                      width_);
    } else {
      rotate(jacobi_.first, jacobi_.second, jacobi_.cosine, jacobi_.sine);
    }
  }
  for (outer_ = 0; collect && outer_ < width_; ++outer_) {
    for (inner_ = outer_ + 1; inner_ < width_; ++inner_) {
      BITFLOCK_SPEND(4 * cost);
      if (collect) peel_rotation(turn);  // Resuming jumps past the loop's test, so the compiler needs this one.
    }
  }
  BITFLOCK_END;
}

void EigenSolver::rotate(std::uint32_t first, std::uint32_t second, float cosine, float sine) {
  kernels::rotate(basis(first), basis(second), cosine, sine, size_);
  kernels::rotate(image(first), image(second), cosine, sine, size_);
}

// Clears entry (outer_, inner_) of an orthogonal matrix by a rotation of columns, and turns the basis alike. The
// rotations that reduce the matrix to the identity thus apply it to the basis, in place.
void EigenSolver::peel_rotation(float* turn) {
  const float along = turn[outer_ * width_ + outer_], across = turn[outer_ * width_ + inner_];
  if (!(std::fabs(across) > 1e-9F)) return;
  const float inverse = 1 / square_root(along * along + across * across);
  const float cosine = along * inverse, sine = across * inverse;
  for (float* row = turn + outer_ * width_; row < turn + width_ * width_; row += width_) {
    const float kept = row[outer_];
    row[outer_] = cosine * kept + sine * row[inner_];
    row[inner_] = cosine * row[inner_] - sine * kept;
  }
  rotate(outer_, inner_, cosine, sine);
}

// Records pair `index` after a Rayleigh-Ritz step, and tells whether it needs no more work.
bool EigenSolver::finished(std::uint32_t index, float residual) {
  Pair& pair = workspace_.pairs[index];
  const float value = ritz_value(index);
  const float size = std::fabs(value), spread = value - lowest_;
  const bool still = iterations_ != 0 && value - pair.value <= kStill * std::min(size, spread);
  pair = {value, residual, still ? pair.idle + 1 : 0};
  // Directions alone can overstate the gap, when they have met only a very negative eigenvalue so far.
  const float gap = iterations_ != 0 ? std::min(size, value - unwanted_) : 0;
  // Rotations add a little rounding with each iteration.
  const float rounding = kRounding * (norm() + static_cast<float>(iterations_) * size);
  // Such an eigenvalue also slows progress, by the root of its size, so patience grows alike.
  const auto idle = static_cast<float>(pair.idle), patience = static_cast<float>(settings_.patience);
  const bool stalled = patience != 0 && idle >= patience && 2 * size * square(idle) >= spread * square(patience);
  return residual <= std::max(settings_.tolerance * gap, rounding) || stalled;
}

// Each unfinished vector's next direction is its residual, made conjugate to the last directions.
bool EigenSolver::choose_directions(Budget& budget) {
  const std::uint32_t count = vectors_.width, cost = kernels::pass_cost(size_);

  // The small matrix's entries off the diagonal are free now.
  const auto momentum = [&]() -> float& { return workspace_.small[outer_ * width_ + inner_]; };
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
