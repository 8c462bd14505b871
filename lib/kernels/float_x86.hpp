#pragma once

// The x86 float kernels, written once over a register type. Include it inside a target region, after <immintrin.h> and
// kernels/float_set.hpp.

#include "kernels/lanes_x86.hpp"
#include "kernels/sdp_x86.hpp"

namespace bitflock::kernels {
namespace {

template <class Lanes>
struct Vectors {
  using Floats = typename Lanes::Floats;
  static constexpr std::size_t kCount = Lanes::kCount, kSmallProduct = 64;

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

  // The whole of y stays in registers, which saves a small matrix more than reading only half of it would.
  static void small_product(const float* matrix, std::uint32_t size, std::uint32_t stride, std::uint32_t first,
                            std::uint32_t last, const float* x, float* y) {
    constexpr std::size_t kRegisters = kSmallProduct / kCount;
    Part parts[kRegisters];
    Floats sums[kRegisters] = {};
#pragma GCC unroll 8
    for (std::size_t r = 0; r < kRegisters; ++r) {
      const std::size_t at = std::min<std::size_t>(r * kCount, size);
      parts[r] = {at, static_cast<std::uint32_t>(std::min(size - at, kCount))};
      if (first != 0) sums[r] = parts[r].load(y);
    }
    for (const float* row = matrix + std::size_t{first} * stride; first < last; ++first, row += stride) {
#pragma GCC unroll 8
      for (std::size_t r = 0; r < kRegisters; ++r)
        sums[r] = Lanes::multiply_add(Lanes::all(x[first]), parts[r].load(row), sums[r]);
    }
#pragma GCC unroll 8
    for (std::size_t r = 0; r < kRegisters; ++r) {
      parts[r].count == kCount ? Whole{parts[r].at}.store(y, sums[r]) : parts[r].store(y, sums[r]);
    }
  }

  // Each entry left of a panel's diagonal block is read once, and serves both its row and its column.
  static void symmetric_product(const float* matrix, std::uint32_t size, std::uint32_t stride, std::uint32_t first,
                                std::uint32_t last, const float* x, float* y) {
    static_assert(kProductPanel == 8);
    if (size <= kSmallProduct) return small_product(matrix, size, stride, first, last, x, y);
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
