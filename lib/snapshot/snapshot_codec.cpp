#include "snapshot/snapshot_codec.hpp"

#include <algorithm>
#include <cstring>

#include "accumulate/history.hpp"
#include "bitflock/counts.hpp"
#include "bitflock/moments.hpp"

namespace bitflock {
namespace detail {
namespace {

using kernels::load_word;

// The first byte is not text, and the last shows a transfer that has changed line ends.
alignas(4) constexpr std::uint8_t kMagic[8] = {0x89, 'B', 'F', 'L', 'O', 'C', 'K', '\n'};
enum HeaderOffset : std::uint8_t {
  kVersion = 8,
  kCheck = 12,
  kKind = 16,
  kChannels = 20,
  kHalfLife = 24,
  kDetrend = 28,
  kAttachment = 32,
  kSamples = 36,
  kBytes = 44,  // This and the next are new in version 2.
  kFlags = 52
};
constexpr std::uint32_t kKeepsWild = 1;  // The only flag so far.
// No stream has this many samples and no snapshot this many bytes, so sums of two cannot wrap.
constexpr std::uint64_t kImpossiblyMany = std::uint64_t{1} << 62;

// The CRC of any message that ends with its own CRC.
constexpr std::uint32_t kResidue = 0x2144DF1C;

// A microcontroller looks up 4 bits at a time in 64 bytes; a larger machine looks up 16 bytes at once.
constexpr std::uint32_t kCrcBits = target::kSmallMemory ? 4 : 8, kCrcTables = target::kSmallMemory ? 1 : 16;

struct CrcTables {
  std::uint32_t entries[kCrcTables][1U << kCrcBits] = {};

  constexpr CrcTables() {
    for (std::uint32_t index = 0; index < 1U << kCrcBits; ++index) {
      std::uint32_t crc = index;
      for (auto& table : entries) {
        for (std::uint32_t bit = 0; bit < kCrcBits; ++bit) crc = crc >> 1 ^ (crc % 2 != 0 ? 0xEDB88320U : 0);
        table[index] = crc;
      }
    }
  }
};
constexpr CrcTables kCrc;

std::uint32_t header_check(const std::uint8_t* header, std::uint32_t version) {
  return crc32(0, header + kKind, header_bytes(version) - kKind);
}

// Version 0.1.0 made every epoch an eighth of the half-life, and refuses a longer one.
std::uint32_t eighth_of(const Timeline& timeline) {
  const std::uint32_t before = timeline.epoch * timeline.half_life;
  return (before + timeline.half_life) / Timeline::kEpochs - before / Timeline::kEpochs;
}

template <class Codec, class State, class Word>
void transfer_timeline(Codec& codec, State& timeline, Word& epoch_left) {
  codec.transfer(timeline.squares);
  for (auto& tally : timeline.tallies) codec.transfer(tally);
  for (auto* field :
       {&timeline.shift, &timeline.epoch, &epoch_left, &timeline.segment_left, &timeline.history, &timeline.halvings}) {
    codec.transfer(*field);
  }
}

}  // namespace

std::uint32_t crc32(std::uint32_t crc, const std::uint8_t* data, std::uint32_t bytes) {
  crc = ~crc;
  if constexpr (kCrcTables > 4) {
    for (; bytes >= kCrcTables; bytes -= kCrcTables, data += kCrcTables) {
      const std::uint32_t first = crc ^ load_word(data);
      crc = 0;
#pragma GCC unroll 16
      for (std::uint32_t index = kCrcTables; index-- > 0;) {
        crc ^= kCrc.entries[kCrcTables - 1 - index][index < 4 ? first >> 8 * index & 0xFF : data[index]];
      }
    }
  }
  for (; bytes > 0; bytes -= 4, data += 4) {
    crc ^= load_word(data);
    for (std::uint32_t bit = 0; bit < 32; bit += kCrcBits)
      crc = crc >> kCrcBits ^ kCrc.entries[0][crc % (1U << kCrcBits)];
  }
  return ~crc;
}

void Encoder::begin(std::uint32_t version, SnapshotKind kind, const Accumulator& accumulator, const Timeline& timeline,
                    Attachment attachment) {
  const StreamSettings& settings = accumulator.settings();
  std::memcpy(chunk_, kMagic, sizeof kMagic);
  used_ = kVersion;
  for (const std::uint32_t word : {version, std::uint32_t{0}, static_cast<std::uint32_t>(kind), settings.channels,
                                   settings.half_life, settings.detrend, attachment.bytes}) {
    transfer(word);
  }
  transfer(accumulator.samples());
  bytes_ = saved_bytes(version, kind, settings, attachment.bytes);
  if (version != 1) {
    transfer(bytes_);
    transfer(settings.keep_wild ? kKeepsWild : 0);
  }
  store_word(chunk_ + kCheck, header_check(chunk_, version));
  const auto* data = static_cast<const std::uint8_t*>(attachment.data);
  for (std::uint32_t left = attachment.bytes; left > 0;) {
    const std::uint32_t bytes = std::min<std::uint32_t>(left, 4);
    transfer(load_word(data, bytes));
    data += bytes;
    left -= bytes;
  }
  const std::uint32_t epoch_left = version == 1
                                       ? std::min(timeline.epoch_left, std::max<std::uint32_t>(eighth_of(timeline), 1))
                                       : timeline.epoch_left;
  transfer_timeline(*this, timeline, epoch_left);
}

void Encoder::transfer(std::uint64_t value) {
  transfer(static_cast<std::uint32_t>(value));
  transfer(static_cast<std::uint32_t>(value >> 32));
}

void Encoder::send() {
  failed_ = failed_ || !writer_.write(writer_.context, offset_, chunk_, used_);
  crc_ = crc32(crc_, chunk_, used_);
  offset_ += used_;
  used_ = 0;
}

Status Encoder::end() {
  while (offset_ + used_ + 4 < bytes_) transfer(std::uint32_t{0});
  transfer(crc32(crc_, chunk_, used_));
  send();
  return failed_ ? Status::io_failed : Status::ok;
}

void Decoder::fetch() {
  size_ = static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes_ - offset_, kSnapshotChunk));
  failed_ = failed_ || !reader_.read(reader_.context, offset_, chunk_, size_);
  if (failed_) std::memset(chunk_, 0, size_);
  if (checksum_) crc_ = crc32(crc_, chunk_, size_);
  offset_ += size_;
  used_ = 0;
}

void Decoder::transfer(std::uint64_t& value) {
  value = word();
  value |= std::uint64_t{word()} << 32;
}

bool Decoder::begin(const SnapshotInfo& info, Timeline& timeline) {
  for (std::uint64_t offset = 0; offset < info.attachment_offset + info.attachment_bytes; offset += 4) word();
  timeline.start(info.settings.half_life);
  const std::uint32_t least_shift = timeline.shift;
  transfer_timeline(*this, timeline, timeline.epoch_left);
  const std::uint32_t total = timeline.tallies[kTotal];
  if (timeline.half_life == 0) {
    if ((timeline.shift | timeline.epoch | timeline.epoch_left) != 0) return false;
    if (timeline.halvings == 0 && (total != info.samples || timeline.squares != total)) return false;
  } else {
    if (timeline.shift < least_shift || timeline.shift > Timeline::kMaxShift || timeline.epoch >= Timeline::kEpochs)
      return false;
    const std::uint32_t longest = std::max(timeline.enter_epoch(timeline.epoch), eighth_of(timeline));
    if (timeline.epoch_left > longest || timeline.epoch_left == 0) return false;
  }
  return total <= Timeline::kWeightLimit - timeline.weight && timeline.segment_left != 0 &&
         timeline.history <= kFarLag && (timeline.history == 0) == (info.samples == 0) &&
         (total == 0) == (info.samples == 0) && plausible(timeline.tallies, timeline.tallies) &&
         timeline.tallies[kNear] <= total && timeline.tallies[kFar] <= total &&
         plausible(total, timeline.squares, info.samples);
}

Status Decoder::end() {
  while (offset_ < bytes_ && !failed_) fetch();
  return failed_ ? Status::io_failed : checksum_ && crc_ != kResidue ? Status::snapshot_corrupt : Status::ok;
}

bool plausible(const std::uint32_t* tallies, const std::uint32_t* whole) {
  return std::equal(tallies, tallies + kTallies, whole,
                    [](std::uint32_t part, std::uint32_t all) { return part <= all; }) &&
         std::is_sorted(tallies + kFirstMark, tallies + kTallies) && tallies[kTallies - 1] <= tallies[kTotal];
}

bool plausible(std::uint32_t weight, std::uint64_t squares, std::uint64_t samples) {
  // No weight reaches 2^16, and rounding cannot make twice as many samples.
  const auto count = static_cast<float>(static_cast<std::uint32_t>(std::min<std::uint64_t>(samples, 0xFFFFFFFF)));
  return squares >> 48 == 0 && (samples >> 32 != 0 || effective_samples(weight, squares) <= 2 * count);
}

}  // namespace detail

Status inspect_snapshot(const SnapshotReader& reader, SnapshotInfo& info) {
  using namespace detail;
  std::uint8_t header[header_bytes(kSnapshotVersion)] = {};
  const auto bytes = static_cast<std::size_t>(std::min<std::uint64_t>(reader.bytes, sizeof header));
  if (bytes == 0) return Status::snapshot_truncated;
  if (!reader.read(reader.context, 0, header, bytes)) return Status::io_failed;
  if (std::memcmp(header, kMagic, std::min(bytes, sizeof kMagic)) != 0) return Status::not_a_snapshot;
  const auto field = [&](std::uint32_t offset) { return load_word(header + offset); };
  const auto long_field = [&](std::uint32_t offset) { return field(offset) | std::uint64_t{field(offset + 4)} << 32; };
  const std::uint32_t version = field(kVersion);
  if (version > kSnapshotVersion) return Status::snapshot_too_new;
  if (bytes < sizeof header) return Status::snapshot_truncated;
  if (version == 0 || field(kCheck) != header_check(header, version) || field(kKind) == 0)
    return Status::snapshot_corrupt;
  // Version 2 leaves room for more kinds and flags.
  const std::uint32_t flags = version == 1 ? 0 : field(kFlags);
  if (field(kKind) > static_cast<std::uint32_t>(SnapshotKind::moments) || flags > kKeepsWild)
    return version == 1 ? Status::snapshot_corrupt : Status::snapshot_too_new;

  SnapshotInfo found;
  found.version = version;
  found.kind = static_cast<SnapshotKind>(field(kKind));
  found.settings = {field(kChannels), field(kHalfLife), field(kDetrend), 0, flags == kKeepsWild};
  found.samples = long_field(kSamples);
  found.attachment_offset = header_bytes(version);
  found.attachment_bytes = field(kAttachment);
  const bool valid = found.kind == SnapshotKind::counts ? CountAccumulator::valid(found.settings)
                                                        : MomentAccumulator::valid(found.settings);
  if (!valid || found.samples >= kImpossiblyMany) return Status::snapshot_corrupt;
  found.bytes = version == 1 ? saved_bytes(1, found.kind, found.settings, found.attachment_bytes) : long_field(kBytes);
  if (found.bytes % kSnapshotUnit != 0 || found.bytes >= kImpossiblyMany ||
      found.bytes < essential_bytes(version, found.kind, found.settings, found.attachment_bytes)) {
    return Status::snapshot_corrupt;
  }
  if (reader.bytes < found.bytes) return Status::snapshot_truncated;
  info = found;
  return Status::ok;
}

Status verify_snapshot(const SnapshotReader& reader) {
  if (reader.bytes % kSnapshotUnit != 0) return Status::snapshot_corrupt;
  return detail::Decoder(reader, reader.bytes, true).end();
}

}  // namespace bitflock
