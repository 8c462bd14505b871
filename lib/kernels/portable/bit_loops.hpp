#pragma once

#include "bitflock/accumulator.hpp"
#include "kernels/count_kernel.hpp"
#include "kernels/portable/lanes.hpp"
#include "kernels/portable/popcount.hpp"

// The loops over bits that the count kernels share. Each lane works on one channel. An `Isa` supplies:
//   kWidth           lanes
//   count(x)         ones in x, in a form of which kTallyWords can be added
//   total(counts)    such a sum as one number a lane
//   distance(chunks) bits that differ between two chunks

namespace bitflock::kernels {
namespace {

// Four aligned bytes of any object.
using AnyWord [[gnu::may_alias]] = std::uint32_t;

// Copies the first `taken` bytes of `count` samples that lie `bytes` apart.
template <bool aligned = false>
BITFLOCK_INLINE void gather(const std::uint8_t* data, std::uint32_t bytes, std::uint32_t taken, std::uint32_t* out,
                            std::uint32_t count) {
  const std::uint32_t* const end = out + count;
  do {
    if constexpr (aligned && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) {
      *out++ = *reinterpret_cast<const AnyWord*>(data);
    } else {
      *out++ = load_word(data, taken);
    }
    data += bytes;
  } while (out != end);
}

inline void scatter_plainly(const std::uint8_t* samples, std::uint32_t count, std::uint32_t bytes, BitPlane plane,
                            std::uint32_t first) {
  for (; count > 0; --count, ++first) {
    for (std::uint32_t byte = 0; byte < bytes; ++byte) {
      constexpr std::uint32_t kLowest = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 0 : 3;
      reinterpret_cast<std::uint8_t*>(plane.group(byte / 4) + first)[byte % 4 ^ kLowest] = *samples++;
    }
  }
}

inline void scatter_words(const std::uint8_t* samples, std::uint32_t count, std::uint32_t bytes, BitPlane plane,
                          std::uint32_t first) {
  // Runs of samples stay in the cache while each group takes its word from them.
  const std::uint32_t longest = target::kSmallMemory ? count : 64;
  for (std::uint32_t run = 0; count > 0; count -= run, first += run, samples += run * bytes) {
    run = count < longest ? count : longest;
    std::uint32_t* out = plane.words + first;
    for (std::uint32_t offset = 0; offset < bytes; offset += 4, out += plane.stride) {
      const std::uint8_t* data = samples + offset;
      if (bytes - offset < 4) {
        gather(data, bytes, bytes - offset, out, run);
      } else if (!kUnalignedWords && (reinterpret_cast<std::uintptr_t>(data) | bytes) % 4 == 0) {
        gather<true>(data, bytes, 4, out, run);
      } else {
        gather(data, bytes, 4, out, run);
      }
    }
  }
}

// Exchanges the upper `step` bits of each field of `low` with the lower ones of `high`.
template <class Vector>
BITFLOCK_INLINE void swap_fields(Vector& low, Vector& high, std::uint32_t step, std::uint32_t mask) {
  const Vector moved = ((low >> step) ^ high) & mask;
  high ^= moved;
  low ^= moved << step;
}

// A 32 x 32 transposition is five rounds of swap_fields() between words 16, 8, 4, 2 and 1 apart, in any order.
BITFLOCK_INLINE constexpr std::uint32_t field_mask(std::uint32_t step) { return 0xFFFFFFFFU / ((1U << step) + 1); }

template <std::uint32_t width, std::uint32_t step>
BITFLOCK_INLINE void swap_round(Words<width> (&block)[32 / width]) {
  BITFLOCK_UNROLL
  for (std::uint32_t index = 0; index < 32 / width; ++index) {
    if constexpr (step >= width) {
      if ((index * width & step) == 0) swap_fields(block[index], block[index + step / width], step, field_mask(step));
    } else {
      Words<width> partner = block[index], is_low = {};
      BITFLOCK_UNROLL
      for (std::uint32_t lane = 0; lane < width; ++lane) {
        partner[lane] = block[index][lane ^ step];
        is_low[lane] = (lane & step) == 0 ? ~0U : 0;
      }
      const Words<width> replaced = is_low ^ field_mask(step) ^ ~0U;
      const Words<width> arriving = ((partner << step) & is_low) | ((partner >> step) & ~is_low);
      block[index] = (block[index] & replaced) | (arriving & ~replaced);
    }
  }
}

template <std::uint32_t width>
void transpose_blocks(std::uint32_t* group, std::uint32_t words) {
  for (; words > 0; --words, group += 32) {
    Words<width> block[32 / width];
    BITFLOCK_UNROLL
    for (std::uint32_t index = 0; index < 32 / width; ++index) block[index] = load<width>(group + index * width);
    swap_round<width, 16>(block);
    swap_round<width, 8>(block);
    swap_round<width, 4>(block);
    swap_round<width, 2>(block);
    swap_round<width, 1>(block);
    BITFLOCK_UNROLL
    for (std::uint32_t index = 0; index < 32 / width; ++index) store(group + index * width, block[index]);
  }
}

[[gnu::noinline]] inline void transpose_plainly(std::uint32_t* group, std::uint32_t words) {
  for (; words > 0; --words, group += 32) {
    for (std::uint32_t step = 16, mask = 0xFFFF; step > 0; step /= 2, mask ^= mask << step) {
      for (std::uint32_t index = 0; index < 32; ++index) {
        if ((index & step) == 0) swap_fields(group[index], group[index + step], step, mask);
      }
    }
  }
}

// Two rounds on four words at a time, for processors with few registers.
template <std::uint32_t step, std::uint32_t width = 1>
BITFLOCK_INLINE void swap_quartet(std::uint32_t* words) {
  Words<width> a = load<width>(words), b = load<width>(words + step);
  Words<width> c = load<width>(words + 2 * step), d = load<width>(words + 3 * step);
  swap_fields(a, c, 2 * step, field_mask(2 * step));
  swap_fields(b, d, 2 * step, field_mask(2 * step));
  swap_fields(a, b, step, field_mask(step));
  swap_fields(c, d, step, field_mask(step));
  store(words, a), store(words + step, b), store(words + 2 * step, c), store(words + 3 * step, d);
}

// The rounds between words 4 or more apart take `width` words at once, which is 1 or 4.
template <std::uint32_t width>
void transpose_words(std::uint32_t* group, std::uint32_t words) {
  for (; words > 0; --words, group += 32) {
    for (std::uint32_t* word = group; word != group + 8; word += width) swap_quartet<8, width>(word);
    for (std::uint32_t* word = group; word != group + 32; word += 4) swap_quartet<1>(word);
    for (std::uint32_t* word = group; word != group + 32; word += 8) {
      BITFLOCK_UNROLL
      for (std::uint32_t index = 0; index < 4; index += width) {
        Words<width> low = load<width>(word + index), high = load<width>(word + index + 4);
        swap_fields(low, high, 4, field_mask(4));
        store(word + index, low), store(word + index + 4, high);
      }
    }
  }
}

template <class Isa, bool masked>
[[gnu::noinline]] void tally_words(const TallyJob& job) {
  constexpr std::uint32_t kWidth = Isa::kWidth;
  using Vector = Words<kWidth>;
  const Vector mask = broadcast<kWidth>(masked ? job.mask : ~std::uint32_t{0});
  for (std::uint32_t channel = 0; channel < job.channels; channel += kWidth) {
    const std::uint32_t* word = job.words + channel;
    const std::uint32_t* const end = word + 32 * job.count;
    Vector previous = load<kWidth>(job.previous + channel), ones = {}, near = {}, far = {};
    Isa isa;
    do {
      const Vector bits = load<kWidth>(word);
      const Vector far_changes = pinned(bits ^ (bits << kFarLag) ^ (previous >> (32 - kFarLag)));
      near = pinned(near + isa.count(pinned(bits ^ (bits << 1) ^ (previous >> 31)) & mask));
      far = pinned(far + isa.count(far_changes & mask));
      ones = pinned(ones + isa.count(bits & mask));
      previous = bits;
    } while ((word += 32) != end);
    std::uint32_t* out = job.tallies + channel;
    const std::uint32_t stride = job.tally_stride;
    store(out, load<kWidth>(out) + isa.total(ones) * job.weights[0]);
    store(out + stride, load<kWidth>(out + stride) + isa.total(near) * job.weights[1]);
    store(out + 2 * stride, load<kWidth>(out + 2 * stride) + isa.total(far) * job.weights[2]);
  }
}

inline void tally_plainly(const TallyJob& job) {
  for (std::uint32_t channel = 0; channel < job.channels; ++channel) {
    std::uint32_t previous = job.previous[channel];
    for (std::uint32_t word = 0; word < job.count; ++word) {
      const std::uint32_t bits = job.words[32 * word + channel];
      std::uint32_t* const out = job.tallies + channel;
      out[0] += count_ones(bits & job.mask) * job.weights[0];
      out[job.tally_stride] += count_ones((bits ^ bits << 1 ^ previous >> 31) & job.mask) * job.weights[1];
      out[2 * job.tally_stride] +=
          count_ones((bits ^ bits << kFarLag ^ previous >> (32 - kFarLag)) & job.mask) * job.weights[2];
      previous = bits;
    }
  }
}

template <class Isa>
void tally(const TallyJob& job) {
  if (job.mask != ~0U) return tally_words<Isa, true>(job);
  tally_words<Isa, false>(job);
}

// Carry-save counting of the bits in which two chunks differ, with part of the adders' work done once per channel
// instead of once per pair. Three full adders in a chain reduce words 0 to 6 to a sum and three carries. An adder with
// inputs (s, a, b) has the sum s' = s ^ a ^ b, and with p = a ^ b and q = a ^ s its carry is (p | q) ^ s', or equally
// (q & ~p) ^ s. The last sum and every p and q are linear in the words, so each is one XOR of two encoded chunks.
template <std::uint32_t width, std::uint32_t stride>
BITFLOCK_INLINE void encode_chunk(std::uint32_t* chunk) {
  Words<width> sum = load<width>(chunk);
  BITFLOCK_UNROLL
  for (std::uint32_t word = 1; word < 7; word += 2) {
    const Words<width> a = load<width>(chunk + word * stride), p = a ^ load<width>(chunk + (word + 1) * stride);
    store(chunk + (word - 1) * stride, p);
    store(chunk + word * stride, a ^ sum);
    sum ^= p;
  }
  store(chunk + 6 * stride, sum);
}

template <std::uint32_t width>
void encode_carry_save(std::uint32_t* group, std::uint32_t words) {
  for (; words >= kChunkWords; words -= kChunkWords, group += 32 * kChunkWords) {
    for (std::uint32_t* chunk = group; chunk != group + 32; chunk += width) encode_chunk<width, 32>(chunk);
  }
}

template <class Vector>
struct Digits {
  Vector ones, more_ones, twos, fours;
};

template <class Vector>
struct Two {
  Vector first, second;
};

// `chunks.next()` gives the XOR of the next two words of two encoded chunks.
template <class Vector, class Chunks>
BITFLOCK_INLINE Digits<Vector> carry_save(Chunks& chunks) {
  const auto [p1, q1] = chunks.next();
  const Vector any1 = pinned(p1 | q1);
  const auto [p2, q2] = chunks.next();
  const Vector only2 = pinned(q2 & ~p2), carries12 = pinned(any1 ^ only2), any2 = pinned(p2 | only2);
  const auto [p3, q3] = chunks.next();
  const Vector only3 = pinned(q3 & ~p3), unequal = pinned(carries12 | (any2 ^ only3)),
               partial = pinned(carries12 ^ (p3 | only3));
  const auto [sum, last] = chunks.next();
  const Vector twos = pinned(partial ^ sum);
  return {sum, last, twos, pinned(unequal ^ twos)};
}

template <class Vector>
BITFLOCK_INLINE Vector byte_counts(const Digits<Vector>& digits, const Swar<Vector>& swar) {
  const Vector ones = pinned(swar.nibbles(digits.ones) + swar.nibbles(digits.more_ones));
  const Vector twos = pinned(swar.nibbles(digits.twos) + (swar.nibbles(digits.fours) << 1));
  const Vector low = swar.add_nibbles(ones);
  return pinned(low + (swar.add_nibbles(twos) << 1));
}

// A chunk of broadcast words against the chunks of neighbouring channels in a plane.
template <std::uint32_t width>
struct LaneChunks {
  const Words<width>* own;
  const std::uint32_t* other;

  BITFLOCK_INLINE Two<Words<width>> next() {
    own += 2, other += 64;
    return {own[-2] ^ load<width>(other - 64), own[-1] ^ load<width>(other - 32)};
  }
};

// Part of a row of differences: one channel against the first channels of a group.
struct Strip {
  const std::uint32_t* own;  // The channel's group and the other, at the same word.
  const std::uint32_t* other;
  std::uint32_t lane;  // Of the channel in its group.
  std::uint32_t* out;
  const std::uint32_t* end;
  std::uint32_t weight;
};

template <std::uint32_t width>
BITFLOCK_INLINE void add_weighted(std::uint32_t* out, const std::uint32_t* end, Words<width> distances,
                                  std::uint32_t weight) {
  if constexpr (width > 1) distances = keep_first<width>(distances, static_cast<std::int32_t>(end - out));
  store(out, load<width>(out) + distances * weight);
}

template <class Isa>
[[gnu::noinline]] void add_chunk(const Strip& strip) {
  constexpr std::uint32_t kWidth = Isa::kWidth;
  const auto [own_group, first, lane, start, end, weight] = strip;
  const std::uint32_t* other = first;
  std::uint32_t* out = start;
  Words<kWidth> own[kChunkWords];
  BITFLOCK_UNROLL
  for (std::uint32_t word = 0; word < kChunkWords; ++word) own[word] = broadcast<kWidth>(own_group[32 * word + lane]);
  do {
    add_weighted<kWidth>(out, end, Isa::distance({own, other}), weight);
    other += kWidth;
    out += kWidth;
  } while (out < end);
}

// For fewer words than a chunk, which are not encoded.
template <class Isa>
[[gnu::noinline]] void add_words(const Strip& strip, std::uint32_t words) {
  constexpr std::uint32_t kWidth = Isa::kWidth;
  const auto [own_group, first, lane, start, end, weight] = strip;
  const std::uint32_t* const own = own_group + lane;
  const std::uint32_t* other = first;
  std::uint32_t* out = start;
  Isa isa;
  do {
    Words<kWidth> counts = {};
    std::uint32_t word = 32 * words;
    do {
      word -= 32;
      counts += isa.count(load<kWidth>(other + word) ^ own[word]);
    } while (word != 0);
    add_weighted<kWidth>(out, end, isa.total(counts), weight);
    other += kWidth;
    out += kWidth;
  } while (out < end);
}

// `add_rest` takes the words that do not fill a chunk of `chunk_words`.
template <std::uint32_t chunk_words, auto add_whole, auto add_rest>
void add_strips(const DifferenceJob& job) {
  Strip strip;
  strip.out = job.triangle;
  strip.weight = job.weight;
  for (std::uint32_t row = job.first_row; row < job.end_row; ++row) {
    const std::uint32_t* const own = job.rows.group(row / 32);
    const std::uint32_t* other = job.columns.words;
    strip.lane = row % 32;
    for (std::uint32_t* const row_end = strip.out + row; strip.out != row_end; other += job.columns.stride) {
      std::uint32_t* const end = row_end - strip.out > 32 ? strip.out + 32 : row_end;
      strip.own = own, strip.other = other, strip.end = end;
      std::uint32_t words = job.words;
      for (; words >= chunk_words; words -= chunk_words, strip.own += 32 * chunk_words, strip.other += 32 * chunk_words)
        add_whole(strip);
      if (words != 0) add_rest(strip, words);
      strip.out = end;
    }
  }
}

template <class Isa>
void add_differences(const DifferenceJob& job) {
  add_strips<kChunkWords, add_chunk<Isa>, add_words<Isa>>(job);
}

inline void leave_unencoded(std::uint32_t* /*group*/, std::uint32_t /*words*/) {}

}  // namespace
}  // namespace bitflock::kernels
