#pragma once

#include <cstdint>

#include "bitflock/arena.hpp"
#include "bitflock/budget.hpp"
#include "bitflock/detail/proof.hpp"
#include "bitflock/operator.hpp"
#include "bitflock/precise.hpp"
#include "bitflock/status.hpp"

namespace bitflock {

enum class SdpStart : std::uint8_t {
  spectral,  // Tries rank one first, from a few power steps.
  given,     // Tries rank one first, from the split in SdpSettings::groups.
  random,    // Random unit vectors at the first rank.
};

struct SdpSettings {
  bool balanced = false;  // Adds <J, V> = 0, where J is all ones.
  SdpStart start = SdpStart::spectral;
  // The gap to reach, as a share of |objective|; or of 1% of the off-diagonal entries' part in it, if that is more.
  float tolerance = 1e-4F;
  std::uint32_t max_sweeps = 100000;
  std::uint32_t seed = 1;
  const std::uint8_t* groups = nullptr;  // For SdpStart::given: a byte per row, 0 or not.
  const float* weights = nullptr;  // With `balanced`: a vector u of moderate size, for <u u', V> = 0. Null is all ones.
};

// Maximises <C, V> over diag(V) = 1, V positive semidefinite, as V = U U' with a unit vector per row of U (Burer and
// Monteiro). A sweep costs `rank` multiply-adds per entry of C, and a proof size^3 / 6.
class SdpSolver {
 public:
  static constexpr std::uint32_t kMaxRank = 128;

  // A rank that the optimum of all but contrived problems stays below.
  static constexpr std::uint32_t default_rank(std::uint32_t size) {
    return size <= 32 ? 8 : size <= 128 ? 16 : size <= 4096 || size > 65536 ? 32 : 64;
  }

  struct Workspace {
    std::uint32_t size = 0;
    std::uint32_t rank = 0;
    float* rows = nullptr;
    float* vectors = nullptr;
    std::uint8_t* groups = nullptr;
    Precise* factor = nullptr;
  };

  // About size x (rank + 5) floats, and with `proof` size^2 / 2 Precise values. Serves any smaller size as well.
  static constexpr Workspace carve(Arena& arena, std::uint32_t size, std::uint32_t rank, bool proof = true) {
    return {size,
            rank,
            arena.take<float>(std::uint64_t{size} * rank),
            arena.take<float>(std::uint64_t{5} * size),
            arena.take<std::uint8_t>(size),
            proof ? arena.take<Precise>(detail::factor_entries(size)) : nullptr};
  }

  // Begins a solve, and drops any under way. The matrix and the workspace must outlive it.
  Status start(const Operator& matrix, const Workspace& workspace, const SdpSettings& settings = {});
  // True once the solve has ended.
  bool run(Budget& budget);
  // The whole solve; returns status().
  Status solve();

  // in_progress, then ok or not_converged: the sweeps, the rank or the precision ran out first. Everything below is
  // valid after either.
  Status status() const;
  Precise objective() const;
  // Whether upper_bound() is proved, rounding included. Never without the proof's memory.
  bool has_bound() const;
  Precise upper_bound() const;
  // The bound is within the tolerance of the objective.
  bool certified() const;
  std::uint32_t rank() const;
  std::uint32_t sweeps() const;
  // Row `index` of U: rank() floats.
  const float* row(std::uint32_t index) const;
  // Each row's coordinate along the leading eigenvector of V, from -1 to 1.
  const float* scores() const;
  // 0 or 1 per row: the scores split by sign, or into halves if balanced.
  const std::uint8_t* groups() const;
};

}  // namespace bitflock
