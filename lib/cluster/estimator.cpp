// What the estimators share: a survey of the matrix, and the rounding of scores to a split.

#include "bitflock/estimator.hpp"

#include <algorithm>
#include <limits>

#include "cluster/estimator_rows.hpp"
#include "support/resumable.hpp"
#include "support/strict_float.hpp"

namespace bitflock {
namespace {

// An integer in the same order as the floats.
std::uint32_t rank_key(float value) {
  const auto bits = __builtin_bit_cast(std::uint32_t, value);
  return bits ^ ((0U - (bits >> 31)) | 0x80000000U);
}

std::uint32_t count_from(const float* values, std::uint32_t count, std::uint32_t key) {
  std::uint32_t found = 0;
  for (std::uint32_t i = 0; i < count; ++i) found += rank_key(values[i]) >= key ? 1 : 0;
  return found;
}

}  // namespace

namespace detail {

void SplitProblem::survey_row(std::uint32_t index, Budget& budget) {
  const Row entries = row(index);
  Precise sum = 0;
  float low = least;
  float high = magnitude;
  std::uint32_t links = 0;
  for (std::uint32_t entry = 0; entry < entries.count; ++entry) {
    const float value = entries.values[entry];
    if (entries.column(entry) == index) {
      has_diagonal = has_diagonal || value != 0;
      continue;
    }
    sum += static_cast<Precise>(value);
    low = std::min(low, value);
    high = std::max(high, __builtin_fabsf(value));
    ++links;
  }
  least = links + 1 < channels ? std::min(low, 0.0F) : low;
  magnitude = high;
  degrees[index] = static_cast<float>(sum);
  mean_degree += sum / static_cast<Precise>(channels);
  budget.spend(links_cost(entries));
}

std::uint32_t SplitProblem::multiply(const float* x, float* y, std::uint32_t cursor, Budget& budget) const {
  if (!has_diagonal) return matrix->multiply(x, y, cursor, budget);
  // Subtracting a large diagonal afterwards would lose the rest to rounding.
  return multiply_links(
      channels, [this](std::uint32_t index) { return row(index); }, x, y, cursor, budget);
}

}  // namespace detail

void Estimator::start(const Operator& matrix, const Config& config, const Workspace& workspace, std::uint8_t* labels,
                      Entry method) {
  workspace_ = workspace;
  problem_ = {&matrix,
              workspace.scratch,
              workspace.degrees,
              config.channels,
              config.size == 0 ? config.channels / 2 : config.size,
              config.model == Model::dense_subgraph ? 0.0F : -1.0F};
  problem_.least = std::numeric_limits<float>::max();
  swaps_ = {};
  enumeration_ = {};
  method_ = method;
  labels_ = labels;
  seed_ = config.seed;
  resume_ = method_resume_ = round_resume_ = select_resume_ = 0;
  model_ = config.model;
  refine_ = config.refine;
  certified_ = unique_ = false;
}

bool Estimator::run(Budget& budget) {
  if (method_ == nullptr) return true;
  BITFLOCK_BEGIN(resume_);
  for (index_ = 0; index_ < problem_.channels; ++index_) {
    problem_.survey_row(index_, budget);
    BITFLOCK_PAUSE();
  }
  BITFLOCK_AWAIT(method_(*this, budget));
  method_ = nullptr;
  BITFLOCK_END;
}

// Puts the channels with the highest fields in group 1, and of equal ones the first. The threshold is found bit by bit.
bool Estimator::select(Budget& budget) {
  const float* const keys = workspace_.swaps.fields;
  const std::uint32_t channels = problem_.channels;
  BITFLOCK_BEGIN(select_resume_);
  threshold_ = 0;
  for (index_ = 0x80000000U; index_ != 0; index_ >>= 1) {
    if (const std::uint32_t found = count_from(keys, channels, threshold_ | index_); found >= problem_.size) {
      threshold_ |= index_;
      if (found == problem_.size) break;
    }
    BITFLOCK_SPEND(10 * channels);
  }
  {
    std::uint32_t ties = problem_.size - count_from(keys, channels, threshold_ + 1);
    for (std::uint32_t i = 0; i < channels; ++i) {
      const bool tied = rank_key(keys[i]) == threshold_ && ties > 0;
      ties -= tied ? 1 : 0;
      workspace_.swaps.split[i] = tied || rank_key(keys[i]) > threshold_ ? 1 : problem_.outside;
    }
  }
  BITFLOCK_SPEND(30 * channels);
  BITFLOCK_END;
}

void Estimator::keep_if_best() {
  const detail::SwapSearch::Workspace& swaps = workspace_.swaps;
  Precise objective = 0;
  for (std::uint32_t i = 0; i < problem_.channels; ++i)
    objective += static_cast<Precise>(swaps.split[i] * swaps.fields[i]);
  if (candidate_ > 0 && objective <= best_) return;
  best_ = objective;
  for (std::uint32_t i = 0; i < problem_.channels; ++i) labels_[i] = swaps.split[i] > 0 ? 1 : 0;
}

// Keeps the likeliest of the first `candidates` of these groups 1: the highest scores, the lowest, the highest degrees.
bool Estimator::make_split(std::uint32_t candidates, Budget& budget) {
  const std::uint32_t channels = problem_.channels;
  BITFLOCK_BEGIN(round_resume_);
  if (!refine_ && problem_.is_bisection()) {
    for (std::uint32_t i = 0; i < channels; ++i) labels_[i] = workspace_.scores[i] > 0 ? 1 : 0;
    budget.spend(8 * channels);
    BITFLOCK_FINISH;
  }
  for (candidate_ = 0; candidate_ < candidates; ++candidate_) {
    for (std::uint32_t i = 0; i < channels; ++i) {
      const float score = workspace_.scores[i];
      workspace_.swaps.fields[i] = candidate_ == 0 ? score : candidate_ == 1 ? -score : problem_.degrees[i];
    }
    BITFLOCK_SPEND(10 * channels);
    BITFLOCK_AWAIT(select(budget));
    BITFLOCK_AWAIT(swaps_.run(problem_, workspace_.swaps, refine_, budget));
    keep_if_best();
    BITFLOCK_SPEND(16 * channels);
  }
  BITFLOCK_END;
}

}  // namespace bitflock
