// The most that one thread of this machine can do, for the table's shares.

#include <Eigen/Core>

#include "bench.hpp"

namespace bitflock::bench {
namespace {

// Enough independent sums to hide the latency, and few enough to stay in registers.
template <class Scalar>
void multiply_adds(benchmark::State& state) {
  using Packet = typename Eigen::internal::packet_traits<Scalar>::type;
  constexpr int kSums = 12, kRounds = 1000;
  Packet factor = Eigen::internal::pset1<Packet>(Scalar{0.5}), sums[kSums];
  for (int i = 0; i < kSums; ++i) sums[i] = Eigen::internal::pset1<Packet>(static_cast<Scalar>(i + 3));
  for ([[maybe_unused]] auto _ : state) {
    for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
      for (Packet& sum : sums) sum = Eigen::internal::pmadd(sum, factor, factor);
    }
  }
  for (const Packet sum : sums) benchmark::DoNotOptimize(sum);
  state.SetItemsProcessed(state.iterations() * kSums * kRounds * Eigen::internal::packet_traits<Scalar>::size);
}

void read_bytes(benchmark::State& state, Eigen::Index bytes) {
  const Eigen::VectorXi data = Eigen::VectorXi::Ones(bytes / 4);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(data.sum());
  state.SetItemsProcessed(state.iterations() * bytes);
}

[[maybe_unused]] const bool registered = [] {
  add("limit", "float multiply-adds", "machine", multiply_adds<float>);
  add("limit", "double multiply-adds", "machine", multiply_adds<double>);
  add("limit", "bytes from L2", "machine", [](benchmark::State& state) { read_bytes(state, 128 << 10); });
  add("limit", "bytes from L3", "machine", [](benchmark::State& state) { read_bytes(state, 4 << 20); });
  add("limit", "bytes from memory", "machine", [](benchmark::State& state) { read_bytes(state, 512 << 20); });
  return true;
}();

}  // namespace
}  // namespace bitflock::bench
