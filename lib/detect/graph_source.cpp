#include "detect/graph_source.hpp"

#include <algorithm>
#include <cmath>

#include "detect/graph_view.hpp"
#include "detect/group_table.hpp"
#include "detect/job.hpp"
#include "kernels/vector.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

constexpr std::uint32_t kFitSweeps = 10;

// A graph's noise is in its edges. The test for groups is the Bethe Hessian, in a form that takes any weights, on what
// is left once the nodes' degrees are accounted for.
class GraphSource {
 public:
  GraphSource(Scene& scene, const GraphMemory& memory) : scene_(scene), view_(*scene.graph, memory.diagonal) {}

  // Sets the scene's matrix, and labels each node 0 or with the reason why it takes no part.
  bool run(Budget& budget);
  // Where kEveryone shows no groups, it looks for groups that avoid each other, and for those negates the matrix.
  bool test(float members, Budget& budget);
  // The test itself, on the matrix as it stands.
  bool look(float members, Budget& budget);

 private:
  std::uint32_t survey(std::uint32_t node);
  void start_fit();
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
  float sign_ = 1;        // Of the expected weights.
  float attraction_ = 0;  // The evidence before the matrix was negated.
  struct Sums {
    float smallest, largest, weight, size;  // Of the caller's entries.
    float expected2, expected4;             // Powers of the fitted gains.
    float variance;                         // Of each row's residual.
    float fourth_power, magnitude;          // Of all residuals; and the squared entries themselves.
  } sums_ = {};
};

bool GraphSource::run(Budget& budget) {
  BITFLOCK_BEGIN(resume_);
  sums_.smallest = kLargestEntry;
  for (index_ = 0; index_ < scene_.size(); ++index_) BITFLOCK_SPEND(survey(index_));
  // Fourth powers of the entries must stay in range.
  view_.factor = sums_.largest > 1e-36F ? 1 / sums_.largest : 1;
  evenness_ = square(std::min(sums_.smallest * view_.factor, 1.0F));
  by_degree_ = !scene_.named_model() && std::fabs(sums_.weight) >= 0.2F * sums_.size;
  scene_.matrix = &view_;
  BITFLOCK_END;
}

std::uint32_t GraphSource::survey(std::uint32_t node) {
  const Row row = view_.graph->row(node, scene_.memory.scratch);
  float loop = 0, largest = 0, weight = 0, size = 0;
  for (std::uint32_t entry = 0; entry < row.count; ++entry) {
    const float value = row.values[entry];
    if (row.column(entry) == node) {
      loop = value;
      continue;
    }
    largest = std::max(largest, std::fabs(value));
    if (value != 0) sums_.smallest = std::min(sums_.smallest, std::fabs(value));
    weight += value;
    size += std::fabs(value);
  }
  view_.diagonal[node] = loop;
  view_.has_loops |= loop != 0;
  sums_.largest = std::max(sums_.largest, largest);
  sums_.weight += weight / static_cast<float>(scene_.size());
  sums_.size += size / static_cast<float>(scene_.size());
  // A named model fixes the groups' sizes, so there every node needs a place.
  const bool takes_part = largest != 0 || scene_.named_model();
  scene_.memory.labels[node] = takes_part ? 0 : label_for(Reason::no_edges);
  scene_.result.assigned += takes_part ? 1 : 0;
  return row_cost(row);
}

bool GraphSource::test(float members, Budget& budget) {
  BITFLOCK_BEGIN(resume_);
  BITFLOCK_AWAIT(look(members, budget));
  view_.wanted = nullptr;
  if (scene_.group != kEveryone || scene_.evidence > 1 || scene_.config.model == Model::dense_subgraph) BITFLOCK_FINISH;
  attraction_ = scene_.evidence;
  view_.factor = -view_.factor;
  BITFLOCK_AWAIT(look(members, budget));
  scene_.result.avoiding = scene_.evidence > 1;
  if (!scene_.result.avoiding) {
    scene_.evidence = attraction_;
    view_.factor = -view_.factor;
  }
  BITFLOCK_END;
}

bool GraphSource::look(float members, Budget& budget) {
  const std::uint32_t group = scene_.group;
  float& evidence = scene_.evidence;
  const std::uint32_t size = scene_.size(), pass = kernels::pass_cost(size);
  BITFLOCK_BEGIN(look_resume_);
  members_ = members;
  for (index_ = 0; index_ < size; ++index_) scene_.memory.scale[index_] = scene_.in_group(index_, group) ? 1 : 0;
  view_.wanted = group != kEveryone ? scene_.memory.scale : nullptr;
  view_.row_scratch = scene_.memory.gains[1];
  BITFLOCK_SPEND(2 * pass);
  BITFLOCK_AWAIT(scene_.multiply(scene_.memory.scale));
  BITFLOCK_SPEND(6 * pass);
  start_fit();
  for (index_ = 0; by_degree_ && index_ < kFitSweeps; ++index_) {
    BITFLOCK_SPEND(4 * pass);
    improve_fit();
  }
  BITFLOCK_SPEND(3 * pass);
  kernels::multiply_each(scene_.memory.pattern, scene_.memory.gains[0], scene_.memory.gains[0], size);
  sums_ = {};
  sums_.expected2 = kernels::sum(scene_.memory.pattern, size);
  sums_.expected4 = kernels::dot(scene_.memory.pattern, scene_.memory.pattern, size);
  for (index_ = 0; index_ < size; ++index_) BITFLOCK_SPEND(measure_row(index_));
  evidence = 0;
  if (!(sums_.variance > 1e-6F * sums_.magnitude)) BITFLOCK_FINISH;  // The fit is exact but for rounding.
  BITFLOCK_SPEND(3 * pass);
  start_search();
  BITFLOCK_AWAIT(scene_.solver.run(budget));
  evidence = std::max((scene_.solver.value(0) + scene_.noise_offset) / (scene_.noise_edge + scene_.noise_offset), 0.0F);
  BITFLOCK_END;
}

// The expected weight of an edge is sign_ g_i g_j. The pattern holds the degrees, and the first gains g.
void GraphSource::start_fit() {
  const std::uint32_t size = scene_.size();
  float* degrees = scene_.memory.pattern;
  kernels::multiply_each(degrees, degrees, scene_.memory.scale, size);
  const float total = kernels::sum(degrees, size);
  sign_ = total < 0 ? -1 : 1;
  kernels::scale(scene_.memory.gains[0], square_root(sign_ * total / (members_ * (members_ - 1))), scene_.memory.scale,
                 size);
}

// Moves g towards giving each node its degree without a loop: g_i (sum g - g_i) = degree_i.
void GraphSource::improve_fit() {
  float* gains = scene_.memory.gains[0];
  const float *degrees = scene_.memory.pattern, total = kernels::sum(gains, scene_.size());
  for (std::uint32_t i = 0; i < scene_.size(); ++i) {
    gains[i] = 0.5F * (gains[i] + std::max(sign_ * degrees[i], 0.0F) / std::max(total - gains[i], 1e-12F));
  }
}

// Leaves the sum of the row's squared residuals in the diagonal. Absent edges are counted in bulk.
std::uint32_t GraphSource::measure_row(std::uint32_t node) {
  scene_.memory.diagonal[node] = 0;
  if (scene_.memory.scale[node] == 0) return 20;
  const Row row = scene_.read(node);
  const float *gains = scene_.memory.gains[0], gain = sign_ * gains[node], gain2 = gain * gain;
  float second = gain2 * (sums_.expected2 - gain2), fourth = square(gain2) * (sums_.expected4 - square(gain2));
  const float magnitude = second;
  for (std::uint32_t entry = 0; entry < row.count; ++entry) {
    const std::uint32_t other = row.column(entry);
    const float expected = gain * gains[other];
    const float residual2 = square(row.values[entry] - expected), expected2 = square(expected);
    const float counted = other != node ? scene_.memory.scale[other] : 0;
    second += counted * (residual2 - expected2);
    fourth += counted * (square(residual2) - square(expected2));
  }
  second = std::max(second, 0.0F);
  scene_.memory.diagonal[node] = second;
  sums_.fourth_power += std::max(fourth, 0.0F);
  sums_.magnitude += magnitude;
  sums_.variance += second;
  return 60;
}

// With q each row's variance and r^2 the rate at which it spreads along paths, noise keeps the eigenvalues of
// residual - Diag(q) / r below r - step / r. For a sparse unweighted graph, step is 1 and this is the Bethe Hessian.
// A step of 0 is safe for any weights, so it fades as they grow unlike.
void GraphSource::start_search() {
  const std::uint32_t size = scene_.size();
  float* diagonal = scene_.memory.diagonal;
  const float step = evenness_ * sums_.fourth_power / sums_.variance;
  const float radius =
      square_root(std::max(kernels::dot(diagonal, diagonal, size) / kernels::sum(diagonal, size) - step, step));
  for (std::uint32_t i = 0; i < size; ++i)
    diagonal[i] = sign_ * square(scene_.memory.gains[0][i]) - diagonal[i] / radius;
  // The Tracy-Widom quantile for a single look, with a little more for graphs too sparse to follow that law closely.
  const float spread = exponential(logarithm(0.8F * scene_.surprise / members_) * (2.0F / 3));
  scene_.noise_edge = radius * (1.02F + spread) - step / radius;
  scene_.noise_offset = radius + step / radius;
  scene_.start_pattern_search(1, -sign_, scene_.noise_edge + 0.1F * radius);
}

}  // namespace

bool survey_graph(Scene& scene) { return run_job<GraphSource, GraphMemory>(scene, scene.memory.source); }

bool test_graph(float members, Scene& scene) {
  return object_in<GraphSource>(scene.memory.source).test(members, scene.budget);
}

void retest_graph(float members, Scene& scene) {
  object_in<GraphSource>(scene.memory.source).look(members, scene.budget);
}

// A node's affinities with two groups are independent. Their unit is what is left of the row's variance, per entry,
// once the groups explain what they can.
float graph_noise(Scene& scene, const Row& row, std::uint32_t /*channel*/) {
  float explained = 0;
  for (Group& group : groups_of(scene)) {
    if (!group.usable) continue;
    group.variance = 1 / group.others;
    explained += square(group.affinity) * group.others;
  }
  // A perfect fit to little data is luck: the floor is two entries' worth.
  const float nodes = scene.margins.channels, all = kernels::dot(row.values, row.values, row.count);
  return (larger(all - explained, 0) + 2 * all / nodes) / nodes;
}

}  // namespace bitflock::detail
