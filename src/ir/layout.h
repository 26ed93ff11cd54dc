#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/text_buffer.h"
#include "ir/dims.h"
#include "ir/element_type.h"

namespace hlotool {

struct Shape;

struct SplitConfig {
  int64_t dimension = 0;
  Dims indices;
  bool operator==(const SplitConfig&) const = default;
};

inline constexpr int64_t kHostMemorySpace = 5;

// How an array lies in memory. The comments give each field's letter in the text.
struct Layout {
  static constexpr int64_t kCombinedTileDimension = INT64_MIN;  // `*` in a tile.

  Dims minor_to_major;
  std::vector<Dims> tiles;                           // T
  int64_t tail_alignment = 1;                        // L
  ElementType index_type = ElementType::kInvalid;    // #
  ElementType pointer_type = ElementType::kInvalid;  // *
  int64_t element_bits = 0;                          // E
  int64_t memory_space = 0;                          // S
  std::vector<SplitConfig> splits;                   // SC
  int64_t metadata_prefix_bytes = 0;                 // M

  // The sparse arrays of older XLAs.
  std::string_view level_types;           // D, as written.
  const Shape* physical_shape = nullptr;  // P

  static Layout RowMajor(size_t rank);

  // Whether anything but the order of dimensions is set.
  bool HasDetails() const;
  bool operator==(const Layout&) const = default;
};

void Append(TextBuffer& out, const Layout& layout);

}  // namespace hlotool
