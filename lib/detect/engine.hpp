#pragma once

#include "bitflock/detector.hpp"
#include "detect/graph_source.hpp"
#include "detect/kmeans.hpp"
#include "detect/spectral.hpp"
#include "detect/stream_source.hpp"
#include "detect/tracker.hpp"

namespace bitflock::detail {

// A Detector's state, and the order of its stages.
class Engine {
 public:
  Engine(const Config& config, const Stages& stages, const DetectorMemory& memory);

  // Null unless the input is of that kind.
  StreamSource* stream() const;
  GraphSource* graph() const;

  // Drops the solve under way, if any.
  void restart();
  bool run(Budget& budget);
  bool solving() const { return state_.resume != 0; }

  bool residual(Residual& residual);

  const Scene& scene() const { return scene_; }
  const Result& result() const { return published_; }

 private:
  bool run_job(Job* job, void* memory, Budget& budget);
  bool grow();
  void judge();

  struct State {
    ResumePoint resume = 0;
    bool job_begun = false;
    bool grown_too_far = false;
    std::uint8_t group = 0;
    std::uint8_t splits = 0;  // Groups that hold more than one.
    float evidence = 0;
    SpectralEmbedding embedding;
    KMeans kmeans;
    GroupTable table;
    Margins margins;
    Tracker tracker;
  } state_;
  Job* polarity_;
  Job* split_;
  Result published_;
  Scene scene_;
};

}  // namespace bitflock::detail
