// The two files beside this one were saved by version 1 from the streams below. They must never be regenerated.

#include <cmath>

#include "support/embed.hpp"
#include "support/flash_model.hpp"
#include "support/streams.hpp"

BITFLOCK_EMBED(counts_v1, "core/accumulate/counts_v1.snapshot");
BITFLOCK_EMBED(moments_v1, "core/accumulate/moments_v1.snapshot");

namespace bitflock::test {
namespace {

// As totals() gives them, with the weights of version 0.1.0: eight steps of equal length to each half-life.
std::vector<std::uint32_t> totals_by_eighths(const Bits& bits, std::uint32_t half_life) {
  std::vector<std::uint32_t> all(1 + bits.channels * (bits.channels + 1) / 2);
  for (std::uint32_t time = 0; time < bits.count; ++time) {
    const std::uint32_t step = time % half_life / (half_life / 8);
    const auto weight = static_cast<std::uint32_t>(std::lround(std::exp2(15 + static_cast<float>(step) / 8)));
    auto total = all.begin();
    *total++ += weight;
    for (std::uint32_t row = 0; row < bits.channels; ++row) {
      *total++ += bits.get(time, row) ? weight : 0;
      for (std::uint32_t column = 0; column < row; ++column)
        *total++ += bits.get(time, row) != bits.get(time, column) ? weight : 0;
    }
    for (std::uint32_t& sum : all) sum /= (time + 1) % half_life == 0 ? 2 : 1;
  }
  return all;
}

TEST_CASE("a version 1 snapshot of counts loads, and a slot of its size still gets it byte for byte") {
  Counts loaded({11, 400});
  const Bytes file(counts_v1, counts_v1_end);
  REQUIRE(load_snapshot(*loaded, reader_of(file)) == Status::ok);
  CHECK(totals(*loaded) == totals_by_eighths(random_bits(11, 1000, 1, 2), 400));

  FlashModel flash({}, file.size());
  REQUIRE(save_to_flash(*loaded, flash.slots(), {"names", 5}) == Status::ok);
  Bytes written;
  for (std::uint32_t at = kFlashSealBytes; at < flash.slot_bytes(); ++at) written.push_back(flash.cells[0][at].value);
  CHECK(written == file);
}

TEST_CASE("a version 1 snapshot of moments loads, and its stream goes on") {
  Moments made({5, 0, 50}), loaded({5, 0, 50});
  const Bits present = random_bits(5, 300, 2, 2);
  add(made, readings(5, 300, 1), &present);
  const Bytes file(moments_v1, moments_v1_end);
  REQUIRE(load_snapshot(*loaded, reader_of(file)) == Status::ok);
  const std::vector<float> more = readings(5, 20, 3);
  CHECK(largest_error(correlations(add(loaded, more)), correlations(add(made, more))) < 1e-5F);
  CHECK(largest_error(summaries(*loaded), summaries(*made)) < 1e-4F);
}

}  // namespace
}  // namespace bitflock::test
