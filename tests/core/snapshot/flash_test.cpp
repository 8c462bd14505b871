#include "core/snapshot/devices.hpp"

namespace bitflock::test {
namespace {

// Under emulation, exhaustive loops take every so many cases. The stride is odd so that it meets every bit position.
#if defined(__arm__) || defined(__aarch64__)
constexpr std::uint32_t kStride = 101;
#else
constexpr std::uint32_t kStride = 1;
#endif

constexpr FlashPart kPlain = {};
constexpr FlashPart kParts[] = {kPlain,       {8, true, false, true},    {128, true},
                                {256, false}, {264, false, false, true}, {512, true, true, true}};

// A device that has saved so many times. The even saves are in slot 0.
template <class Device>
struct Bench {
  Bench(const FlashPart& part, std::uint32_t saves) : states{state_of(device)}, flash(part, states[0].size()) {
    for (std::uint32_t save = 0; save < saves; ++save) {
      states.push_back(advance(device, save));
      REQUIRE(device.save(flash) == Status::ok);
    }
  }
  Bench(const Bench&) = delete;
  ~Bench() { CHECK(flash.breaches == 0); }

  Device device, loaded;
  std::vector<Bytes> states;  // The empty one, and each that was saved.
  FlashModel flash;
};

TEST_CASE_TEMPLATE("a weak seal is never trusted with the only state", Device, BITFLOCK_DEVICES) {
  for (std::uint32_t seed = 0; seed < 200; seed += kStride) {
    CAPTURE(seed);
    Bench<Device> bench(kPlain, 2);
    bench.flash.random = Random(seed);
    bench.flash.cells[1][kFlashSealBytes - 1].weak = static_cast<std::uint8_t>((2U << seed % 8) - 1);
    advance(bench.device, 7);
    bench.flash.power = bench.flash.slot_bytes() + 50;
    CHECK(bench.device.save(bench.flash) == Status::io_failed);
    const Bytes state = after_reset(bench.loaded, bench.flash);
    CHECK((state == bench.states[1] || state == bench.states[2]));
  }
}

TEST_CASE_TEMPLATE("a power cut at any byte of a save leaves the old state or the new one", Device, BITFLOCK_DEVICES) {
  for (const FlashPart& part : kParts) {
    for (std::uint32_t saves = 0; saves < 3; ++saves) {
      CAPTURE(part.write_unit);
      CAPTURE(saves);
      Bench<Device> bench(part, saves);
      // Where erased cells fail to read, new flash cannot be told from a part that does not answer.
      const Bytes old_state = part.erased_fails && saves == 0 ? Bytes() : bench.states.back();
      const Bytes new_state = advance(bench.device, 7);
      std::uint32_t wrong = 0, unrecovered = 0;
      bool saved = false;
      for (std::uint32_t power = 0; !saved; power += kStride) {
        FlashModel cut = bench.flash;
        cut.random = Random(power);
        cut.power = power;
        saved = bench.device.save(cut) == Status::ok;
        const Bytes state = after_reset(bench.loaded, cut);
        wrong += state == new_state || (state == old_state && !saved) ? 0U : 1U;

        // A second cut costs nothing more, and the save after it works.
        cut.power = cut.random.below(2 * cut.slot_bytes());
        const bool saved_again = bench.device.save(cut) == Status::ok;
        const Bytes again = after_reset(bench.loaded, cut);
        wrong += again == new_state || (again == old_state && !saved && !saved_again) ? 0U : 1U;
        unrecovered += bench.device.save(cut) == Status::ok && after_reset(bench.loaded, cut) == new_state ? 0U : 1U;
        bench.flash.breaches += cut.breaches;
      }
      CHECK(wrong == 0);
      CHECK(unrecovered == 0);
    }
  }
}

TEST_CASE_TEMPLATE("a save to write-protected flash fails, and costs nothing", Device, BITFLOCK_DEVICES) {
  for (const FlashPart& part : {kPlain, FlashPart{256}}) {
    for (std::uint32_t saves = 0; saves < 4; ++saves) {
      // The whole slot, or all but its seal, which would then stand in front of an old snapshot.
      for (const bool whole : {true, false}) {
        Bench<Device> bench(part, saves);
        advance(bench.device, 7);
        bench.flash.protected_from = whole ? 0 : bench.flash.unit();
        CHECK(bench.device.save(bench.flash) == Status::io_failed);
        CHECK(after_reset(bench.loaded, bench.flash) == bench.states.back());
      }
    }
  }
}

TEST_CASE_TEMPLATE("a weak bit anywhere in the newer slot costs nothing", Device, BITFLOCK_DEVICES) {
  Bench<Device> bench(kPlain, 2);
  std::uint32_t wrong = 0;
  for (std::uint32_t at = 0; at < bench.flash.slot_bytes(); at += kStride) {
    FlashModel weak = bench.flash;
    weak.random = Random(at);
    weak.cells[1][at].weak = static_cast<std::uint8_t>(1U << weak.random.below(8));
    advance(bench.loaded, at);
    wrong += bench.loaded.load(weak) == Status::ok && state_of(bench.loaded) == bench.states[2] ? 0U : 1U;

    // Nor does a cut in the next save leave the device with nothing.
    weak.power = 1 + weak.random.below(weak.slot_bytes());
    CHECK(bench.device.save(weak) == Status::io_failed);
    const Bytes state = after_reset(bench.loaded, weak);
    wrong += state == bench.states[1] || state == bench.states[2] ? 0U : 1U;
  }
  CHECK(wrong == 0);
}

TEST_CASE_TEMPLATE("with many weak bits a load gives a saved state, or leaves the present one", Device,
                   BITFLOCK_DEVICES) {
  for (const std::uint32_t saves : {1U, 2U}) {
    Bench<Device> bench(kPlain, saves);
    std::uint32_t wrong = 0;
    for (std::uint32_t seed = 0; seed < 500; seed += kStride) {
      FlashModel weak = bench.flash;
      weak.random = Random(seed);
      const std::uint32_t bits = 1 + seed % 6;
      for (std::uint32_t bit = 0; bit < bits; ++bit)
        weak.cells[saves - 1][weak.random.below(weak.slot_bytes())].weak = 4;
      const Bytes before = advance(bench.loaded, seed + 10);
      const Status status = bench.loaded.load(weak);
      const Bytes state = state_of(bench.loaded);
      const bool is_saved = state == bench.states[1] || state == bench.states.back();
      wrong += (status == Status::ok ? is_saved : saves == 1 && state == before) ? 0U : 1U;
      // With nothing to lose, even a lone weak slot is loaded.
      if (bits == 1) wrong += after_reset(bench.loaded, weak) == bench.states.back() ? 0U : 1U;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE_TEMPLATE("a slot that decays at any byte gives way to the other", Device, BITFLOCK_DEVICES) {
  for (const bool ecc : {false, true}) {
    Bench<Device> bench({16, ecc}, 2);
    std::uint32_t wrong = 0;
    for (std::uint32_t at = 0; at < bench.flash.slot_bytes(); at += kStride) {
      FlashModel decayed = bench.flash;
      decayed.cells[1][at].value ^= static_cast<std::uint8_t>(1U << at % 8);
      decayed.cells[1][at].torn = true;
      wrong += after_reset(bench.loaded, decayed) == bench.states[1] ? 0U : 1U;
      wrong += bench.device.save(decayed) == Status::ok && decayed.erasures[0] == 1 ? 0U : 1U;
      wrong += after_reset(bench.loaded, decayed) == bench.states[2] ? 0U : 1U;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE_TEMPLATE("reads that fail for a while cost no state", Device, BITFLOCK_DEVICES) {
  Bench<Device> bench(kPlain, 3);
  for (std::uint32_t reads = 0; reads < 250; reads += kStride) {
    FlashModel disturbed = bench.flash;
    disturbed.reads_left = reads;
    disturbed.failing_reads = 3;
    advance(bench.loaded, reads);
    CHECK(bench.loaded.load(disturbed) == Status::ok);
    CHECK(state_of(bench.loaded) == bench.states[3]);
  }

  // While the part does not answer at all, a save cannot know the slots' numbers.
  bench.flash.reads_left = 0;
  bench.flash.failing_reads = FlashModel::kEndless;
  CHECK(bench.loaded.load(bench.flash) == Status::io_failed);
  CHECK(state_of(bench.loaded) == bench.states[3]);
  const Bytes new_state = advance(bench.device, 7);
  CHECK(bench.device.save(bench.flash) == Status::io_failed);
  bench.flash.failing_reads = 0;
  CHECK(after_reset(bench.loaded, bench.flash) == new_state);
}

TEST_CASE_TEMPLATE("saves erase the slots in turn, until one wears out", Device, BITFLOCK_DEVICES) {
  Bench<Device> bench({128}, 10);
  CHECK((bench.flash.erasures[0] == 5 && bench.flash.erasures[1] == 5));
  bench.flash.cells[0][bench.flash.unit() + 9].stuck = 4;
  for (std::uint32_t save = 0; save < 2; ++save) {
    advance(bench.device, save);
    CHECK(bench.device.save(bench.flash) == Status::io_failed);
    CHECK(after_reset(bench.loaded, bench.flash) == bench.states.back());
  }
  CHECK(bench.flash.erasures[1] == 5);
}

TEST_CASE("settings that do not suit are refused before anything is erased") {
  Counts counts({kChannels});
  const std::uint64_t bytes = snapshot_bytes(SnapshotKind::counts, {kChannels});
  FlashModel flash({256}, bytes);
  const auto status_with = [&](auto change) {
    FlashSlots slots = flash.slots();
    change(slots);
    return save_to_flash(*counts, slots);
  };
  CHECK(status_with([](FlashSlots& slots) { slots.slot_bytes = 2 * slots.write_unit - 1; }) ==
        Status::buffer_too_small);
  CHECK(status_with([](FlashSlots& slots) { slots.page = nullptr; }) == Status::bad_config);
  CHECK(status_with([](FlashSlots& slots) { slots.write_unit = 24; }) == Status::bad_config);
  CountAccumulator fresh;
  CHECK(save_to_flash(fresh, flash.slots()) == Status::not_initialised);
  CHECK(flash.erasures[0] + flash.erasures[1] == 0);

  CHECK(flash_slot_bytes(bytes) == bytes + kSnapshotUnit);
  for (const std::uint32_t unit : {0U, 4U, 32U, 128U, 264U, 512U}) {
    CHECK(BITFLOCK_FLASH_SLOT_BYTES(bytes, unit) == flash_slot_bytes(bytes, unit));
  }
}

// Any bytes with a sum at their end, which a load can be made to refuse.
struct Note final : FlashContents {
  std::uint64_t bytes() const override { return sizeof words; }
  Status save(const SnapshotWriter& writer) override {
    words[7] = ~words[0];
    return writer.write(writer.context, 0, words, sizeof words) ? Status::ok : Status::io_failed;
  }
  Status verify(const SnapshotReader& reader) const override { return Note().load(reader); }
  Status load(const SnapshotReader& reader) override {
    std::uint32_t found[8];
    if (!reader.read(reader.context, 0, found, sizeof found)) return Status::io_failed;
    if (found[7] != ~found[0]) return Status::snapshot_corrupt;
    if (found[0] == refused) return refusal;
    std::copy_n(found, 8, words);
    return Status::ok;
  }
  bool empty() const override { return words[0] == 0; }

  std::uint32_t words[8] = {};
  std::uint32_t refused = 0;
  Status refusal = Status::ok;
};

TEST_CASE("other contents can be kept, and only damage sends a load to the older slot") {
  Note note;
  FlashModel flash({128}, note.bytes());
  for (note.words[0] = 1; note.words[0] <= 2; ++note.words[0])
    REQUIRE(save_to_flash(note, flash.slots()) == Status::ok);
  REQUIRE(load_from_flash(note, flash.slots()) == Status::ok);
  CHECK(note.words[0] == 2);

  note.refused = 2;
  for (const Status refusal :
       {Status::snapshot_too_new, Status::snapshot_other_size, Status::snapshot_other_settings}) {
    note.refusal = refusal;
    CHECK(load_from_flash(note, flash.slots()) == refusal);
    CHECK(note.words[0] == 2);
  }
  for (const Status damage : {Status::io_failed, Status::snapshot_corrupt}) {
    note.refusal = damage;
    note.words[0] = 9;
    CHECK(load_from_flash(note, flash.slots()) == Status::ok);
    CHECK(note.words[0] == 1);
  }
}

}  // namespace
}  // namespace bitflock::test
