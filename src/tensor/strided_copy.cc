#include "tensor/strided_copy.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <functional>

#include "ir/dims.h"

namespace hlotool {
namespace {

using Axis = StridedCopy::Axis;
using Axes = absl::InlinedVector<Axis, 6>;

// A tile of this many elements a side keeps both ends of a transpose in the first-level cache.
constexpr int64_t kTile = 32;
constexpr size_t kCacheLine = 64;

// With kBytes 0, the size is known only at run time.
template <size_t kBytes>
void CopyLine(const std::byte* from, std::byte* to, Axis line, size_t bytes) {
  if constexpr (kBytes != 0) {
    if (line.from == 0 && line.to == kBytes) {
      std::byte value[kBytes];
      std::memcpy(value, from, kBytes);
      for (int64_t i = 0; i < line.size; ++i) std::memcpy(to + i * kBytes, value, kBytes);
      return;
    }
  }
  for (int64_t i = 0; i < line.size; ++i) {
    std::memcpy(to + i * line.to, from + i * line.from, kBytes != 0 ? kBytes : bytes);
  }
}

template <size_t kBytes>
void CopyPlane(const std::byte* from, std::byte* to, Axis rows, Axis columns, size_t bytes) {
  const bool transposes = rows.from != 0 && std::abs(rows.from) < std::abs(columns.from);
  const int64_t tile_width = transposes ? kTile : columns.size;
  for (int64_t top = 0; top < rows.size; top += kTile) {
    const int64_t bottom = std::min(top + kTile, rows.size);
    for (int64_t left = 0; left < columns.size; left += tile_width) {
      const Axis line = {std::min(tile_width, columns.size - left), columns.from, columns.to};
      for (int64_t row = top; row < bottom; ++row) {
        CopyLine<kBytes>(from + row * rows.from + left * columns.from,
                         to + row * rows.to + left * columns.to, line, bytes);
      }
    }
  }
}

// Lines a power of two apart evict each other from the cache, so that even a tile of them does not
// stay. Going through a dense square touches each line once, which halves the time of `split` on
// bytes in Fortran order.
template <size_t kBytes>
void TransposeSquare(const std::byte* from, std::byte* to, Axis rows, Axis columns) {
  constexpr int64_t kSide = kCacheLine / kBytes;
  std::byte square[kSide][kCacheLine];
  for (int64_t column = 0; column < kSide; ++column) {
    std::memcpy(square[column], from + column * columns.from, kCacheLine);
  }
  for (int64_t row = 0; row < kSide; ++row, to += rows.to) {
#pragma GCC unroll 16
    for (int64_t column = 0; column < kSide; ++column) {
      std::memcpy(to + column * kBytes, &square[column][row * kBytes], kBytes);
    }
  }
}

template <size_t kBytes>
void CopyOrTransposePlane(const std::byte* from, std::byte* to, Axis rows, Axis columns,
                          size_t bytes) {
  constexpr int64_t kSide = kCacheLine / kBytes;
  if (rows.from != kBytes || columns.to != kBytes || columns.from == 0) {
    return CopyPlane<kBytes>(from, to, rows, columns, bytes);
  }
  const int64_t height = rows.size - rows.size % kSide;
  const int64_t width = columns.size - columns.size % kSide;
  for (int64_t top = 0; top < height; top += kSide) {
    for (int64_t left = 0; left < width; left += kSide) {
      TransposeSquare<kBytes>(from + top * kBytes + left * columns.from,
                              to + top * rows.to + left * kBytes, rows, columns);
    }
  }
  if (width < columns.size) {
    CopyPlane<kBytes>(from + width * columns.from, to + width * kBytes,
                      {height, rows.from, rows.to},
                      {columns.size - width, columns.from, columns.to}, bytes);
  }
  if (height < rows.size) {
    CopyPlane<kBytes>(from + height * kBytes, to + height * rows.to,
                      {rows.size - height, rows.from, rows.to}, columns, bytes);
  }
}

auto PlaneCopyFor(size_t bytes) {
  switch (bytes) {
    case 1:
      return CopyOrTransposePlane<1>;
    case 2:
      return CopyOrTransposePlane<2>;
    case 4:
      return CopyOrTransposePlane<4>;
    case 8:
      return CopyOrTransposePlane<8>;
    case 16:
      return CopyPlane<16>;
    default:
      return CopyPlane<0>;
  }
}

// Outermost in the destination first. Axes of size 1 are dropped, and neighbours that act as one
// are merged.
Axes MergedAxes(std::span<const int64_t> dims, int64_t bytes, std::span<const int64_t> from,
                std::span<const int64_t> to) {
  Dims order = Iota(dims.size());
  std::ranges::sort(order, std::greater(), [&](int64_t i) { return std::abs(to[i]); });
  Axes axes;
  for (const int64_t i : order) {
    if (dims[i] == 1) continue;
    const Axis axis = {dims[i], from[i] * bytes, to[i] * bytes};
    if (!axes.empty() && axes.back().from == axis.from * axis.size &&
        axes.back().to == axis.to * axis.size) {
      axes.back() = {axes.back().size * axis.size, axis.from, axis.to};
    } else {
      axes.push_back(axis);
    }
  }
  return axes;
}

Axis TakeLast(Axes& axes) {
  if (axes.empty()) return {};
  const Axis last = axes.back();
  axes.pop_back();
  return last;
}

// Moves the axis along which the source is densest to the end, if it is denser than `columns`.
void PairForTranspose(Axes& axes, const Axis& columns) {
  const auto step = [](const Axis& axis) {
    return axis.from == 0 ? INT64_MAX : std::abs(axis.from);
  };
  const auto densest = std::ranges::min_element(axes, {}, step);
  if (densest != axes.end() && step(*densest) < std::abs(columns.from)) {
    std::rotate(densest, densest + 1, axes.end());
  }
}

}  // namespace

StridedCopy::StridedCopy(std::span<const int64_t> dims, size_t element_bytes,
                         std::span<const int64_t> from_strides, std::span<const int64_t> to_strides)
    : unit_bytes_(element_bytes) {
  if (Contains(dims, 0)) return;
  const auto bytes = static_cast<int64_t>(element_bytes);
  outer_ = MergedAxes(dims, bytes, from_strides, to_strides);
  if (!outer_.empty() && outer_.back().from == bytes && outer_.back().to == bytes) {
    unit_bytes_ *= TakeLast(outer_).size;
  }
  columns_ = TakeLast(outer_);
  PairForTranspose(outer_, columns_);
  rows_ = TakeLast(outer_);
  copy_plane_ = PlaneCopyFor(unit_bytes_);
}

void StridedCopy::operator()(const std::byte* from, std::byte* to) const {
  if (copy_plane_ == nullptr) return;
  Dims index(outer_.size(), 0);
  while (true) {
    copy_plane_(from, to, rows_, columns_, unit_bytes_);
    size_t axis = outer_.size();
    for (; axis > 0 && ++index[axis - 1] == outer_[axis - 1].size; --axis) {
      const Axis& finished = outer_[axis - 1];
      index[axis - 1] = 0;
      from -= (finished.size - 1) * finished.from;
      to -= (finished.size - 1) * finished.to;
    }
    if (axis == 0) return;
    from += outer_[axis - 1].from;
    to += outer_[axis - 1].to;
  }
}

}  // namespace hlotool
