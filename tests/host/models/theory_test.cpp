#include <doctest/doctest.h>

#include <cmath>
#include <utility>
#include <vector>

#include "bitflock/ising_theory.hpp"
#include "bitflock/truth.hpp"
#include "enumeration.hpp"

namespace bitflock::test {
namespace {

TEST_CASE("moments, divergence and likelihood agree with enumeration") {
  for (const IsingModel& model : {IsingModel{10, -0.7, 1.3}, {11, 1, 2.5}, {9, 0.4, -2, 2}, {8, -30, 50, 1}}) {
    std::vector<std::uint8_t> labels(model.channels);
    plant_split(labels.data(), model.channels, model.size);
    const std::vector<double> law = ising_law(labels, model.alpha, model.beta);
    std::vector<std::uint8_t> swapped = labels;
    std::swap(swapped.front(), swapped.back());
    const std::vector<double> swapped_law = ising_law(swapped, model.alpha, model.beta);

    double sums[2] = {};
    double pairs[2] = {};
    double divergence = 0;
    double mean_log = 0;
    for (std::uint32_t state = 0; state < law.size(); ++state) {
      divergence += law[state] * std::log(law[state] / swapped_law[state]);
      mean_log += law[state] * std::log(law[state]);
      for (std::size_t i = 0; i < labels.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
          sums[labels[i] ^ labels[j]] += law[state] * spin(state, i) * spin(state, j);
          pairs[labels[i] ^ labels[j]] += law[state];
        }
      }
    }
    const IsingMoments moments = exact_moments(model);
    CHECK(near(moments.within, sums[0] / pairs[0], 1e-11));
    CHECK(near(moments.across, sums[1] / pairs[1], 1e-11));
    CHECK(near(swap_divergence(model), divergence, 1e-10));
    CHECK(near(log_likelihood(model, moments), mean_log, 1e-10));
  }
  CHECK(near(log_partition({500, 0, 0}), 500 * std::log(2.0), 1e-10));
}

TEST_CASE("moments, limits and phases match reference values") {
  const struct {
    IsingModel model;
    double within, across, limit;
    Phase phase;
  } rows[] = {
      {{10, -0.7, 1.3}, 0.2776520625, -0.2322482525, NAN, Phase::critical},
      {{64, 0, 1}, 0.0287114846, 0, 0.03125, Phase::disordered},
      {{256, -0.5, 1}, 0.0123032915, -0.0097721617, 0.0234375, Phase::disordered},
      {{256, 1, 2}, 0.7301080085, 0.7297659737, 0.000310784, Phase::ordered},
      {{256, 0, 3}, 0.7253600507, 0, 0.737125, Phase::decoupled},
      {{4000, -1, 2}, 0.7366883320, -0.7366683223, 1.47425, Phase::polarised},
  };
  for (const auto& [model, within, across, limit, kind] : rows) {
    const IsingMoments moments = exact_moments(model);
    CHECK(near(moments.within, within, 1e-9));
    CHECK(near(moments.across, across, 1e-9));
    CHECK(phase(model.alpha, model.beta) == kind);
    const double gap = limiting_gap(model.channels, model.alpha, model.beta);
    CHECK((std::isnan(limit) ? std::isnan(gap) : near(gap, limit, 3e-6 * limit)));
    const double lemma = (1 - 2.0 / model.channels) * (model.beta - model.alpha) * (within - across);
    CHECK(near(swap_divergence(model), lemma, 1e-8));
  }
}

TEST_CASE("ground states are the free energy's lowest points, and the Hessian is its curvature") {
  const struct {
    double alpha, beta;
    std::uint32_t count;
  } cases[] = {{0.3, 1, 1}, {-1, 2, 2}, {0.5, 2.2, 2}, {0, 3, 4}};
  for (const auto& row : cases) {
    const auto energy = [&](double x, double y) { return free_energy(row.alpha, row.beta, {x, y}); };
    double lowest = 0;
    for (int i = -100; i <= 100; ++i) {
      for (int j = -100; j <= 100; ++j) lowest = std::min(lowest, energy(i / 100.0, j / 100.0));
    }
    const GroundStates ground = ground_states(row.alpha, row.beta);
    REQUIRE(ground.count == row.count);
    for (std::uint32_t i = 0; i < ground.count; ++i) {
      constexpr double h = 1e-4;
      const auto [x, y] = ground.states[i];
      CHECK(energy(x, y) <= lowest + 1e-12);
      CHECK(near(ground.hessian_diagonal, (energy(x + h, y) - 2 * energy(x, y) + energy(x - h, y)) / (h * h), 1e-3));
      const double twist = energy(x + h, y + h) - energy(x + h, y) - energy(x, y + h) + energy(x, y);
      CHECK(near(ground.hessian_off_diagonal, twist / (h * h), 1e-3));
    }
  }
}

TEST_CASE("the fit inverts the exact moments") {
  for (const IsingModel& model : {IsingModel{64, 0, 1},
                                  {64, -1, 2},
                                  {200, 1, 2},
                                  {128, 0, 3},
                                  {31, 1.5, 1.5, 7},
                                  {3, 0.5, -1},
                                  {20, 2, 6},
                                  {1000, -0.7, 1.3}}) {
    IsingModel fitted{model.channels, 9, 9, model.size};
    REQUIRE(fit(fitted, exact_moments(model)) == Status::ok);
    CHECK(near(fitted.alpha, model.alpha, 1e-5));
    CHECK(near(fitted.beta, model.beta, 1e-5));
  }
  for (const IsingMoments& impossible : {IsingMoments{1, -1}, {1, 0}, {0.1, 0.9}, {NAN, 0}}) {
    IsingModel fitted{16, 9, 9};
    CHECK(fit(fitted, impossible) == Status::not_converged);
    CHECK(fitted.alpha == 9);
  }
}

}  // namespace
}  // namespace bitflock::test
