#pragma once

#include "bitflock/accumulator.hpp"
#include "kernels/count_kernel.hpp"
#include "kernels/lanes.hpp"
#include "kernels/popcount.hpp"

// The loops over bits that the count kernels share. Each lane works on one channel. An `Isa` supplies:
//   kWidth           lanes
//   count(x)         ones in x, in a form of which eight can be added
//   total(counts)    such a sum as one number a lane
//   distance(a, b)   bits that differ between a chunk of broadcast words and the chunk of a plane that starts at b

namespace bitflock::kernels {
namespace {

inline constexpr std::uint32_t kChunkWords = 8;

inline void scatter_words(const std::uint8_t* samples, std::uint32_t count, std::uint32_t bytes, BitPlane plane,
                          std::uint32_t first) {
  for (std::uint32_t index = first; index < first + count; ++index, samples += bytes) {
    scatter_one(samples, bytes, plane, index);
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
template <std::uint32_t step>
inline constexpr std::uint32_t kFieldMask = 0xFFFFFFFFU / ((1U << step) + 1);

template <std::uint32_t width, std::uint32_t step>
BITFLOCK_INLINE void swap_round(Words<width> (&block)[32 / width]) {
  BITFLOCK_UNROLL
  for (std::uint32_t index = 0; index < 32 / width; ++index) {
    if constexpr (step >= width) {
      if ((index * width & step) == 0) swap_fields(block[index], block[index + step / width], step, kFieldMask<step>);
    } else {
      Words<width> partner = block[index], is_low = {};
      BITFLOCK_UNROLL
      for (std::uint32_t lane = 0; lane < width; ++lane) {
        partner[lane] = block[index][lane ^ step];
        is_low[lane] = (lane & step) == 0 ? ~0U : 0;
      }
      const Words<width> replaced = is_low ^ kFieldMask<step> ^ ~0U;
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

// Two rounds on four words at a time, for processors with few registers.
template <std::uint32_t step>
BITFLOCK_INLINE void swap_quartet(std::uint32_t* words) {
  std::uint32_t a = words[0], b = words[step], c = words[2 * step], d = words[3 * step];
  swap_fields(a, c, 2 * step, kFieldMask<2 * step>);
  swap_fields(b, d, 2 * step, kFieldMask<2 * step>);
  swap_fields(a, b, step, kFieldMask<step>);
  swap_fields(c, d, step, kFieldMask<step>);
  words[0] = a, words[step] = b, words[2 * step] = c, words[3 * step] = d;
}

inline void transpose_words(std::uint32_t* group, std::uint32_t words) {
  for (; words > 0; --words, group += 32) {
    for (std::uint32_t* word = group; word != group + 8; ++word) swap_quartet<8>(word);
    for (std::uint32_t* word = group; word != group + 32; word += 4) swap_quartet<1>(word);
    for (std::uint32_t* word = group; word != group + 32; word += 8) {
      BITFLOCK_UNROLL
      for (std::uint32_t index = 0; index < 4; ++index) swap_fields(word[index], word[index + 4], 4, kFieldMask<4>);
    }
  }
}

template <class Isa>
void tally(const TallyJob& job) {
  constexpr std::uint32_t kWidth = Isa::kWidth;
  using Vector = Words<kWidth>;
  const Vector mask = broadcast<kWidth>(job.mask);
  for (std::uint32_t channel = job.first_channel; channel < job.end_channel; channel += kWidth) {
    const std::uint32_t* word = job.plane.channel(channel) + 32 * job.first_word;
    Vector previous = load<kWidth>(job.first_word == 0 ? job.history + channel : word - 32);
    for (std::uint32_t left = job.end_word - job.first_word; left > 0;) {
      const std::uint32_t run = left < kChunkWords ? left : kChunkWords;
      Vector counts[3] = {};
      for (const std::uint32_t* end = word + 32 * run; word != end; word += 32) {
        const Vector bits = load<kWidth>(word);
        counts[0] += Isa::count(bits & mask);
        counts[1] += Isa::count((bits ^ (bits << 1) ^ (previous >> 31)) & mask);
        counts[2] += Isa::count((bits ^ (bits << kFarLag) ^ (previous >> (32 - kFarLag))) & mask);
        previous = bits;
      }
      BITFLOCK_UNROLL
      for (std::uint32_t kind = 0; kind < 3; ++kind) {
        std::uint32_t* out = job.tallies + kind * job.tally_stride + channel;
        store(out, load<kWidth>(out) + Isa::total(counts[kind]) * job.weights[kind]);
      }
      left -= run;
    }
  }
}

// Carry-save counting of the bits in which two chunks differ, with part of the adders' work done once per channel
// instead of once per pair. Three full adders in a chain reduce words 0 to 6 to a sum and three carries. An adder with
// inputs (s, a, b) has the sum s' = s ^ a ^ b, and with p = a ^ b and q = a ^ s its carry is (p | q) ^ s', or equally
// (q & ~p) ^ s. The last sum and every p and q are linear in the words, so each is one XOR of two encoded chunks.
template <std::uint32_t width>
void encode_carry_save(std::uint32_t* group, std::uint32_t words) {
  for (; words >= kChunkWords; words -= kChunkWords, group += 32 * kChunkWords) {
    for (std::uint32_t* chunk = group; chunk != group + 32; chunk += width) {
      Words<width> sum = load<width>(chunk);
      BITFLOCK_UNROLL
      for (std::uint32_t adder = 0; adder < 3; ++adder) {
        const Words<width> a = load<width>(chunk + 64 * adder + 32), p = a ^ load<width>(chunk + 64 * adder + 64);
        store(chunk + 64 * adder + 32, p);
        store(chunk + 64 * adder + 64, a ^ sum);
        sum ^= p;
      }
      store(chunk, sum);
    }
  }
}

template <class Vector>
struct Digits {
  Vector ones, more_ones, twos, fours;
};

template <std::uint32_t width>
BITFLOCK_INLINE Digits<Words<width>> carry_save(const Words<width> (&own)[kChunkWords], const std::uint32_t* other) {
  using Vector = Words<width>;
  const Vector p2 = own[3] ^ load<width>(other + 96), q2 = own[4] ^ load<width>(other + 128);
  const Vector first_two = ((own[1] ^ load<width>(other + 32)) | (own[2] ^ load<width>(other + 64))) ^ (q2 & ~p2);
  const Vector p3 = own[5] ^ load<width>(other + 160), q3 = own[6] ^ load<width>(other + 192);
  const Vector unequal = first_two | ((p2 | q2) ^ (q3 & ~p3));
  const Vector sum = own[0] ^ load<width>(other);
  const Vector twos = first_two ^ (p3 | q3) ^ sum;
  return {sum, own[7] ^ load<width>(other + 224), twos, unequal ^ twos};
}

template <class Vector>
BITFLOCK_INLINE Vector byte_counts(const Digits<Vector>& digits) {
  return add_nibbles(nibble_counts(digits.ones) + nibble_counts(digits.more_ones)) +
         (add_nibbles(nibble_counts(digits.twos) + (nibble_counts(digits.fours) << 1)) << 1);
}

// Adds the distances over `words` words, a chunk or one, from one channel to the `count` channels at `other`.
template <class Isa, std::uint32_t words>
[[gnu::noinline]] void add_distances(const std::uint32_t* channel, const std::uint32_t* other, std::uint32_t* out,
                                     std::uint32_t count, std::uint32_t weight) {
  constexpr std::uint32_t kWidth = Isa::kWidth;
  Words<kWidth> own[words];
  BITFLOCK_UNROLL
  for (std::uint32_t word = 0; word < words; ++word) own[word] = broadcast<kWidth>(channel[32 * word]);
  const std::uint32_t* const end = out + count;
  do {
    Words<kWidth> distance;
    if constexpr (words == 1) {
      distance = Isa::total(Isa::count(own[0] ^ load<kWidth>(other)));
    } else {
      distance = Isa::distance(own, other);
    }
    if constexpr (kWidth > 1) distance = keep_first<kWidth>(distance, static_cast<std::int32_t>(end - out));
    store(out, load<kWidth>(out) + distance * weight);
    other += kWidth;
    out += kWidth;
  } while (out < end);
}

template <class Isa>
void add_differences(const DifferenceJob& job) {
  std::uint32_t* out = job.triangle;
  for (std::uint32_t row = job.first_row; row < job.end_row; out += row, ++row) {
    for (std::uint32_t column = 0; column < row; column += 32) {
      const std::uint32_t count = row - column < 32 ? row - column : 32;
      const std::uint32_t* own = job.rows.channel(row);
      const std::uint32_t* other = job.columns.group(column / 32);
      std::uint32_t word = 0;
      for (; word + kChunkWords <= job.words; word += kChunkWords) {
        add_distances<Isa, kChunkWords>(own + 32 * word, other + 32 * word, out + column, count, job.weight);
      }
      for (; word < job.words; ++word) {
        add_distances<Isa, 1>(own + 32 * word, other + 32 * word, out + column, count, job.weight);
      }
    }
  }
}

inline void leave_unencoded(std::uint32_t* /*group*/, std::uint32_t /*words*/) {}

}  // namespace
}  // namespace bitflock::kernels
