#include <algorithm>
#include <cmath>

#include "bitflock/config.hpp"
#include "bitflock/matrix.hpp"
#include "kernels/vector.hpp"

namespace bitflock {
namespace {

Status refuse(Status status, std::uint32_t row, std::uint32_t column, Fault* fault) {
  if (fault != nullptr) *fault = {row, column, 0};
  return status;
}

bool usable(float value) { return std::fabs(value) <= kLargestEntry; }

bool mirrored(float a, float b) { return std::fabs(a - b) <= 0x1p-22F * std::fabs(a); }

Status check_size(const void* data, std::uint32_t size) {
  if (size > kMaxNodes) return Status::too_large;
  return data == nullptr || size == 0 ? Status::no_data : Status::ok;
}

// The same for an entry and its mirror image, and all but never for two other entries.
std::uint64_t fingerprint(std::uint32_t row, std::uint32_t column, float value) {
  std::uint64_t hash = (std::uint64_t{std::min(row, column)} << 32 | std::max(row, column)) * 0x9E3779B97F4A7C15U;
  hash = (hash ^ (hash >> 32) ^ __builtin_bit_cast(std::uint32_t, value)) * 0xD6E8FEB86659FD93U;
  hash = (hash ^ (hash >> 32)) * 0xD6E8FEB86659FD93U;
  return hash ^ (hash >> 32);
}

}  // namespace

Status DenseMatrix::init(const float* values, std::uint32_t size, Fault* fault) {
  if (const Status status = check_size(values, size); status != Status::ok) return status;
  const auto at = [=](std::uint32_t i, std::uint32_t j) { return values[std::size_t{i} * size + j]; };
  for (std::uint32_t i = 0; i < size; ++i) {
    for (std::uint32_t j = 0; j < size; ++j) {
      if (!usable(at(i, j))) return refuse(Status::not_finite, i, j, fault);
    }
  }
  // In bands of rows, so that the mirrored reads use whole cache lines.
  constexpr std::uint32_t kBand = 8;
  for (std::uint32_t band = 0; band < size; band += kBand) {
    for (std::uint32_t j = band; j < size; ++j) {
      for (std::uint32_t i = band; i < std::min(band + kBand, j); ++i) {
        if (!mirrored(at(i, j), at(j, i))) return refuse(Status::not_symmetric, i, j, fault);
      }
    }
  }
  *this = DenseMatrix(values, size);
  return Status::ok;
}

Status SparseMatrix::init(const std::uint32_t* offsets, const std::uint32_t* columns, const float* values,
                          std::uint32_t size, Fault* fault) {
  if (const Status status = check_size(offsets, size); status != Status::ok) return status;
  if (offsets[0] != 0) return refuse(Status::bad_index, 0, 0, fault);
  for (std::uint32_t i = 0; i < size; ++i) {
    if (offsets[i + 1] < offsets[i] || (columns == nullptr && offsets[i + 1] != 0))
      return refuse(Status::bad_index, i, 0, fault);
  }
  if (columns == nullptr) columns = offsets;  // There are no entries, so any array will do.
  const auto value = [=](std::uint32_t entry) { return values != nullptr ? values[entry] : 1.0F; };

  // Looking up every mirror image would miss the cache each time. Their fingerprints cancel in one pass instead.
  std::uint64_t unmatched = 0;
  for (std::uint32_t i = 0; i < size; ++i) {
    for (std::uint32_t entry = offsets[i]; entry < offsets[i + 1]; ++entry) {
      const std::uint32_t j = columns[entry];
      if (j >= size || (entry > offsets[i] && j <= columns[entry - 1])) return refuse(Status::bad_index, i, j, fault);
      if (!usable(value(entry))) return refuse(Status::not_finite, i, j, fault);
      unmatched ^= i != j ? fingerprint(i, j, value(entry)) : 0;
    }
  }
  for (std::uint32_t i = 0; unmatched != 0 && i < size; ++i) {
    for (std::uint32_t entry = offsets[i]; entry < offsets[i + 1]; ++entry) {
      const std::uint32_t j = columns[entry], begin = offsets[j];
      const Row other{values != nullptr ? values + begin : nullptr, columns + begin, offsets[j + 1] - begin};
      if (!mirrored(value(entry), kernels::entry(other, i))) return refuse(Status::not_symmetric, i, j, fault);
    }
  }
  *this = SparseMatrix(offsets, columns, values, size);
  return Status::ok;
}

}  // namespace bitflock
