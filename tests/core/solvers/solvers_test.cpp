#include <doctest/doctest.h>

#include <cmath>

#include "bitflock/certificate.hpp"
#include "bitflock/eigensolver.hpp"
#include "bitflock/sdp.hpp"
#include "square.hpp"
#include "support/stage.hpp"

namespace bitflock::test {
namespace {

// Runs a job in slices of `units`, and counts them.
template <class Job>
std::uint32_t run_sliced(Job& job, std::uint32_t units) {
  for (std::uint32_t slices = 1;; ++slices) {
    Budget budget(units);
    if (job.run(budget)) return slices;
  }
}

std::vector<std::uint8_t> parities(std::uint32_t size) {
  std::vector<std::uint8_t> groups(size);
  for (std::uint32_t i = 0; i < size; ++i) groups[i] = i % 2;
  return groups;
}

TEST_CASE("a ring's tied eigenvalues come out alike in any slices") {
  const Square ring = Square::ring(12, 1);
  const DenseMatrix matrix = ring.view();
  Stage<EigenSolver> solver(12U, 3U);
  std::vector<float> whole(36), sliced(36);
  REQUIRE(solver.start(matrix, {whole.data(), 3, 12}, solver.workspace) == Status::ok);
  CHECK(solver.solve() == Status::ok);
  CHECK(std::fabs(solver.value(0) - 2) < 1e-4F);
  CHECK(std::fabs(solver.value(1) - 1.7320508F) < 1e-4F);
  CHECK(std::fabs(solver.value(2) - 1.7320508F) < 1e-4F);
  for (const std::uint32_t units : {1U, 3000U}) {
    REQUIRE(solver.start(matrix, {sliced.data(), 3, 12}, solver.workspace) == Status::ok);
    Budget dropped(5000);
    CHECK(!solver.run(dropped));
    REQUIRE(solver.start(matrix, {sliced.data(), 3, 12}, solver.workspace) == Status::ok);
    CHECK(run_sliced(solver, units) > 10);
    CHECK(sliced == whole);
  }
}

TEST_CASE("the SDP is proved, alike in any slices") {
  const Square loose = Square::random(19, 1, 1, 0.1F), clear = Square::random(19, 2, 1, 0.6F);
  Stage<SdpSolver> solver(19U, 8U);
  for (const Square* square : {&loose, &clear}) {
    for (const bool balanced : {false, true}) {
      const DenseMatrix matrix = square->view();
      SdpSettings settings;
      settings.balanced = balanced;
      REQUIRE(solver.start(matrix, solver.workspace, settings) == Status::ok);
      CHECK(solver.solve() == Status::ok);
      CHECK(solver.certified());
      CHECK((solver.rank() == 1) == (square == &clear && !balanced));
      const Precise objective = solver.objective(), bound = solver.upper_bound();
      const std::vector<float> scores(solver.scores(), solver.scores() + 19);
      CHECK(bound > objective);
      CHECK(bound < objective * precise(1.0001F));

      REQUIRE(solver.start(matrix, solver.workspace, settings) == Status::ok);
      CHECK(run_sliced(solver, balanced ? 1 : 3000) > 10);
      CHECK(solver.objective() == objective);
      CHECK(solver.upper_bound() == bound);
      CHECK(std::equal(scores.begin(), scores.end(), solver.scores()));
    }
  }
}

TEST_CASE("the bound holds for a pentagon, finished or not, at any scale") {
  for (const float scale : {1.0F, 1e-20F, 1e20F}) {
    const Square pentagon = Square::ring(5, -scale);
    const DenseMatrix matrix = pentagon.view();
    const Precise optimum = precise(8.09017F * scale);  // 10 cos(pi / 5)
    Stage<SdpSolver> solver(5U, 4U);
    for (const std::uint32_t sweeps : {2U, 1000U}) {
      SdpSettings settings;
      settings.start = SdpStart::random;
      settings.max_sweeps = sweeps;
      REQUIRE(solver.start(matrix, solver.workspace, settings) == Status::ok);
      CHECK(solver.solve() == (sweeps == 2 ? Status::not_converged : Status::ok));
      CHECK(solver.certified() == (sweeps != 2));
      CHECK(solver.has_bound());
      CHECK(solver.upper_bound() > optimum);
    }
    CHECK(solver.upper_bound() < optimum * precise(1.0001F));
  }
}

TEST_CASE("a split is unique, tied or unproved") {
  const auto tightness = [](const Square& square, const std::vector<std::uint8_t>& groups, bool balanced) {
    const DenseMatrix matrix = square.view();
    Stage<SplitCertificate> certificate(square.size);
    certificate.start(matrix, groups.data(), certificate.workspace, balanced);
    run_sliced(certificate, 500);
    return certificate.tightness();
  };
  Square clear = Square::random(18, 1, 1, 0.6F);
  std::vector<std::uint8_t> groups = parities(18);
  CHECK(tightness(clear, groups, false) == Tightness::unique);

  // A large mean makes one group best, unless the groups must balance.
  for (float& value : clear.values) value += 3;
  CHECK(tightness(clear, groups, false) == Tightness::unproved);
  CHECK(tightness(clear, groups, true) == Tightness::unique);
  CHECK(tightness(clear, std::vector<std::uint8_t>(18), true) == Tightness::unproved);
  std::swap(groups[0], groups[1]);
  CHECK(tightness(clear, groups, true) == Tightness::unproved);

  // Two separate pairs can flip on their own.
  Square pairs(4);
  pairs.at(0, 1) = pairs.at(1, 0) = pairs.at(2, 3) = pairs.at(3, 2) = -1;
  CHECK(tightness(pairs, parities(4), false) == Tightness::optimal);
  CHECK(tightness(Square(4), parities(4), false) == Tightness::optimal);
}

TEST_CASE("solvers refuse what they cannot do") {
  const Square ring = Square::ring(4, 1);
  const DenseMatrix matrix = ring.view();
  float vectors[20];
  Stage<EigenSolver> eigen(4U, 5U);
  CHECK(eigen.solve() == Status::not_initialised);
  CHECK(eigen.start(matrix, {vectors, 0, 4}, eigen.workspace) == Status::bad_config);
  CHECK(eigen.start(matrix, {vectors, 5, 4}, eigen.workspace) == Status::bad_config);
  CHECK(eigen.start(matrix, {vectors, 2, 4}, {}) == Status::buffer_too_small);

  Stage<SdpSolver> sdp(4U, 2U), short_sdp(3U, 2U), flat(4U, 1U);
  CHECK(sdp.solve() == Status::not_initialised);
  CHECK(sdp.start(DenseMatrix(), sdp.workspace) == Status::no_data);
  CHECK(sdp.start(matrix, short_sdp.workspace) == Status::buffer_too_small);
  CHECK(sdp.start(matrix, flat.workspace) == Status::bad_config);
  const float lopsided[4] = {1, 1, 1, 4};
  SdpSettings settings;
  settings.balanced = true;
  settings.weights = lopsided;
  CHECK(sdp.start(matrix, sdp.workspace, settings) == Status::bad_config);

  Square broken = ring;
  broken.at(1, 0) = broken.at(0, 1) = NAN;
  const DenseMatrix unchecked = broken.view();
  REQUIRE(sdp.start(unchecked, sdp.workspace) == Status::ok);
  CHECK(sdp.solve() == Status::not_finite);
}

}  // namespace
}  // namespace bitflock::test
