// What the solves on the two kinds of accumulator do differently.

#include "confirm/gaps.hpp"
#include "detector/stream_solve.hpp"
#include "kernels/vector.hpp"

namespace bitflock::detail {
namespace {

template <class Memory>
class SourceSolve : public StreamSolve {
 protected:
  using StreamSolve::StreamSolve;
  ~SourceSolve() = default;

  typename Memory::Object& source() const { return engine_.template source<Memory>(); }

  void start_view() override { source().correlation.restart(); }
  bool view(Budget& budget) override { return source().correlation.run(budget); }
  const Operator& live_correlations() const override { return source().correlation; }
  void leave_out(std::uint32_t channel) const override { source().correlation.leave_out(channel); }
};

class CountSolve final : public SourceSolve<CountMemory> {
 public:
  explicit CountSolve(Engine& engine) : SourceSolve(engine) {}
};

class MomentSolve final : public SourceSolve<MomentMemory> {
 public:
  explicit MomentSolve(Engine& engine) : SourceSolve(engine), coverage_{&source().totals} {}

  void copy_overlaps(std::uint32_t channel, std::uint16_t* overlaps) const override {
    for (std::uint32_t other = 0; has_gaps_ && other < channel; ++other) {
      overlaps[triangle_size(channel) + other] = Coverage::encode(coverage_.overlap(channel, other));
    }
  }
  void read_copy(const CopyMemory& copy) override {
    StreamSolve::read_copy(copy);
    coverage_.copied = copy.overlaps;
  }

 private:
  void start_view() override {
    has_gaps_ = coverage_.has_gaps();
    result_.wild_values = source().totals.wild_values();
    SourceSolve::start_view();
  }

  bool allow_for_gaps(Budget& budget) override {
    if (!has_gaps_) return true;
    BITFLOCK_BEGIN(step_resume_);
    BITFLOCK_RUN(GapSurvey, coverage_, partition_, fitted_.noise);
    fits_ = static_cast<std::uint8_t>(stage<GapSurvey>().fits_needed());
    if (fits_ == 1) BITFLOCK_FINISH;
    kernels::fill(fitted_.model.arrays.gains, 0, partition_.size);
    kernels::fill(fitted_.model.arrays.loadings, 0, partition_.size);
    fitted_.matrix = make_in<CompletedMatrix>(&completed_, *matrix_, coverage_, fitted_.model, source().completed_row);
    BITFLOCK_END;
  }

  bool check_gaps(Budget& budget) override {
    if (fits_ == 1) return true;
    BITFLOCK_BEGIN(step_resume_);
    BITFLOCK_RUN(GapCheck, coverage_, fitted_.model, tests().scan.links, memory().aside);
    findings_.misfit.unknown_pairs = stage<GapCheck>().found();
    BITFLOCK_END;
  }

  Coverage coverage_;
  bool has_gaps_ = false;
  Opaque<0, sizeof(CompletedMatrix)> completed_;
};

}  // namespace

Solve* begin_count_solve(Engine& engine) { return make_in<CountSolve>(&engine.source<CountMemory>().solve, engine); }
Solve* begin_moment_solve(Engine& engine) { return make_in<MomentSolve>(&engine.source<MomentMemory>().solve, engine); }

}  // namespace bitflock::detail
