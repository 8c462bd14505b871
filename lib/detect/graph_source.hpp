#pragma once

#include "detect/source.hpp"

namespace bitflock::detail {

// The caller's matrix with its diagonal removed, times a factor that brings it to a safe size and may negate it.
class GraphView final : public Operator {
 public:
  explicit GraphView(std::uint32_t size, float* loops) : Operator(size), diagonal(loops) {}

  std::uint32_t multiply(Block x, Block y, std::uint32_t cursor, Budget& budget) const override;
  Row row(std::uint32_t index, float* scratch) const override;

  const Operator* graph = nullptr;
  float* diagonal;
  float factor = 1;
  bool has_loops = false;
  // If set, a product takes one vector and fills in only the rows where this is not 0. So testing every group costs
  // no more than testing the whole graph.
  const float* wanted = nullptr;
  float* row_scratch = nullptr;

 private:
  std::uint32_t multiply_wanted(const float* x, float* y, std::uint32_t index, Budget& budget) const;
};

// A graph's noise is in its edges. The test for groups is the Bethe Hessian, in a form that takes any weights, on what
// is left once the nodes' degrees are accounted for.
class GraphSource final : public Source {
 public:
  GraphSource(Scene& scene, float* diagonal) : scene_(scene), view_(scene.size(), diagonal) {}

  void set(const Operator& graph) { view_.graph = &graph; }
  bool ready() const { return view_.graph != nullptr; }

  void restart() override {
    resume_ = look_resume_ = 0;
    view_.wanted = nullptr;
  }
  bool prepare(Budget& budget) override;
  // Where kEveryone shows no groups, it looks for groups that avoid each other, and for those negates the matrix.
  bool test(std::uint32_t group, Budget& budget, float& evidence) override;
  float effective_samples(std::uint32_t /*channel*/) const override { return 0; }
  // The test itself, on the matrix as it stands.
  bool look(std::uint32_t group, Budget& budget, float& evidence);

 private:
  std::uint32_t survey(std::uint32_t node);
  void start_fit(std::uint32_t group);
  void improve_fit();
  std::uint32_t measure_row(std::uint32_t node);
  void start_search();

  Scene& scene_;
  GraphView view_;
  ResumePoint resume_ = 0, look_resume_ = 0;
  bool by_degree_ = false;  // Expected weights follow the degrees, and not just the mean.
  std::uint32_t index_ = 0;
  float evenness_ = 0;  // The smallest weight over the largest, squared.
  float members_ = 0;
  float sign_ = 1;  // Of the expected weights.
  float avoidance_ = 0;
  struct Sums {
    float smallest, largest, weight, size;  // Of the caller's entries.
    float expected2, expected4;             // Powers of the fitted gains.
    float variance, variance2;              // Of each row's residual, and its square.
    float fourth_power, magnitude;          // Of all residuals; and the squared entries themselves.
  } sums_ = {};
};

}  // namespace bitflock::detail
