// dynamic-slice and dynamic-update-slice. A start is moved so that the slice fits.
#include <algorithm>

#include "ir/literal.h"
#include "rewrite/decompositions/indexing.h"

namespace hlotool::formula {
namespace {

// The s32 start along a dimension, whether the starts are scalars or one vector.
Value StartOf(const Op& op, int64_t dimension, int64_t last) {
  const size_t first = op.opcode() == kDynamicSlice ? 1 : 2;
  if (op[first].rank() == 0) return Clamped(op[first + dimension], last);
  return Clamped(Reshape(SliceInDimension(op[first], 0, dimension, dimension + 1), {}), last);
}

std::optional<int64_t> KnownStart(const Op& op, int64_t dimension, int64_t last) {
  const size_t first = op.opcode() == kDynamicSlice ? 1 : 2;
  const bool is_vector = op[first].rank() > 0;
  const Literal* known = op[is_vector ? first : first + dimension].literal();
  if (last == 0) return 0;
  if (known == nullptr) return std::nullopt;
  const double start = known->NumberAt(known->shape->ElementCount() > 1 ? dimension : 0);
  return static_cast<int64_t>(std::clamp<double>(start, 0, static_cast<double>(last)));
}

// Each step halves the places where the slice may start.
Expanded SliceByChoices(const Op& op) {
  Value x = op[0];
  for (int64_t i = 0; i < x.rank(); ++i) {
    const int64_t size = op.shape().dims[i];
    if (const auto start = KnownStart(op, i, x.dims()[i] - size))
      x = SliceInDimension(x, i, *start, *start + size);
  }
  for (int64_t i = 0; i < x.rank(); ++i) {
    const int64_t size = op.shape().dims[i];
    int64_t last = x.dims()[i] - size;
    for (Value start = StartOf(op, i, last); last > 0;) {
      const int64_t step = (last + 1) / 2;
      last -= step;
      const Value low = SliceInDimension(x, i, 0, size + last);
      x = Select(low.Spread(start) > last, SliceInDimension(x, i, step, step + size + last), low);
      start = Select(start > last, start - step, start);
    }
  }
  return x;
}

Expanded SliceByGather(const Op& op) {
  Value x = op[0];
  for (int64_t i = 0; i < x.rank(); ++i) {
    const int64_t size = op.shape().dims[i];
    if (size == x.dims()[i]) continue;
    const Dims others = OtherDimensions(x.rank(), {{i}});
    const Dims order = Joined({{i}, others});
    const Value rows = Iota(op.builder, Shape::Array(ElementType::kS32, {size}), 0) +
                       StartOf(op, i, x.dims()[i] - size);
    x = Ungrouped(TakeRows(Grouped(x, {{i}, others}), rows), WithSize(x.dims(), i, size), order);
  }
  return x;
}

// From the last dimension to the first, the update grows by what lies around it.
Expanded UpdateByConcatenation(const Op& op) {
  SliceRanges ranges;
  for (int64_t i = 0; i < op[0].rank(); ++i) {
    const auto start = KnownStart(op, i, op[0].dims()[i] - op[1].dims()[i]);
    if (!start) return std::nullopt;
    ranges.push_back({*start, *start + op[1].dims()[i]});
  }
  Value grown = Convert(op[1], op[0].type());
  for (int64_t i = op[0].rank(); i-- > 0;) {
    const SliceRange inner = ranges[i];
    const auto part = [&](int64_t start, int64_t limit) {
      ranges[i] = {start, limit};
      return Slice(op[0], ranges);
    };
    grown = Concatenate({part(0, inner.start), grown, part(inner.limit, op[0].dims()[i])}, i);
    ranges[i] = {0, op[0].dims()[i]};
  }
  return grown;
}

Expanded UpdateByMask(const Op& op) {
  Value placed = op[1];
  Expanded is_inside;
  for (int64_t i = 0; i < placed.rank(); ++i) {
    const int64_t size = placed.dims()[i];
    const int64_t last = op[0].dims()[i] - size;
    if (last == 0) continue;
    const Value start = StartOf(op, i, last);
    const Dims others = OtherDimensions(placed.rank(), {{i}});
    const Value zero(op.builder, op.builder.Scalar(placed.type(), 0));
    placed = size == 1 ? Broadcast(Reshape(placed, Select(placed.dims(), others)),
                                   WithSize(placed.dims(), i, last + 1), others)
                       : DynamicSlice(PadInDimension(placed, zero, i, {last, last}), i,
                                      last - start, last + size);
    const Value at = Positions(op[0], i);
    const Value here = size == 1 ? at == start : (at >= start) & (at < start + size);
    is_inside = is_inside ? *is_inside & here : here;
  }
  return is_inside ? Select(*is_inside, placed, op[0]) : placed;
}

constexpr Decomposition kSlicingRows[] = {
    {{kDynamicSlice}, IsArrayType, "as static slices", SliceByChoices},
    {{kDynamicSlice}, IsArrayType, "as a gather", SliceByGather},
    {{kDynamicUpdateSlice}, IsArrayType, "as static slices", UpdateByConcatenation},
    {{kDynamicUpdateSlice}, IsArrayType, "by a mask", UpdateByMask},
};

}  // namespace

std::span<const Decomposition> SlicingRows() { return kSlicingRows; }

}  // namespace hlotool::formula
