#pragma once

#include <cstdint>

#ifdef __ARM_FEATURE_MVE
#include <arm_mve.h>
#endif

// The compiler's vector types, for loops that are written once for every width. Width 1 is a plain scalar.
//
// A file for one instruction set includes this header, and the loops built on it, after its target pragma. They sit in
// an unnamed namespace so that the linker cannot swap one file's copy for another's.

#define BITFLOCK_INLINE [[gnu::always_inline]] inline
#define BITFLOCK_UNROLL _Pragma("GCC unroll 32")

namespace bitflock::kernels {
namespace {

template <class T, std::uint32_t width>
struct VectorOf {
  typedef T Type __attribute__((vector_size(width * sizeof(T))));
};
template <class T>
struct VectorOf<T, 1> {
  using Type = T;
};

template <std::uint32_t width>
using Words = typename VectorOf<std::uint32_t, width>::Type;
template <std::uint32_t width>
using Ints = typename VectorOf<std::int32_t, width>::Type;
template <std::uint32_t width>
using Floats = typename VectorOf<float, width>::Type;

template <std::uint32_t width, class T>
BITFLOCK_INLINE typename VectorOf<T, width>::Type load(const T* data) {
  if constexpr (width == 1) {
    return *data;
#ifdef __ARM_FEATURE_MVE
  } else if constexpr (width == 4 && sizeof(T) == 4) {
    // Helium needs only each lane to be aligned, but under -mno-unaligned-access GCC would move them one by one.
    const uint32x4_t words = vldrwq_u32(reinterpret_cast<const std::uint32_t*>(data));
    return __builtin_bit_cast(typename VectorOf<T, width>::Type, words);
#endif
  } else {
    typedef T Unaligned __attribute__((vector_size(width * sizeof(T)), aligned(sizeof(T))));
    return *reinterpret_cast<const Unaligned*>(data);
  }
}

template <class T, class Vector>
BITFLOCK_INLINE void store(T* data, Vector vector) {
  if constexpr (sizeof(Vector) == sizeof(T)) {
    *data = vector;
#ifdef __ARM_FEATURE_MVE
  } else if constexpr (sizeof(Vector) == 16 && sizeof(T) == 4) {
    vstrwq_u32(reinterpret_cast<std::uint32_t*>(data), __builtin_bit_cast(uint32x4_t, vector));
#endif
  } else {
    typedef T Unaligned __attribute__((vector_size(sizeof(Vector)), aligned(sizeof(T))));
    *reinterpret_cast<Unaligned*>(data) = vector;
  }
}

template <std::uint32_t width, class T>
BITFLOCK_INLINE typename VectorOf<T, width>::Type broadcast(T value) {
  return value - typename VectorOf<T, width>::Type{};
}

template <class T, std::uint32_t width, class Vector>
BITFLOCK_INLINE typename VectorOf<T, width>::Type convert(Vector vector) {
  if constexpr (width == 1) {
    return static_cast<T>(vector);
  } else {
    return __builtin_convertvector(vector, typename VectorOf<T, width>::Type);
  }
}

// Makes the compiler finish a value here, on Thumb-1 in a low register. Left alone, GCC postpones each operation until
// its result is used, and a Cortex-M runs out of registers.
template <class Vector>
BITFLOCK_INLINE Vector pinned(Vector value) {
#if defined(__thumb2__)
  if constexpr (sizeof(Vector) == 4) asm volatile("" : "+r"(value));
#if defined(__ARM_FEATURE_MVE)
  if constexpr (sizeof(Vector) == 16) asm volatile("" : "+w"(value));
#endif
#elif defined(__thumb__)
  asm volatile("" : "+l"(value) : : "r8", "r9", "r10", "r11", "r12", "lr");
#endif
  return value;
}

// The same for a word, but on Thumb-1 it leaves the high registers free to hold sums.
template <class Word>
BITFLOCK_INLINE Word settled(Word value) {
#if defined(__thumb__)
  if constexpr (sizeof(Word) <= 8) asm volatile("" : "+r"(value));
#endif
  return value;
}

// The first `count` lanes of `vector`, and the others of `rest`. The count may be negative, or more than the width.
template <std::uint32_t width, class Vector>
BITFLOCK_INLINE Vector keep_first(Vector vector, std::int32_t count, Vector rest = Vector{}) {
  static constexpr std::int32_t kIndices[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return load<width>(kIndices) < count ? vector : rest;
}

template <std::uint32_t width>
BITFLOCK_INLINE float sum_of(Floats<width> vector) {
  if constexpr (width == 1) {
    return vector;
  } else {
    struct Halves {
      Floats<width / 2> low, high;
    };
    const Halves halves = __builtin_bit_cast(Halves, vector);
    return sum_of<width / 2>(halves.low + halves.high);
  }
}

}  // namespace
}  // namespace bitflock::kernels
