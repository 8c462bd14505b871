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

#if defined(__AVX2__)
#if defined(__AVX512VNNI__)
using Words = __v16si;
Words add_pair_products(Words sum, Words words) {
  return Words(_mm512_dpwssd_epi32(__m512i(sum), __m512i(sum), __m512i(words)));
}
#else
using Words = __v8si;
Words add_pair_products(Words sum, Words words) {
  return Words(_mm256_add_epi32(__m256i(sum), _mm256_madd_epi16(__m256i(sum), __m256i(words))));
}
#endif

void word_multiply_adds(benchmark::State& state) {
  constexpr int kSums = 12, kRounds = 1000;
  Words sums[kSums];
  for (int i = 0; i < kSums; ++i) sums[i] = Words{} + i;
  for ([[maybe_unused]] auto _ : state) {
    for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
      for (Words& sum : sums) sum = add_pair_products(sum, Words{} + 0x30003);
    }
  }
  for (const Words sum : sums) benchmark::DoNotOptimize(sum);
  state.SetItemsProcessed(state.iterations() * kSums * kRounds * std::int64_t{sizeof(Words) / 2});
}
#endif

void read_bytes(benchmark::State& state, Eigen::Index bytes) {
  const Eigen::VectorXi data = Eigen::VectorXi::Ones(bytes / 4);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(data.sum());
  state.SetItemsProcessed(state.iterations() * bytes);
}

[[maybe_unused]] const bool registered = [] {
  add("limit", "float multiply-adds", "machine", multiply_adds<float>);
  add("limit", "double multiply-adds", "machine", multiply_adds<double>);
#if defined(__AVX2__)
  add("limit", "16-bit multiply-adds", "machine", word_multiply_adds);
#endif
  add("limit", "bytes from L2", "machine", [](benchmark::State& state) { read_bytes(state, 128 << 10); });
  add("limit", "bytes from L3", "machine", [](benchmark::State& state) { read_bytes(state, 4 << 20); });
  add("limit", "bytes from memory", "machine", [](benchmark::State& state) { read_bytes(state, 512 << 20); });
  return true;
}();

}  // namespace
}  // namespace bitflock::bench
