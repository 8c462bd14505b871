#pragma once

// The parts of Estimator. They are visible so that their memory can be sized at compile time.

#include <cstdint>

#include "bitflock/arena.hpp"
#include "bitflock/budget.hpp"
#include "bitflock/certificate.hpp"
#include "bitflock/eigensolver.hpp"
#include "bitflock/operator.hpp"
#include "bitflock/precise.hpp"
#include "bitflock/sdp.hpp"

namespace bitflock::detail {

// The likelihood of a split z, with z_i = 1 in group 1 and `outside` in group 0, rises with z' A z in every named
// model. This is that A, the caller's matrix without its diagonal, with what one pass over it finds.
struct SplitProblem {
  const Operator* matrix = nullptr;
  float* scratch = nullptr;  // For one row.
  float* degrees = nullptr;  // Row sums.
  std::uint32_t channels = 0;
  std::uint32_t size = 0;  // Of group 1.
  float outside = -1;      // 0 for a dense subgraph.
  Precise mean_degree = 0;
  float least = 0;      // Entry.
  float magnitude = 0;  // Of the largest entry.
  bool has_diagonal = false;

  // Whether exchanging the groups gives the same split.
  bool is_bisection() const { return outside != 0 && 2 * size == channels; }

  Row row(std::uint32_t index) const { return matrix->row(index, scratch); }
  void survey_row(std::uint32_t index, Budget& budget);
  // y = A x, as Product::multiply.
  std::uint32_t multiply(const float* x, float* y, std::uint32_t cursor, Budget& budget) const;
};

// P A P, where P projects out the all-ones vector. That vector gets the mean of the other eigenvalues, so it never
// leads.
class CentredProduct final : public Product {
 public:
  explicit CentredProduct(const SplitProblem& problem) : Product(problem.channels), problem_(&problem) {}

  // Of one vector only.
  std::uint32_t multiply(const float* x, float* y, std::uint32_t cursor, Budget& budget) const override;

 private:
  const SplitProblem* problem_;
};

// The matrix of a model's SDP: A, or P (A + I) P for Ising halves, or A with a last row and column that stand for
// group 1.
class RelaxedMatrix final : public Operator {
 public:
  enum class Form : std::uint8_t { plain, centred, anchored };

  // `values` and `columns` each hold channels + 1 entries.
  RelaxedMatrix(const SplitProblem& problem, Form form, float* values, std::uint32_t* columns);

  std::uint32_t multiply(const float* x, float* y, std::uint32_t cursor, Budget& budget) const override;
  Row row(std::uint32_t index, float* scratch) const override;

  // Suits the matrix to the certificate of one split z, whose fields are A z. The SDP's solutions stay the same.
  void centre_multiplier(const float* split, const float* fields);

 private:
  float anchor_entry(std::uint32_t index) const;
  Row sparse_row(const Row& source, std::uint32_t index, float* scratch) const;

  const SplitProblem* problem_;
  float* values_;
  std::uint32_t* columns_;
  float anchor_offset_ = 0;
  Form form_;
};

// The solvers live in the workspace, so that a method pays for its own alone.
struct SpectralWorkspace {
  CentredProduct* matrix = nullptr;
  EigenSolver* solver = nullptr;
  EigenSolver::Workspace memory;

  static constexpr SpectralWorkspace carve(Arena& arena, std::uint32_t channels) {
    return {arena.take<CentredProduct>(1), arena.take<EigenSolver>(1), EigenSolver::carve(arena, channels, 1)};
  }
};

struct RelaxationWorkspace {
  RelaxedMatrix* matrix = nullptr;
  float* values = nullptr;
  std::uint32_t* columns = nullptr;
  float* weights = nullptr;
  std::uint8_t* groups = nullptr;
  SdpSolver* solver = nullptr;
  SdpSolver::Workspace solver_memory;
  SplitCertificate* certificate = nullptr;
  SplitCertificate::Workspace certificate_memory;

  static constexpr RelaxationWorkspace carve(Arena& arena, std::uint32_t channels, std::uint32_t rank) {
    const std::uint32_t size = channels + 1;
    RelaxationWorkspace workspace;
    workspace.matrix = arena.take<RelaxedMatrix>(1);
    workspace.values = arena.take<float>(size);
    workspace.columns = arena.take<std::uint32_t>(size);
    workspace.weights = arena.take<float>(size);
    workspace.groups = arena.take<std::uint8_t>(size);
    Arena afterwards = arena;
    workspace.solver = arena.take<SdpSolver>(1);
    workspace.solver_memory = SdpSolver::carve(arena, size, rank);
    workspace.certificate = afterwards.take<SplitCertificate>(1);
    workspace.certificate_memory = SplitCertificate::carve(afterwards, size);
    arena.cover(afterwards);
    return workspace;
  }
};

// Swaps channels between the groups until no swap raises z' A z. A pass costs one product, and then a row and
// O(log channels) for each of its entries, for each swap tried.
class SwapSearch {
 public:
  struct Workspace {
    float* split = nullptr;   // z
    float* fields = nullptr;  // A z
    // A tournament of the fields of group 0, with the root at 1 and the leaves from `channels` on.
    float* tree = nullptr;
  };

  static constexpr Workspace carve(Arena& arena, std::uint32_t channels) {
    return {arena.take<float>(channels), arena.take<float>(channels), arena.take<float>(std::uint64_t{2} * channels)};
  }

  // Improves workspace.split, if `improve`, and leaves workspace.fields matching it.
  bool run(const SplitProblem& problem, const Workspace& workspace, bool improve, Budget& budget);

 private:
  ResumePoint resume_ = 0;
  bool swapped_ = false;
  std::uint32_t pass_ = 0;
  std::uint32_t cursor_ = 0;
  std::uint32_t leaver_ = 0;
  std::uint32_t joiner_ = 0;
  Row row_;
};

// Tries every split, in lexicographic order of group 1's members.
class Enumeration {
 public:
  struct Workspace {
    float* matrix = nullptr;
    Precise* values = nullptr;  // By depth, then channel: the objective if that channel is the next member.
    std::uint8_t* members = nullptr;
  };

  static constexpr Workspace carve(Arena& arena, std::uint32_t channels) {
    const std::uint64_t square = std::uint64_t{channels} * channels;
    return {arena.take<float>(square), arena.take<Precise>(square), arena.take<std::uint8_t>(channels)};
  }

  bool run(const SplitProblem& problem, const Workspace& workspace, std::uint8_t* labels, Budget& budget);

 private:
  bool step(const SplitProblem& problem, const Workspace& workspace, std::uint8_t* labels);

  ResumePoint resume_ = 0;
  std::uint32_t depth_ = 0;
  Precise best_ = 0;
};

}  // namespace bitflock::detail
