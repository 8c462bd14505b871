#pragma once

#include <cstddef>
#include <cstdint>

#include "bitflock/budget.hpp"
#include "bitflock/detail/factor_layout.hpp"
#include "bitflock/operator.hpp"
#include "bitflock/precise.hpp"

namespace bitflock::detail {

// The matrix Diag(dual + shift) - unit C + lift x x' + a u' + u a', with C's diagonal left out. The terms in u vanish
// on every vector orthogonal to u, whatever `a` is.
struct Slack {
  const Operator* matrix = nullptr;  // C, of which the upper half is read.
  float unit = 1;                    // A power of two.
  const Precise* dual = nullptr;
  Precise shift = 0;
  float* scratch = nullptr;  // For Operator::row.
  Precise* factor = nullptr;

  // The terms in x and u count only once set_terms() has filled these two, so that firmware without them links less.
  void (*add_terms)(const Slack&, std::uint32_t column) = nullptr;
  Precise border_mass = 0;  // Bounds the sum of the sizes of the entries of a u' + u a'.

  float* border = nullptr;         // a
  const float* weights = nullptr;  // u, or null.
  const float* image = nullptr;    // unit C sign(u)
  const float* signs = nullptr;    // x, or null.
  Precise lift = 0;

  // Chooses an `a` that makes the matrix as definite as it is on the vectors orthogonal to u. `height` is the curvature
  // in the one direction that is left.
  void set_terms(float height);
  void drop_terms() {
    add_terms = nullptr;
    border_mass = 0;
  }
};

// Tests a Slack by Cholesky factorisation. When that succeeds, the matrix plus some E is positive semidefinite, where E
// is the rounding of both forming and factoring it. docs/solvers.md derives the bounds on E.
class Proof {
 public:
  // The relative error of any sum of up to `size` products, with room for a few operations more.
  static Precise rounding(std::uint32_t size);

  bool run(const Slack& slack, Budget& budget);
  void reset() { resume_ = 0; }

  bool holds() const { return holds_; }
  // Bounds the sum of |E|'s entries, if the proof holds.
  Precise allowance() const { return allowance_; }

 private:
  void load_column(const Slack& slack, std::uint32_t column);

  ResumePoint resume_ = 0;
  bool holds_ = false;
  std::uint32_t outer_ = 0, inner_ = 0;
  Precise allowance_ = 0;
};

}  // namespace bitflock::detail
