#pragma once

#include <functional>
#include <memory>
#include <string>

#include "support/matrices.hpp"

namespace bitflock::bench {

// A doubly centred Gaussian block model. The SDP's optimum is the planted split when tight, and of higher rank if not.
struct Planted {
  int size;
  bool tight;

  std::string name() const { return "n = " + std::to_string(size) + (tight ? ", tight" : ", loose"); }

  Eigen::MatrixXf matrix() const {
    Eigen::MatrixXf values = test::planted(size, tight ? 1.5 : 0.5, 1);
    const Eigen::VectorXf means = values.rowwise().mean();
    const float mean = means.mean();
    for (int j = 0; j < size; ++j) values.col(j).array() -= (means.array() + means(j)) - mean;
    return values;
  }
};

inline constexpr Planted kPlanted[] = {{64, false}, {256, false}, {1024, false}, {64, true}, {256, true}, {1024, true}};

template <class Problem>
using Lazy = std::function<Problem&()>;

// Builds Problem(make()) when it is first needed, once for all contenders.
template <class Problem, class Make>
Lazy<Problem> lazily(Make make) {
  return [make, problem = std::make_shared<std::unique_ptr<Problem>>()]() -> Problem& {
    if (!*problem) *problem = std::make_unique<Problem>(make());
    return **problem;
  };
}

}  // namespace bitflock::bench
