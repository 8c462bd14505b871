#pragma once

#include <benchmark/benchmark.h>

#include <string>
#include <utility>

// What run.py expects of a benchmark. Its name is "work/case/contender". A contender that starts with "bitflock" gets a
// row in the table, beside the fastest of the others with the same work and case, if there are any. Times are CPU
// times unless UseRealTime() is set, and per item after state.SetItemsProcessed(). A contender that cannot run calls
// state.SkipWithError().
//
// run.py passes the built command in $BITFLOCK_COMMAND, and its --gset folder in $BITFLOCK_GSET.

namespace bitflock::bench {

// For `[[maybe_unused]] const bool registered = [] { add(...); return true; }();`. Build inputs inside `body`, so that
// a filtered run does not pay for them.
template <class Body>
benchmark::internal::Benchmark* add(const std::string& work, const std::string& instance, const std::string& contender,
                                    Body body) {
#if defined(__clang_analyzer__)  // It cannot see that the library keeps what it allocates here.
  benchmark::internal::Benchmark* keep(const std::string&, const void*);
  return keep(work + instance + contender, &body);
#else
  return benchmark::RegisterBenchmark((work + '/' + instance + '/' + contender).c_str(), std::move(body));
#endif
}

// The least ratio of the fastest peer's time to ours.
inline void target(benchmark::State& state, double ratio) { state.counters["target"] = ratio; }

// Each iteration needs `amount` of what the benchmark "limit/`resource`/machine" counts as items. The table gives the
// share of that limit reached. limits.cpp has "float multiply-adds", "double multiply-adds" and "bytes from L2", "L3"
// and "memory"; any file may add more.
inline void uses(benchmark::State& state, const std::string& resource, double amount) {
  state.counters["uses " + resource] = amount;
}

}  // namespace bitflock::bench
