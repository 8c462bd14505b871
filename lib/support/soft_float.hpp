#pragma once

#include <cstdint>

#include "bitflock/target.h"

// Single-precision arithmetic in 32-bit integers, on the bits of floats. Every result is the one that IEEE 754 asks
// for when rounding to nearest, so it matches a floating-point unit's, but for the payload of a NaN.
//
// The compiler's own routines for a Cortex-M0 are generic C. They take 112 instructions to multiply and 368 to divide,
// which was five sixths of a solve.

extern "C" {
std::uint32_t bitflock_soft_add(std::uint32_t a, std::uint32_t b);
std::uint32_t bitflock_soft_subtract(std::uint32_t a, std::uint32_t b);
std::uint32_t bitflock_soft_multiply(std::uint32_t a, std::uint32_t b);
std::uint32_t bitflock_soft_divide(std::uint32_t a, std::uint32_t b);
std::uint32_t bitflock_soft_root(std::uint32_t a);  // Of a positive number.
std::uint32_t bitflock_soft_from_signed(std::int32_t value);
std::uint32_t bitflock_soft_from_unsigned(std::uint32_t value);
int bitflock_soft_less(std::uint32_t a, std::uint32_t b);
int bitflock_soft_greater(std::uint32_t a, std::uint32_t b);
int bitflock_soft_at_most(std::uint32_t a, std::uint32_t b);
int bitflock_soft_at_least(std::uint32_t a, std::uint32_t b);
int bitflock_soft_equal(std::uint32_t a, std::uint32_t b);
}

#if BITFLOCK_SOFT_FLOAT
// Renames the calls that the compiler makes from this file alone, so the rest of a program keeps its own routines.
asm(".set __aeabi_fadd, bitflock_soft_add\n"
    ".set __aeabi_fsub, bitflock_soft_subtract\n"
    ".set __aeabi_fmul, bitflock_soft_multiply\n"
    ".set __aeabi_fdiv, bitflock_soft_divide\n"
    ".set __aeabi_i2f, bitflock_soft_from_signed\n"
    ".set __aeabi_ui2f, bitflock_soft_from_unsigned\n"
    ".set __aeabi_fcmplt, bitflock_soft_less\n"
    ".set __aeabi_fcmpgt, bitflock_soft_greater\n"
    ".set __aeabi_fcmple, bitflock_soft_at_most\n"
    ".set __aeabi_fcmpge, bitflock_soft_at_least\n"
    ".set __aeabi_fcmpeq, bitflock_soft_equal");
// Link-time optimisation cannot see those names, and needs another reason to take their file from the archive.
[[gnu::used]] static constexpr auto kBitflockSoftFloat = bitflock_soft_add;
#endif
