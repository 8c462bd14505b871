#include <algorithm>

#include "kernels/rounded.hpp"
#include "support/strict_float.hpp"

namespace bitflock::kernels {
namespace {

struct PlainRounding {
  static std::int32_t larger(std::int32_t bits, float x) {
    return std::max(bits, __builtin_bit_cast(std::int32_t, x) & 0x7FFFFFFF);
  }

  static std::int16_t nearest(float x) {
    return static_cast<std::int16_t>(__builtin_bit_cast(std::int32_t, x + kRoundingShift));
  }

  static std::size_t entry_at(std::size_t row, std::size_t column) {
    return column / kRoundedSide * kRoundedTile + row / 2 * 2 * kRoundedSide + column % kRoundedSide * 2 + row % 2;
  }

  static std::size_t vector_at(std::size_t index) { return index / 4 * 8 + index % 4; }

  static float round_panel(const FloatPanel& panel, float factor, std::int16_t* tiles) {
    std::int32_t bits = kLeastMagnitudeBits;
    for (std::uint32_t i = 0; i < kRoundedSide; ++i) {
      for (std::uint32_t j = 0; j < panel.columns; ++j) {
        const float entry = i < panel.height && j < panel.width ? panel.rows[i][j] : 0;
        bits = larger(bits, entry);
        tiles[entry_at(i, j)] = nearest(factor * entry);
      }
    }
    return __builtin_bit_cast(float, bits);
  }

  static float round_vector(const float* x, std::uint32_t size, std::int16_t* vector) {
    std::int32_t bits = kLeastMagnitudeBits;
    for (std::uint32_t i = 0; i < size; ++i) bits = larger(bits, x[i]);
    const auto largest = __builtin_bit_cast(float, bits);
    for (std::uint32_t i = 0; i < detail::rounded_panels(size) * kRoundedSide; ++i) {
      vector[vector_at(i)] = vector[vector_at(i) + 4] = nearest(i < size ? kRoundedVectorRange / largest * x[i] : 0);
    }
    return largest / kRoundedVectorRange;
  }

  // Adds a tile times the vector's entries for its columns to `along`, and its transpose times `own` to `across`.
  static void multiply_tile(const std::int16_t* tile, const std::int16_t* input, const std::int16_t* own, float* along,
                            float* across) {
    std::int16_t inputs[kRoundedSide];
    for (std::uint32_t j = 0; j < kRoundedSide; ++j) inputs[j] = input[vector_at(j)];
    for (std::uint32_t i = 0; i < kRoundedSide; i += 2, tile += 2 * kRoundedSide) {
      const std::int16_t upper = own[vector_at(i)], lower = own[vector_at(i + 1)];
      for (std::size_t j = 0; j < kRoundedSide; ++j)
        across[j] += static_cast<float>(tile[2 * j] * upper + tile[2 * j + 1] * lower);
      for (std::size_t first = 0; first < kRoundedSide; first += 8) {
        std::int32_t upper_sum = 0, lower_sum = 0;
        for (std::size_t j = first; j < first + 8; ++j) {
          upper_sum += tile[2 * j] * inputs[j];
          lower_sum += tile[2 * j + 1] * inputs[j];
        }
        along[i] += static_cast<float>(upper_sum);
        along[i + 1] += static_cast<float>(lower_sum);
      }
    }
  }

  static void multiply(const RoundedProduct& product, std::uint32_t first, std::uint32_t last) {
    for (std::uint32_t panel = first; panel < last; ++panel) {
      const std::int16_t* tile = product.entries + detail::rounded_start(panel);
      const std::uint32_t top = panel * kRoundedSide;
      const float step = product.steps[panel] * product.vector_step;
      float along[kRoundedSide] = {};
      for (std::uint32_t left = 0; left <= top; left += kRoundedSide, tile += kRoundedTile) {
        float across[kRoundedSide] = {};
        multiply_tile(tile, product.vector + vector_at(left), product.vector + vector_at(top), along, across);
        for (std::uint32_t j = 0; left < top && j < kRoundedSide; ++j) product.image[left + j] += step * across[j];
      }
      for (std::uint32_t i = top; i < std::min(top + kRoundedSide, product.size); ++i)
        product.image[i] = step * along[i - top];
    }
  }
};

}  // namespace

constexpr RoundedKernel kPlainRounded{PlainRounding::round_panel, PlainRounding::round_vector, PlainRounding::multiply};

}  // namespace bitflock::kernels
