// The two files beside this one were saved by version 2 from a Veteran of each input. They must never be regenerated.

#include "support/embed.hpp"
#include "support/history.hpp"

BITFLOCK_EMBED(counts_v2, "core/accumulate/counts_v2.snapshot");
BITFLOCK_EMBED(moments_v2, "core/accumulate/moments_v2.snapshot");

namespace bitflock::test {
namespace {

TEST_CASE("version 2 snapshots load, have their contents written back, and their detectors go on") {
  for (const Input input : {Input::binary, Input::real}) {
    const bool real = input == Input::real;
    const Bytes file = real ? Bytes(moments_v2, moments_v2_end) : Bytes(counts_v2, counts_v2_end);
    OwnedDetector loaded(Veteran::config(input));
    REQUIRE(load_snapshot(loaded, reader_of(file)) == Status::ok);
    const Result& result = loaded.result();
    CHECK((result.verdict == Verdict::settled && result.firm == 8 && result.samples == Veteran::kSamples));
    CHECK(result.wild_values == (real ? 15 : 0));
    CHECK(loaded.groups() == Veteran::numbers());
    CHECK(loaded.channel(0).margin == (real ? 7.9375F : 7.59375F));
    CHECK(loaded.channel(1).wild_values == (real ? 6 : 0));
    // The header gives the size, which a later section has added to.
    constexpr std::uint32_t kHeader = detail::header_bytes(2), kPaddingAndChecksum = kSnapshotUnit;
    const Bytes written = snapshot_of(loaded, {"names", 5});
    CHECK(std::equal(file.begin() + kHeader, file.end() - kPaddingAndChecksum, written.begin() + kHeader));

    Veteran made(input);
    CHECK(follow(loaded, made.history, History::kPeriod) == 1);
    CHECK(loaded.groups() == Labels{0, 1, 0, 1, 0, 1, 0, 1});
  }
}

}  // namespace
}  // namespace bitflock::test
