#pragma once

#include <cstdint>

#include "bitflock/arena.hpp"
#include "bitflock/budget.hpp"
#include "bitflock/config.hpp"
#include "bitflock/operator.hpp"

namespace bitflock {

inline constexpr std::uint32_t kMaxExactChannels = 24;

// Splits channels in two under a named model, by the estimator that config.method names.
class Estimator {
 public:
  struct Workspace {
    float* scores;
  };

  static constexpr Workspace carve(Arena& arena, const Config& config) { return {arena.take<float>(config.channels)}; }

  // A method's code. Choosing it in a constant expression keeps the other methods out of the image.
  using Entry = bool (*)(Estimator&, Budget&);
  static constexpr Entry entry(Method method) {
    return method == Method::spectral ? &run_spectral : method == Method::sdp ? &run_sdp : &run_exact;
  }

  void start(const Operator& matrix, const Config& config, const Workspace& workspace, std::uint8_t* labels,
             Entry method);
  void start(const Operator& matrix, const Config& config, const Workspace& workspace, std::uint8_t* labels) {
    start(matrix, config, workspace, labels, entry(config.method));
  }

  bool run(Budget& budget);
  bool certified() const;
  bool unique() const;

 private:
  static bool run_spectral(Estimator& estimator, Budget& budget);
  static bool run_sdp(Estimator& estimator, Budget& budget);
  static bool run_exact(Estimator& estimator, Budget& budget);
};

}  // namespace bitflock
