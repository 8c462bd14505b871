#pragma once

#include <cstddef>
#include <cstdint>

#include "bitflock/detail/detector_memory.hpp"
#include "bitflock/matrix.hpp"
#include "bitflock/result.hpp"

namespace bitflock::detail {

// Stands for all assigned channels where a group is expected.
inline constexpr std::uint32_t kEveryone = kMaxGroups;

// A label is a group, or from the top down the reason for having none.
constexpr std::uint8_t label_for(Reason reason) { return static_cast<std::uint8_t>(-static_cast<int>(reason)); }
constexpr Reason reason_of(std::uint8_t label) {
  return label < kMaxGroups ? Reason::assigned : static_cast<Reason>(256 - label);
}

// What reading a row and visiting its entries costs, for a Budget.
constexpr std::uint32_t row_cost(const Row& row) { return 32 * row.count + 400; }

// What the stages of one solve share.
struct Scene {
  std::uint32_t size() const { return config.channels; }
  bool named_model() const { return config.model != Model::general; }
  bool assigned(std::uint32_t channel) const { return labels[channel] < kMaxGroups; }
  bool in_group(std::uint32_t channel, std::uint32_t group) const {
    return group == kEveryone ? assigned(channel) : labels[channel] == group;
  }
  std::uint32_t count_members(std::uint32_t group) const;
  float* vector(std::uint32_t index) const { return memory.pool + std::size_t{index} * memory.scratch.stride; }
  Row row(std::uint32_t channel) const { return matrix->row(channel, memory.scratch.data); }

  // Slices of y = matrix x; true when it is complete.
  bool multiply(float* x, float* y, Budget& budget);

  // Begins the search for the top eigenpair of D (matrix + Diag(memory.diagonal) + weight (u u' + v v')) D, where D is
  // memory.scale, and u and v are the first `terms` vectors of the pool. The eigenvector goes to pattern().
  void start_pattern_search(std::uint32_t terms, float weight, float stop_above = EigenSettings{}.stop_above);
  float* pattern() const { return vector(2); }

  std::uint8_t* labels = nullptr;
  const Operator* matrix = nullptr;  // With a zero diagonal, and entries of at most about 1.
  Source* source = nullptr;
  const float* signs = nullptr;  // With ignore_polarity, the +-1 that `matrix` applies to each channel.
  std::uint32_t groups = 0;      // Labels in use lie below this; some may have no members.
  std::uint32_t cursor = 0;
  bool suspect = false;                    // Some group may split further.
  float surprise = 0;                      // -log(1 - confidence)
  float noise_edge = 0, noise_offset = 0;  // Of the latest test; see Residual.
  float term_weights[2] = {};
  Config config;
  Result result;  // Under construction.
  DetectorMemory memory;
  Estimator::Entry estimator = nullptr;
  AdjustedProduct product;
  EigenSolver solver;
};

}  // namespace bitflock::detail
