#pragma once

#include <cstdint>

#include "bitflock/arena.hpp"
#include "bitflock/budget.hpp"
#include "bitflock/config.hpp"
#include "bitflock/detail/estimator_parts.hpp"
#include "bitflock/operator.hpp"

namespace bitflock {

inline constexpr std::uint32_t kMaxExactChannels = 24;

// Splits channels in two under a named model, by the estimator that config.method names (see docs/models.md). Group 1
// gets config.size channels, or half of them rounded down. Only the papers' sign rule, for equal halves without
// config.refine, may give other sizes.
class Estimator {
 public:
  struct Workspace {
    float* scratch = nullptr;
    float* degrees = nullptr;
    float* scores = nullptr;
    detail::SwapSearch::Workspace swaps;
    detail::SpectralWorkspace spectral;
    detail::RelaxationWorkspace sdp;
    detail::Enumeration::Workspace exact;
  };

  // About 7 floats a channel, and for the SDP what SdpSolver takes.
  static constexpr Workspace carve(Arena& arena, const Config& config) {
    const std::uint32_t channels = config.channels;
    Workspace workspace;
    workspace.scratch = arena.take<float>(channels);
    workspace.degrees = arena.take<float>(channels);
    if (config.method == Method::exact) {
      workspace.exact = detail::Enumeration::carve(arena, channels);
      return workspace;
    }
    workspace.scores = arena.take<float>(channels);
    Arena rounding = arena;
    workspace.swaps = detail::SwapSearch::carve(rounding, channels);
    if (config.method == Method::spectral) {
      workspace.spectral = detail::SpectralWorkspace::carve(arena, channels);
    } else {
      workspace.sdp = detail::RelaxationWorkspace::carve(rounding, channels, config.rank);
    }
    arena.cover(rounding);
    return workspace;
  }

  // A method's code. Choosing it in a constant expression keeps the other methods out of the image.
  using Entry = bool (*)(Estimator&, Budget&);
  static constexpr Entry entry(Method method) {
    return method == Method::spectral ? &run_spectral : method == Method::sdp ? &run_sdp : &run_exact;
  }

  // Begins a solve, and drops any under way. `matrix` is the uncentred second moment of the spins, or the adjacency;
  // its diagonal is ignored. It has config.channels rows, at least 2, more than config.size, and for Method::exact at
  // most kMaxExactChannels. `labels` gets a 0 or 1 for each. They, and the workspace's memory, must outlive the solve,
  // and the Estimator must not move during it.
  void start(const Operator& matrix, const Config& config, const Workspace& workspace, std::uint8_t* labels,
             Entry method);
  void start(const Operator& matrix, const Config& config, const Workspace& workspace, std::uint8_t* labels) {
    start(matrix, config, workspace, labels, entry(config.method));
  }

  // True once the labels are final.
  bool run(Budget& budget);

  // Method::sdp only: the SDP was proved solved.
  bool certified() const { return certified_; }
  // And these labels are its only solution (Proposition 3.2), so no other split of these sizes is as likely.
  bool unique() const { return unique_; }

 private:
  static bool run_spectral(Estimator& estimator, Budget& budget);
  static bool run_sdp(Estimator& estimator, Budget& budget);
  static bool run_exact(Estimator& estimator, Budget& budget);

  void start_eigensolver();
  void start_sdp();
  void take_sdp_scores();
  void start_certificate();
  bool make_split(std::uint32_t candidates, Budget& budget);
  bool select(Budget& budget);
  void keep_if_best();

  Workspace workspace_;
  detail::SplitProblem problem_;
  detail::SwapSearch swaps_;
  detail::Enumeration enumeration_;
  Entry method_ = nullptr;
  std::uint8_t* labels_ = nullptr;
  std::uint32_t seed_ = 0;
  std::uint32_t index_ = 0;
  std::uint32_t candidate_ = 0;
  std::uint32_t threshold_ = 0;
  Precise best_ = 0;
  ResumePoint resume_ = 0;
  ResumePoint method_resume_ = 0;
  ResumePoint round_resume_ = 0;
  ResumePoint select_resume_ = 0;
  Model model_ = Model::ising;
  bool refine_ = false;
  bool certified_ = false;
  bool unique_ = false;
};

}  // namespace bitflock
