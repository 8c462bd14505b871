#include "bitflock/planner.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "enumeration.hpp"

namespace bitflock::test {
namespace {

TEST_CASE("plans lie between the paper's bounds, and near the measured need") {
  // Samples for 90% at 64 channels: measured with an independent program, and by Theorem 3.3.
  const double rows[][4] = {
      {-1, 2, 5, 1078}, {0, 3, 14, 2260}, {-0.5, 1, 264, 22290}, {0, 1, 957, 71520}, {1, 2, 15856, 5076926}};
  for (const auto& [alpha, beta, measured, bound] : rows) {
    Plan plan;
    REQUIRE(make_plan({64, alpha, beta}, 0.9, Method::spectral, plan) == Status::ok);
    CHECK(near(plan.samples, measured, 0.2 * measured));
    CHECK(near(plan.upper_bound, bound, 1));
    CHECK(plan.bytes > 64 * 63 / 2 * sizeof(std::uint32_t));
    CHECK(plan.lower_bound > 0);
    CHECK(plan.lower_bound < plan.samples);
    Plan surer;
    REQUIRE(make_plan({64, alpha, beta}, 0.999999, Method::spectral, surer) == Status::ok);
    CHECK(surer.samples > 2 * plan.samples);
  }
}

TEST_CASE("plans at the edges") {
  Plan plan;
  CHECK(make_plan({64, 1, 1}, 0.9, Method::spectral, plan) == Status::bad_config);
  CHECK(make_plan({64, 0, 1}, 1, Method::spectral, plan) == Status::bad_config);
  CHECK(make_plan({64, 0, 1, 64}, 0.9, Method::spectral, plan) == Status::bad_config);
  CHECK(make_plan({64, 0, NAN}, 0.9, Method::spectral, plan) == Status::bad_config);
  CHECK(make_plan({64, 0, 1e-9}, 0.9, Method::spectral, plan) == Status::too_large);
  CHECK(make_plan({64, 90, 100}, 0.9, Method::spectral, plan) == Status::too_large);
  REQUIRE(make_plan({64, -100, 100}, 0.99, Method::spectral, plan) == Status::ok);
  CHECK(plan.samples == 1);
  // Here a sample tells all or nothing, on the toss of a coin.
  REQUIRE(make_plan({64, 0, 100}, 0.99, Method::spectral, plan) == Status::ok);
  CHECK(near(plan.samples, 7, 1));
  REQUIRE(make_plan({64, 0, 1, 10}, 0.9, Method::spectral, plan) == Status::ok);
  CHECK(std::isnan(plan.upper_bound));
}

}  // namespace
}  // namespace bitflock::test
