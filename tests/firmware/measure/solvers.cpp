// Both solvers on a dense matrix of 128 rows with two noisy groups: whole, and in their smallest slices.

#include <algorithm>

#include "bitflock/eigensolver.hpp"
#include "bitflock/matrix.hpp"
#include "bitflock/random.hpp"
#include "bitflock/sdp.hpp"
#include "measure.hpp"

namespace {

using namespace bitflock;

constexpr std::uint32_t kSize = 128, kRank = 8;

float entries[kSize * kSize], vectors[2 * kSize];
alignas(kBufferAlignment) unsigned char memory[48 * 1024];
EigenSolver eigen;
SdpSolver sdp;

void plant(float signal) {
  Random random;
  for (std::uint32_t i = 0; i < kSize; ++i) {
    for (std::uint32_t j = 0; j < i; ++j) {
      entries[i * kSize + j] = entries[j * kSize + i] = random.uniform() - 0.5F + ((i + j) % 2 == 0 ? signal : -signal);
    }
  }
}

template <class Job>
std::uint64_t longest_slice(Job& job) {
  std::uint64_t longest = 0;
  bool done = false;
  while (!done) {
    Budget budget(1);
    longest = std::max(longest, test::count_instructions([&] { done = job.run(budget); }));
  }
  return longest;
}

}  // namespace

int main() {
  const DenseMatrix matrix(entries, kSize);
  plant(0.15F);
  Budget unlimited;
  vectors[0] = 1;
  test::measure("dense_product_p128", 1, [&] { matrix.multiply(vectors, vectors + kSize, 0, unlimited); });

  Arena eigen_arena(memory), sdp_arena(memory);
  const auto eigen_workspace = EigenSolver::carve(eigen_arena, kSize, 2);
  const auto sdp_workspace = SdpSolver::carve(sdp_arena, kSize, kRank);
  bool right =
      sdp_arena.used() <= sizeof memory && eigen.start(matrix, {vectors, 1, kSize}, eigen_workspace) == Status::ok;
  test::measure("eigenvector_p128", 1, [&] { right = right && eigen.solve() == Status::ok; });

  right = right && sdp.start(matrix, sdp_workspace) == Status::ok;
  test::measure("sdp_rank_one_p128", 1, [&] { right = right && sdp.solve() == Status::ok && sdp.rank() == 1; });

  // A core without a floating-point unit would take too long over the rest.
#if defined(__ARM_FP)
  right = right && eigen.start(matrix, {vectors, 2, kSize}, eigen_workspace) == Status::ok;
  test::report("eigen_slice_p128", longest_slice(eigen));

  plant(0.08F);
  SdpSettings settings;
  settings.balanced = true;
  settings.tolerance = 1e-3F;
  right = right && sdp.start(matrix, sdp_workspace, settings) == Status::ok;
  test::report("sdp_slice_p128", longest_slice(sdp));
  right = right && sdp.certified() && sdp.rank() == kRank;
#endif
  return right ? 0 : 1;
}
