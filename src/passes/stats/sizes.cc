#include "passes/stats/sizes.h"

#include <cmath>

namespace hlotool {
namespace {

double Product(const std::vector<double>& factors) {
  double product = 1;
  for (const double factor : factors) product = Times(product, factor);
  return product;
}

// Turns the minor extents, which come last, into counts of tiles and then the tile's own extents.
void ApplyTile(const Dims& tile, std::vector<double>& extents) {
  if (extents.size() < tile.size())
    extents.insert(extents.begin(), tile.size() - extents.size(), 1);
  const size_t first = extents.size() - tile.size();
  double combined = 1;
  for (size_t i = 0; i < tile.size(); ++i) {
    const double extent = Times(combined, extents[first + i]);
    const bool joins_next = tile[i] <= 0 && i + 1 < tile.size();
    const auto side = static_cast<double>(std::max<int64_t>(tile[i], 1));
    combined = joins_next ? extent : 1;
    extents[first + i] = joins_next ? 1 : std::ceil(extent / side);
    extents.push_back(side);
  }
}

Size MeasureArray(const Shape& array) {
  const Layout& layout = array.layout;
  const bool ordered = layout.minor_to_major.size() == array.dims.size();
  std::vector<double> extents;
  for (int64_t i = array.rank() - 1; i >= 0; --i) {
    extents.push_back(Extent(array, ordered ? layout.minor_to_major[i] : i));
  }
  const double elements = Product(extents);
  for (const Dims& tile : layout.tiles) ApplyTile(tile, extents);
  const auto alignment = static_cast<double>(std::max<int64_t>(layout.tail_alignment, 1));
  const double padded = std::ceil(Product(extents) / alignment) * alignment;
  const double width = layout.element_bits > 0 ? static_cast<double>(layout.element_bits) / 8
                                               : ByteWidth(array.type);
  const double storage = std::ceil(Times(padded, width));
  return {elements, std::ceil(Times(elements, width)), storage,
          layout.memory_space == kHostMemorySpace ? 0 : storage};
}

}  // namespace

double Extent(const Shape& array, int64_t dimension) {
  if (dimension < 0 || dimension >= array.rank() || array.dims[dimension] < 0) return 1;
  return static_cast<double>(array.dims[dimension]);
}

double Extent(const Shape& array, std::span<const int64_t> dimensions) {
  double product = 1;
  for (const int64_t dimension : dimensions) product = Times(product, Extent(array, dimension));
  return product;
}

Sizes::Sizes(const Store& store) {
  by_shape_.reserve(store.shapes().size());
  for (const Shape* shape : store.shapes()) {
    Size size = shape->is_array() ? MeasureArray(*shape) : Size();
    for (const Shape* element : shape->elements) {
      const Size& part = (*this)(*element);
      size.elements += part.elements;
      size.data += part.data;
      size.storage += part.storage;
      size.on_device += part.on_device;
    }
    by_shape_.push_back(size);
  }
}

}  // namespace hlotool
