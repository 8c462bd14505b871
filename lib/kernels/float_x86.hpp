#pragma once

// The x86 float kernels, written once over a register type. Include it inside a target region, after <immintrin.h> and
// kernels/float_set.hpp. A `Lanes` type names a register of floats and its operations, as Lanes8 does.

#include "kernels/sdp_logic.hpp"

namespace bitflock::kernels {
// Each instruction set needs its own copy.
namespace {

struct Lanes8 {
  using Floats = __m256;
  using Doubles = __m256d;
  static constexpr std::uint32_t kCount = 8;

  static Floats all(float x) { return _mm256_set1_ps(x); }
  static Doubles all(double x) { return _mm256_set1_pd(x); }
  static Floats load(const float* from) { return _mm256_loadu_ps(from); }
  static Doubles load(const double* from) { return _mm256_loadu_pd(from); }
  static void store(float* to, Floats x) { _mm256_storeu_ps(to, x); }
  static void store(double* to, Doubles x) { _mm256_storeu_pd(to, x); }
  static Floats multiply_add(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
  static Doubles multiply_subtract(Doubles a, Doubles b, Doubles c) { return _mm256_fnmadd_pd(a, b, c); }
  static Floats magnitude(Floats x) { return _mm256_andnot_ps(all(-0.0F), x); }
  static __m256 fold(Floats x) { return x; }

  // The first `count` lanes; the others load as 0.
  static __m256i mask(std::uint32_t count) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(count)), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
  }
  static Floats load(const float* from, std::uint32_t count) { return _mm256_maskload_ps(from, mask(count)); }
  static void store(float* to, Floats x, std::uint32_t count) { _mm256_maskstore_ps(to, mask(count), x); }
};

inline float total(__m256 x) {
  __m128 half = _mm256_castps256_ps128(x) + _mm256_extractf128_ps(x, 1);
  half += _mm_movehl_ps(half, half);
  return _mm_cvtss_f32(half + _mm_movehdup_ps(half));
}

// Lane i is the total of x[i].
inline __m256 totals(const __m256 (&x)[8]) {
  const __m256 low = _mm256_hadd_ps(_mm256_hadd_ps(x[0], x[1]), _mm256_hadd_ps(x[2], x[3]));
  const __m256 high = _mm256_hadd_ps(_mm256_hadd_ps(x[4], x[5]), _mm256_hadd_ps(x[6], x[7]));
  return _mm256_permute2f128_ps(low, high, 0x21) + _mm256_blend_ps(low, high, 0xF0);
}

template <class Lanes>
struct Vectors {
  using Floats = typename Lanes::Floats;
  static constexpr std::size_t kCount = Lanes::kCount;

  // A place in a vector: a whole register, or the part of one that is left at the end.
  struct Whole {
    std::size_t at;
    Floats load(const float* x) const { return Lanes::load(x + at); }
    void store(float* x, Floats value) const { Lanes::store(x + at, value); }
  };
  struct Part {
    std::size_t at;
    std::uint32_t count;
    Floats load(const float* x) const { return Lanes::load(x + at, count); }
    void store(float* x, Floats value) const { Lanes::store(x + at, value, count); }
  };

  template <class Step>
  static void each(std::uint32_t size, Step step) {
    std::size_t at = 0;
    for (; at + kCount <= size; at += kCount) step(Whole{at});
    if (at < size) step(Part{at, static_cast<std::uint32_t>(size - at)});
  }

  template <class Step>
  static float add_up(std::uint32_t size, Step step) {
    Floats sums[4] = {};
    std::size_t at = 0;
    for (; at + 4 * kCount <= size; at += 4 * kCount) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < 4; ++i) sums[i] = step(Whole{at + i * kCount}, sums[i]);
    }
    for (; at + kCount <= size; at += kCount) sums[0] = step(Whole{at}, sums[0]);
    if (at < size) sums[1] = step(Part{at, static_cast<std::uint32_t>(size - at)}, sums[1]);
    return total(Lanes::fold((sums[0] + sums[1]) + (sums[2] + sums[3])));
  }

  static float dot(const float* x, const float* y, std::uint32_t size) {
    return add_up(size, [=](auto at, Floats sum) { return Lanes::multiply_add(at.load(x), at.load(y), sum); });
  }

  static float sum_abs(const float* x, std::uint32_t size) {
    return add_up(size, [=](auto at, Floats sum) { return sum + Lanes::magnitude(at.load(x)); });
  }

  static void combine(float* out, float a, const float* x, float b, const float* y, std::uint32_t size) {
    each(size, [=](auto at) { at.store(out, Lanes::multiply_add(Lanes::all(a), at.load(x), b * at.load(y))); });
  }

  static void scale(float* y, float factor, const float* x, std::uint32_t size) {
    each(size, [=](auto at) { at.store(y, factor * at.load(x)); });
  }

  static void axpy(float* y, float factor, const float* x, std::uint32_t size) {
    each(size, [=](auto at) { at.store(y, Lanes::multiply_add(Lanes::all(factor), at.load(x), at.load(y))); });
  }

  static void rotate(float* x, float* y, float cosine, float sine, std::uint32_t size) {
    each(size, [=](auto at) {
      const Floats a = at.load(x), b = at.load(y);
      at.store(x, Lanes::multiply_add(Lanes::all(cosine), a, sine * b));
      at.store(y, Lanes::multiply_add(Lanes::all(cosine), b, -sine * a));
    });
  }

  // Each entry left of a panel's diagonal block is read once, and serves both its row and its column.
  static void symmetric_product(const float* matrix, std::uint32_t stride, std::uint32_t first, std::uint32_t last,
                                const float* x, float* y) {
    static_assert(kProductPanel == 8);
    for (; first + 8 <= last; first += 8) {
      const float* panel = matrix + std::size_t{first} * stride;
      Floats sums[8] = {}, own[8];
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 8; ++i) own[i] = Lanes::all(x[first + i]);
      std::size_t at = 0;
      for (; at + kCount <= first; at += kCount) {
        const Floats input = Lanes::load(x + at);
        Floats output[2] = {Lanes::load(y + at), {}};
#pragma GCC unroll 8
        for (std::size_t i = 0; i < 8; ++i) {
          Floats entries = Lanes::load(panel + i * stride + at);
          asm("" : "+v"(entries));  // Or the compiler loads them twice.
          sums[i] = Lanes::multiply_add(entries, input, sums[i]);
          output[i % 2] = Lanes::multiply_add(entries, own[i], output[i % 2]);
        }
        Lanes::store(y + at, output[0] + output[1]);
      }
      __m256 folded[8];
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 8; ++i) {
        folded[i] = Lanes8::multiply_add(Lanes8::load(panel + i * stride + first), Lanes8::load(x + first),
                                         Lanes::fold(sums[i]));
      }
      if (kCount > 8 && at < first) {
        __m256 output = Lanes8::load(y + at);
#pragma GCC unroll 8
        for (std::size_t i = 0; i < 8; ++i) {
          const __m256 entries = Lanes8::load(panel + i * stride + at);
          folded[i] = Lanes8::multiply_add(entries, Lanes8::load(x + at), folded[i]);
          output = Lanes8::multiply_add(entries, Lanes8::all(x[first + i]), output);
        }
        Lanes8::store(y + at, output);
      }
      Lanes8::store(y + first, totals(folded));
    }
    for (; first < last; ++first) {
      const float* row = matrix + std::size_t{first} * stride;
      y[first] = dot(row, x, first + 1);
      axpy(y, x[first], row, first);
    }
  }
};

// Rows of the SDP's factor that fill a whole number of registers.
template <class Lanes, std::uint32_t kRank>
struct FixedRows {
  using Floats = typename Lanes::Floats;
  static constexpr std::size_t kCount = Lanes::kCount, kRegisters = kRank / kCount;

  static constexpr std::uint32_t rank() { return kRank; }
  static float root(float x) { return __builtin_sqrtf(x); }

  static float dot(const float* x, const float* y) {
    Floats sum = Lanes::load(x) * Lanes::load(y);
#pragma GCC unroll 8
    for (std::size_t at = kCount; at < kRank; at += kCount) {
      sum = Lanes::multiply_add(Lanes::load(x + at), Lanes::load(y + at), sum);
    }
    return total(Lanes::fold(sum));
  }

  static void combine(float* out, float a, const float* x, float b, const float* y) {
#pragma GCC unroll 8
    for (std::size_t at = 0; at < kRank; at += kCount) {
      Lanes::store(out + at, Lanes::multiply_add(Lanes::all(a), Lanes::load(x + at), b * Lanes::load(y + at)));
    }
  }

  static void add(float* y, float factor, const float* x) { combine(y, factor, x, 1, y); }

  // The factor's rows, weighted by each of kHeight matrix rows. With one row, alternate entries have sums of their own.
  template <std::size_t kHeight, class Column>
  static void gather(float (*gradients)[kRank], const Row* rows, const float* factor, Column column) {
    constexpr std::size_t kWays = kHeight * kRegisters >= 4 ? 1 : 4 / (kHeight * kRegisters);
    Floats sums[kWays][kHeight][kRegisters] = {};
    const auto take = [&](std::size_t way, std::size_t entry) {
      const float* other = factor + column(entry) * kRank;
#pragma GCC unroll 8
      for (std::size_t r = 0; r < kRegisters; ++r) {
        const Floats part = Lanes::load(other + r * kCount);
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kHeight; ++i) {
          sums[way][i][r] = Lanes::multiply_add(Lanes::all(rows[i].values[entry]), part, sums[way][i][r]);
        }
      }
    };
    std::size_t entry = 0;
    for (; entry + kWays <= rows->count; entry += kWays) {
#pragma GCC unroll 4
      for (std::size_t way = 0; way < kWays; ++way) take(way, entry + way);
    }
    for (; kWays > 1 && entry < rows->count; ++entry) take(0, entry);
#pragma GCC unroll 8
    for (std::size_t at = 0; at < kHeight * kRegisters; ++at) {
      const std::size_t i = at / kRegisters, r = at % kRegisters;
#pragma GCC unroll 4
      for (std::size_t way = 1; way < kWays; ++way) sums[0][i][r] += sums[way][i][r];
      Lanes::store(gradients[i] + r * kCount, sums[0][i][r]);
    }
  }

  // Dense rows that lie in place share their pass over the factor, and are then told of each other's steps.
  static std::uint32_t sweep(detail::Sweep& shared, const Operator& matrix, std::uint32_t first, std::uint32_t last) {
    constexpr std::uint32_t kHeight = kSweepPanel / kRegisters;
    const auto dense = [](std::size_t entry) { return entry; };
    alignas(64) float gradients[kHeight][kRank];
    detail::Sweep state = shared;
    std::uint32_t entries = 0;
    while (first < last) {
      Row rows[kHeight];
      std::uint32_t height = 0;
      bool in_place = first % kHeight == 0 && first + kHeight <= last;
      do {
        rows[height] = matrix.row(first + height, state.row_scratch);
        in_place = in_place && rows[height].columns == nullptr && rows[height].values != state.row_scratch;
      } while (in_place && ++height < kHeight);

      if (in_place) {
        gather<kHeight>(gradients, rows, state.rows, dense);
      } else if (height = 1; rows->columns == nullptr) {
        gather<1>(gradients, rows, state.rows, dense);
      } else {
        gather<1>(gradients, rows, state.rows, [&](std::size_t entry) { return std::size_t{rows->columns[entry]}; });
      }
      for (std::uint32_t i = 0; i < height; ++i) {
        alignas(64) float step[kRank];
        __builtin_memcpy(step, gradients[i], sizeof step);
        relax_row(FixedRows{}, state, first + i, step);
        for (std::uint32_t later = i + 1; state.moves && later < height; ++later) {
          add(gradients[later], rows[later].values[first + i], step);
        }
      }
      first += height;
      entries += height * rows->count;
    }
    shared.mass = state.mass;
    shared.progress = state.progress;
    return entries;
  }
};

template <class Lanes>
std::uint32_t sweep_any_rank(detail::Sweep& state, const Operator& matrix, std::uint32_t first, std::uint32_t last) {
  switch (state.rank) {
    case 8: return FixedRows<Lanes8, 8>::sweep(state, matrix, first, last);
    case 16: return FixedRows<Lanes, 16>::sweep(state, matrix, first, last);
    case 32: return FixedRows<Lanes, 32>::sweep(state, matrix, first, last);
    case 64: return FixedRows<Lanes, 64>::sweep(state, matrix, first, last);
    default: return plain::sweep(state, matrix, first, last);
  }
}

template <class Lanes>
struct FactorColumn {
  static constexpr std::size_t kCount = Lanes::kCount / 2, kRegisters = detail::kFactorPanel / kCount;
  typename Lanes::Doubles parts[kRegisters];

  void load(const double* from) {
#pragma GCC unroll 4
    for (std::size_t r = 0; r < kRegisters; ++r) parts[r] = Lanes::load(from + r * kCount);
  }
  void store(double* to) const {
#pragma GCC unroll 4
    for (std::size_t r = 0; r < kRegisters; ++r) Lanes::store(to + r * kCount, parts[r]);
  }
  void subtract(double factor, const FactorColumn& other) {
#pragma GCC unroll 4
    for (std::size_t r = 0; r < kRegisters; ++r) {
      parts[r] = Lanes::multiply_subtract(Lanes::all(factor), other.parts[r], parts[r]);
    }
  }
  void scale(double factor) {
#pragma GCC unroll 4
    for (std::size_t r = 0; r < kRegisters; ++r) parts[r] *= factor;
  }
  static double root(double x) { return __builtin_sqrt(x); }
};

// kFactorGroup columns of the Cholesky factor must fit in registers.
template <class Lanes, std::uint32_t kFactorGroup>
constexpr FloatSet float_set() {
  using Set = Vectors<Lanes>;
  return {Set::dot,
          Set::sum_abs,
          Set::combine,
          Set::scale,
          Set::axpy,
          Set::rotate,
          Set::symmetric_product,
          sweep_any_rank<Lanes>,
          factor_tile_with<FactorColumn<Lanes>, kFactorGroup>};
}

}  // namespace
}  // namespace bitflock::kernels
