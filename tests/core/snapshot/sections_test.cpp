// The sections of version 2: damaged ones, impossible ones, and those of a later writer.

#include <cmath>

#include "support/forged.hpp"
#include "support/history.hpp"

namespace bitflock::test {
namespace {

// Under emulation, exhaustive loops take every so many cases. The stride is odd so that it meets every bit position.
#if defined(__arm__) || defined(__aarch64__)
constexpr std::uint32_t kStride = 101;
#else
constexpr std::uint32_t kStride = 1;
#endif

// Offsets in the snapshot of a Veteran with real input.
constexpr std::size_t kChannels = Veteran::kChannels;
constexpr std::size_t kOutliers = kHeaderBytes + kTimelineBytes + 116 * kChannels + 4 * kChannels * (kChannels - 1);
constexpr std::size_t kTracking = kOutliers + 8 + 12 * kChannels;
constexpr std::size_t kResult = kTracking + 24, kRecords = kTracking + 72, kStrengths = kRecords + 4 * kChannels;
constexpr std::size_t kEnd = kStrengths + 8 + 2 * kChannels;
constexpr std::uint32_t kNan = 0x7FC00000, kMinusOne = 0xBF800000, kTwo = 0x40000000, kRequired = 1U << 31;

// A good snapshot, and a detector in another state that must survive every refusal.
struct Bench {
  Bench() : good(snapshot_of(veteran.detector)) {
    follow(veteran.detector, veteran.history, 50);
    before = snapshot_of(veteran.detector);
  }

  // The refusal that both a load and a merge give without changing anything; otherwise ok.
  Status refusal(const Bytes& bytes) {
    const Status status = load_snapshot(veteran.detector, reader_of(bytes));
    const bool agree = merge_snapshot(veteran.detector, reader_of(bytes)) == status;
    return agree && snapshot_of(veteran.detector) == before ? status : Status::ok;
  }

  // With room for 8 more words, and these after its last section.
  Bytes extended(std::initializer_list<std::uint32_t> words) const {
    Bytes bytes(good.begin(), good.begin() + kEnd);
    bytes.resize(good.size() + kSnapshotUnit);
    std::size_t offset = kEnd - 4;
    for (const std::uint32_t word : words) bytes = forged(bytes, offset += 4, word);
    return forged(bytes, 44, static_cast<std::uint32_t>(bytes.size()));
  }

  Veteran veteran{Input::real};
  Bytes good, before;
};

TEST_CASE_FIXTURE(Bench, "every flipped bit and every cut is refused") {
  std::uint32_t accepted = 0;
  for (std::size_t bit = 0; bit < 8 * good.size(); bit += kStride) {
    Bytes bytes = good;
    bytes[bit / 8] ^= static_cast<std::uint8_t>(1U << bit % 8);
    accepted += refusal(bytes) == Status::ok ? 1U : 0U;
  }
  for (std::size_t size = 0; size < good.size(); size += kStride)
    accepted += refusal(Bytes(good.data(), good.data() + size)) == Status::snapshot_truncated ? 0U : 1U;
  CHECK(accepted == 0);
}

TEST_CASE_FIXTURE(Bench, "impossible sections are refused") {
  const auto size = static_cast<std::uint32_t>(good.size());
  const std::pair<std::size_t, std::uint32_t> forgeries[] = {
      {44, size - 4},  // Sizes that are no multiple of 32, too small and too large.
      {44, 0},
      {48, 1U << 30},
      {kOutliers, 2},  // Another section's tag, and lengths that do not suit.
      {kOutliers + 4, 3 * kChannels - 1},
      {kTracking, 1},
      {kTracking + 4, ~0U},
      {kOutliers + 8, kNan},  // The last outlier, its recurrence, and more wild values than samples.
      {kOutliers + 12, kMinusOne},
      {kOutliers + 12, kNan},
      {kOutliers + 16, Veteran::kSamples + 1},
      {kTracking + 8, 1},  // The groups that were asked for.
      {kTracking + 8, kMaxGroups + 1},
      {kResult, 0x02020003},  // No such verdict or obstacle, a verdict against its obstacle, and too many groups.
      {kResult, 0x0202FF01},
      {kResult, 0x02020202},
      {kResult, 0x02030002},
      {kResult, 0x03020002},
      {kResult + 4, 1U << 5},        // No such flag.
      {kResult + 8, kChannels + 1},  // Assigned, moved and firm channels.
      {kResult + 12, kChannels + 1},
      {kResult + 16, kChannels + 1},
      {kResult + 20, kNan},  // Evidence, doubt and effective samples.
      {kResult + 24, kTwo},
      {kResult + 28, kMinusOne},
      {kStrengths - 4, 2U << 16},  // No such group, reason or anchor; firm or moved without a group; no such flag.
      {kStrengths - 4, 35U << 16},
      {kStrengths - 4, 3U << 22},
      {kStrengths - 4, 32U << 16 | 1U << 28},
      {kStrengths - 4, 32U << 16 | 1U << 30},
      {kStrengths - 4, 1U << 31}};
  for (const auto& forgery : forgeries) {
    CAPTURE(forgery.first);
    CAPTURE(forgery.second);
    CHECK(refusal(forged(good, forgery.first, forgery.second)) == Status::snapshot_corrupt);
  }
  // Every size that ends within the totals or a section.
  for (std::uint32_t cut = 2 * kSnapshotUnit; cut < kEnd; cut += kSnapshotUnit) {
    if (cut - 4 == kTracking) continue;  // That leaves a whole snapshot without tracking.
    CHECK(refusal(forged(Bytes(good.data(), good.data() + cut), 44, cut)) == Status::snapshot_corrupt);
  }
}

TEST_CASE_FIXTURE(Bench, "whatever sections are accepted, a solve on them is sound and can be saved") {
  OwnedDetector loaded(Veteran::config(Input::real));
  std::uint32_t accepted = 0, harmed = 0;
  for (std::size_t bit = 8 * kOutliers; bit < 8 * kEnd; bit += kStride) {
    const std::size_t offset = bit / 32 * 4;
    if (load_snapshot(loaded, reader_of(forged(good, offset, word_at(good, offset) ^ 1U << bit % 32))) != Status::ok)
      continue;
    ++accepted;
    History history = veteran.history;
    follow(loaded, history, 50);
    const bool sound = std::isfinite(loaded.result().evidence) && loaded.result().groups <= 2;
    harmed += sound && load_snapshot(loaded, reader_of(snapshot_of(loaded))) == Status::ok ? 0U : 1U;
  }
  CHECK(accepted != 0);
  CHECK(harmed == 0);
}

TEST_CASE_FIXTURE(Bench, "a later writer's sections are skipped unless they are required") {
  CHECK(refusal(extended({kRequired | 7, 1, 5})) == Status::snapshot_too_new);
  CHECK(refusal(forged(good, 16, 3)) == Status::snapshot_too_new);  // A new kind,
  CHECK(refusal(forged(good, 52, 2)) == Status::snapshot_too_new);  // and a new flag.
  CHECK(refusal(extended({7, 100})) == Status::snapshot_corrupt);
  CHECK(refusal(extended({7, 0, 7, 0})) == Status::snapshot_corrupt);
  CHECK(refusal(forged(extended({}), good.size() + kSnapshotUnit - 8, 7)) == Status::snapshot_corrupt);

  REQUIRE(load_snapshot(veteran.detector, reader_of(extended({7, 2, kRequired, 1, 0, 9, 0}))) == Status::ok);
  CHECK(snapshot_of(veteran.detector) == good);
}

TEST_CASE_FIXTURE(Bench, "bytes that change while they are applied leave a detector as new") {
  struct Fickle {
    SnapshotReader readers[2];
    std::uint32_t starts;  // One for the header, and one for each pass.
  };
  const auto read = [](void* context, std::uint64_t offset, void* data, std::size_t size) {
    Fickle& fickle = *static_cast<Fickle*>(context);
    fickle.starts += offset == 0 ? 1 : 0;
    const SnapshotReader& reader = fickle.readers[fickle.starts == 4 ? 1 : 0];
    return reader.read(reader.context, offset, data, size);
  };
  Fickle fickle = {{reader_of(good), reader_of(before)}, 0};
  CHECK(load_snapshot(veteran.detector, {read, &fickle, good.size()}) == Status::io_failed);
  OwnedDetector fresh(Veteran::config(Input::real));
  CHECK(snapshot_of(veteran.detector) == snapshot_of(fresh));
}

}  // namespace
}  // namespace bitflock::test
