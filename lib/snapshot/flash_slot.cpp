#include "snapshot/flash_slot.hpp"

#include <algorithm>
#include <cstring>

#include "snapshot/snapshot_codec.hpp"

namespace bitflock {
namespace detail {
namespace {

using kernels::load_word;

constexpr std::uint32_t kSealMagic = 0x4C414553;  // "SEAL"
enum SealOffset : std::uint8_t { kNumber = 4, kBytes = 8, kPadding = 12, kLastWord = 16, kCheck = kFlashSealBytes - 4 };

// A weak bit reads either way by chance. At even odds it is right in kSoundReadings running once in 2^8 times, and
// wrong in kHopelessReadings, so that a save is given up for lost, once in 2^24.
constexpr std::uint32_t kSoundReadings = 8;
constexpr std::uint32_t kHopelessReadings = 24;
// A run of right readings may break once, since a disturbed bus says nothing about the cells.
constexpr std::uint32_t kRuns = 2;

// Fills the rest of a unit. Most parts leave a cell untouched when it is programmed with ones.
constexpr std::uint8_t kErased = 0xFF;

bool is_seal(const std::uint8_t* seal) {
  return load_word(seal) == kSealMagic && load_word(seal + kCheck) == crc32(0, seal, kCheck);
}

}  // namespace

FlashSlot::FlashSlot(const FlashSlots& flash, std::uint8_t index) : flash_(&flash), index_(index) { read_seal(); }

void FlashSlot::read_seal() {
  condition_ = Condition::hidden;
  for (std::uint32_t reading = 0; reading < kHopelessReadings && !sealed(); ++reading) {
    alignas(8) std::uint8_t seal[kFlashSealBytes];
    if (!flash_->read(flash_->context, index_, 0, seal, sizeof seal)) continue;
    seal_ = {load_word(seal + kNumber), load_word(seal + kBytes), load_word(seal + kPadding),
             load_word(seal + kLastWord)};
    const bool fits = seal_.bytes != 0 && seal_.bytes % kSnapshotUnit == 0 &&
                      std::uint64_t{kFlashSealBytes} + seal_.padding + seal_.bytes <= flash_->slot_bytes;
    condition_ = is_seal(seal) && fits ? Condition::unchecked : Condition::unsealed;
  }
}

// Kept apart so that the seal is not on the stack while the contents are saved.
[[gnu::noinline]] bool FlashSlot::program_seal() const {
  alignas(8) std::uint8_t seal[kFlashSealBytes] = {};
  store_word(seal, kSealMagic);
  store_word(seal + kNumber, seal_.number);
  store_word(seal + kBytes, seal_.bytes);
  store_word(seal + kPadding, seal_.padding);
  store_word(seal + kLastWord, seal_.last_word);
  store_word(seal + kCheck, crc32(0, seal, kCheck));
  return program(0, seal, kFlashSealBytes, kFlashSealBytes);
}

bool FlashSlot::read(std::uint32_t offset, void* data, std::size_t bytes) const {
  return flash_->read(flash_->context, index_, kFlashSealBytes + seal_.padding + offset, data, bytes);
}

SnapshotReader FlashSlot::reader() {
  const auto read = [](void* slot, std::uint64_t offset, void* data, std::size_t bytes) {
    return static_cast<const FlashSlot*>(slot)->read(static_cast<std::uint32_t>(offset), data, bytes);
  };
  return {read, this, seal_.bytes};
}

Status FlashSlot::verify(const FlashContents& contents) {
  static_assert(kFlashSealBytes == kSnapshotUnit);
  alignas(8) std::uint8_t last[kSnapshotUnit];
  // The seal can be weak too, and a slot whose seal is lost is lost with it.
  if (!flash_->read(flash_->context, index_, 0, last, sizeof last)) return Status::io_failed;
  if (!is_seal(last)) return Status::snapshot_corrupt;
  if (!read(seal_.bytes - kSnapshotUnit, last, sizeof last)) return Status::io_failed;
  if (seal_.last_word != 0 && load_word(last + kSnapshotUnit - 4) != seal_.last_word) return Status::snapshot_corrupt;
  return contents.verify(reader());
}

void FlashSlot::check(const FlashContents& contents) {
  if (condition_ != Condition::unchecked) return;
  std::uint32_t run = 0, broken_runs = 0, wrong = 0;
  Status status = Status::ok;
  while (run < kSoundReadings && broken_runs < kRuns && wrong < kHopelessReadings) {
    status = verify(contents);
    if (status == Status::ok) {
      ++run;
    } else {
      ++(run != 0 ? broken_runs : wrong);
      run = 0;
    }
  }
  const Condition hopeless = status == Status::io_failed ? Condition::unreadable : Condition::corrupt;
  condition_ = run == kSoundReadings ? Condition::sound : broken_runs != 0 ? Condition::weak : hopeless;
}

// Takes the next bytes of a run that starts on a write unit and stops at `end`. Large units are gathered in the page.
bool FlashSlot::program(std::uint32_t offset, const std::uint8_t* data, std::uint32_t bytes, std::uint32_t end) const {
  const std::uint32_t unit = flash_->write_unit;
  if (unit <= kFlashSealBytes) return flash_->program(flash_->context, index_, offset, data, bytes);
  auto* const page = static_cast<std::uint8_t*>(flash_->page);
  while (bytes != 0) {
    const std::uint32_t used = offset % unit, taken = std::min(bytes, unit - used), start = offset - used;
    if (used == 0) std::memset(page, kErased, unit);
    std::memcpy(page + used, data, taken);
    offset += taken;
    data += taken;
    bytes -= taken;
    const bool complete = used + taken == unit || offset == end;
    if (complete && !flash_->program(flash_->context, index_, start, page, unit)) return false;
  }
  return true;
}

bool FlashSlot::write(FlashContents& contents, std::uint32_t number) {
  const auto append = [](void* context, std::uint64_t offset, const void* data, std::size_t size) {
    FlashSlot& slot = *static_cast<FlashSlot*>(context);
    if (offset + size > slot.seal_.bytes) return false;
    const auto* const bytes = static_cast<const std::uint8_t*>(data);
    const std::uint32_t start = kFlashSealBytes + slot.seal_.padding;
    if (size != 0) slot.seal_.last_word = load_word(bytes + size - 4);
    return slot.program(start + static_cast<std::uint32_t>(offset), bytes, static_cast<std::uint32_t>(size),
                        start + slot.seal_.bytes);
  };
  seal_.number = number;
  seal_.bytes = static_cast<std::uint32_t>(contents.bytes());
  seal_.padding = std::max(flash_->write_unit, kFlashSealBytes) - kFlashSealBytes;
  return erase() && contents.save({append, this}) == Status::ok && program_seal();
}

bool FlashSlot::reads_back(const FlashContents& contents) {
  const Seal written = seal_;
  read_seal();
  if (std::memcmp(&seal_, &written, sizeof written) != 0) return false;
  check(contents);
  return condition_ == Condition::sound;
}

}  // namespace detail

std::uint64_t flash_contents_offset(const void* seal) {
  const auto* const bytes = static_cast<const std::uint8_t*>(seal);
  return detail::is_seal(bytes) ? std::uint64_t{kFlashSealBytes} + kernels::load_word(bytes + detail::kPadding) : 0;
}

}  // namespace bitflock
