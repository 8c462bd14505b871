#pragma once

#include <cstdint>

#include "bitflock/detail/timeline.hpp"
#include "bitflock/snapshot.hpp"
#include "kernels/count_kernel.hpp"

// The words, the header and the checksums of docs/snapshots.md.

namespace bitflock::detail {

// Continues the CRC-32 of zlib and Ethernet, from 0, over a multiple of four bytes.
std::uint32_t crc32(std::uint32_t crc, const std::uint8_t* data, std::uint32_t bytes);

inline void store_word(std::uint8_t* data, std::uint32_t word) {
  data[0] = static_cast<std::uint8_t>(word);
  data[1] = static_cast<std::uint8_t>(word >> 8);
  data[2] = static_cast<std::uint8_t>(word >> 16);
  data[3] = static_cast<std::uint8_t>(word >> 24);
}

// Sections follow the totals, in the order of their tags. A reader skips a tag that it does not know, unless the tag
// has kRequired set. The order ignores that bit.
enum class Section : std::uint8_t { outliers = 1, tracking = 2, levels = 3, strengths = 4, health = 5 };
inline constexpr std::uint32_t kRequired = 1U << 31;

// Writes a snapshot in chunks. After a write has failed it makes no more.
class Encoder {
 public:
  explicit Encoder(const SnapshotWriter& writer) : writer_(writer) {}

  // The header, the attachment and the timeline.
  void begin(std::uint32_t version, SnapshotKind kind, const Accumulator& accumulator, const Timeline& timeline,
             Attachment attachment);
  void begin_section(Section section, std::uint32_t words) {
    transfer(static_cast<std::uint32_t>(section));
    transfer(words);
  }
  void transfer(std::uint32_t word) {
    if (used_ == kSnapshotChunk) send();
    store_word(chunk_ + used_, word);
    used_ += 4;
  }
  void transfer(float value) { transfer(__builtin_bit_cast(std::uint32_t, value)); }
  void transfer(std::uint64_t value);
  // Zeros in place of any section that was left out, the padding, and the checksum.
  Status end();

 private:
  void send();

  const SnapshotWriter& writer_;
  std::uint64_t bytes_ = 0;
  std::uint64_t offset_ = 0;
  std::uint32_t used_ = 0;
  std::uint32_t crc_ = 0;
  bool failed_ = false;
  alignas(8) std::uint8_t chunk_[kSnapshotChunk];
};

// Reads the first `bytes` of a snapshot in chunks. After a read has failed it gives zeros.
class Decoder {
 public:
  Decoder(const SnapshotReader& reader, std::uint64_t bytes, bool checksum)
      : reader_(reader), bytes_(bytes), checksum_(checksum) {}

  std::uint32_t word() {
    if (used_ == size_) fetch();
    used_ += 4;
    return kernels::load_word(chunk_ + used_ - 4);
  }
  void transfer(std::uint32_t& value) { value = word(); }
  void transfer(float& value) { value = __builtin_bit_cast(float, word()); }
  void transfer(std::uint64_t& value);

  // Passes the header and the attachment, and reads the timeline. False if no stream could have had it.
  bool begin(const SnapshotInfo& info, Timeline& timeline);
  // Before the checksum.
  std::uint64_t words_left() const { return (bytes_ - offset_ + (size_ - used_)) / 4 - 1; }
  // Reads the rest: ok, io_failed, or snapshot_corrupt for a wrong checksum.
  Status end();
  // After end(), the snapshot's last word.
  std::uint32_t last_word() const { return kernels::load_word(chunk_ + size_ - 4); }

 private:
  void fetch();

  const SnapshotReader& reader_;
  std::uint64_t bytes_;
  std::uint64_t offset_ = 0;
  std::uint32_t size_ = 0;
  std::uint32_t used_ = 0;
  std::uint32_t crc_ = 0;
  bool checksum_;
  bool failed_ = false;
  alignas(8) std::uint8_t chunk_[kSnapshotChunk];
};

// Whether tallies could belong to a part of the stream that has the tallies `whole`.
bool plausible(const std::uint32_t* tallies, const std::uint32_t* whole);
bool plausible(std::uint32_t weight, std::uint64_t squares, std::uint64_t samples);

}  // namespace bitflock::detail
