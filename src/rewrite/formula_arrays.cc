// The part of formula.h that moves elements.
#include <algorithm>
#include <numeric>

#include "ir/float_bits.h"
#include "ir/literal.h"
#include "rewrite/formula.h"

namespace hlotool::formula {
namespace {

Value Moved(Value x, Opcode opcode, const Dims& dims, std::vector<Attribute> attributes = {}) {
  return Emit(x.builder(), opcode, {x}, std::move(attributes), Shape::Array(x.type(), dims));
}

// `first`, and then a start for each dimension.
Values WithStarts(Values first, int64_t dimension, Value start) {
  for (int64_t i = 0, rank = first[0].rank(); i < rank; ++i)
    first.push_back(i == dimension ? start : start.Scalar(int64_t{0}));
  return first;
}

}  // namespace

Value Iota(Builder& builder, const Shape& shape, int64_t dimension) {
  return Emit(builder, Opcode::kIota, {},
              {builder.module().MakeAttribute(attr::kIotaDimension, dimension)}, shape);
}

Value Positions(Value x, int64_t dimension) {
  return Iota(x.builder(), Shape::Array(ElementType::kS32, x.dims()), dimension);
}

Value Constant(Builder& builder, ElementType type, const Dims& dims,
               const std::function<double(int64_t)>& element) {
  Literal literal = {.shape = builder.module().store().Intern(Shape::Array(type, dims))};
  for (int64_t i = 0, count = Product(dims); i < count; ++i) {
    literal.PushBits(IsFloat(type) ? EncodeFloat(type, element(i))
                                   : static_cast<int64_t>(element(i)));
  }
  return {builder, builder.Constant(std::move(literal))};
}

Value Reshape(Value x, const Dims& dims) {
  const Instruction& inst = x.builder().module()[x.id()];
  if (x.dims() == dims) return x;
  if (inst.opcode == Opcode::kReshape && !inst.Has(attr::kSharding) && x.shape().dynamic.empty()) {
    const Value source(x.builder(), inst.operands[0]);
    if (source.type() == x.type()) x = source;
  }
  return x.dims() == dims ? x : Moved(x, Opcode::kReshape, dims);
}

Value AroundDimension(Value x, int64_t dimension) {
  const std::span<const int64_t> dims = x.dims();
  return Reshape(
      x, {Product(dims.first(dimension)), dims[dimension], Product(dims.subspan(dimension + 1))});
}

Value Transpose(Value x, const Dims& permutation) {
  if (std::ranges::is_sorted(permutation)) return x;
  return Moved(x, Opcode::kTranspose, Select(x.dims(), permutation),
               {x.Attr(attr::kDimensions, permutation)});
}

Value Zeros(Builder& builder, ElementType type, const Dims& dims) {
  return Broadcast(Value(builder, builder.Scalar(type, 0)), dims);
}

Value Ungrouped(Value x, const Dims& dims, const Dims& order) {
  return Transpose(Reshape(x, Select(dims, order)), Inverse(order));
}

Value Grouped(Value x, const std::vector<Dims>& groups) {
  Dims order;
  Dims sizes;
  for (const Dims& group : groups) {
    order = Joined({order, group});
    sizes.push_back(Product(Select(x.dims(), group)));
  }
  return Reshape(Transpose(x, order), sizes);
}

Value Broadcast(Value x, const Dims& dims, const Dims& places) {
  Dims order = Iota(places.size());
  std::ranges::sort(order, {}, [&](int64_t i) { return places[i]; });
  x = Transpose(x, order);
  if (x.size() == Product(dims) && x.rank() > 0) return Reshape(x, dims);
  if (dims.empty()) return x;
  return Moved(x, Opcode::kBroadcast, dims, {x.Attr(attr::kDimensions, Select(places, order))});
}

Value Reverse(Value x, const Dims& dimensions) {
  if (Product(Select(x.dims(), dimensions)) <= 1) return x;
  return Moved(x, Opcode::kReverse, x.dims(), {x.Attr(attr::kDimensions, dimensions)});
}

Value Slice(Value x, SliceRanges ranges) {
  const bool is_whole = std::ranges::equal(ranges, x.dims(), [](SliceRange range, int64_t size) {
    return range.start == 0 && range.limit == size && (range.stride == 1 || size == 1);
  });
  for (SliceRange& range : ranges) {
    if (range.limit - range.start <= 1) range.stride = 1;
  }
  return is_whole ? x : Value(x.builder(), x.builder().Slice(x.id(), std::move(ranges)));
}

Value SliceInDimension(Value x, int64_t dimension, int64_t start, int64_t limit, int64_t stride) {
  SliceRanges ranges;
  for (const int64_t size : x.dims()) ranges.push_back({0, size});
  ranges[dimension] = {start, limit, stride};
  return Slice(x, std::move(ranges));
}

Value Pad(Value x, Value filler, Padding padding) {
  if (std::ranges::all_of(padding, [](PadDimension one) {
        return one.low == 0 && one.high == 0 && one.interior == 0;
      }))
    return x;
  return {x.builder(), x.builder().Pad(x.id(), filler.id(), std::move(padding))};
}

Value PadInDimension(Value x, Value filler, int64_t dimension, PadDimension amounts) {
  Padding padding(x.rank());
  padding[dimension] = amounts;
  return Pad(x, filler, std::move(padding));
}

Value Concatenate(const Values& parts, int64_t dimension) {
  Values filled = parts;
  std::erase_if(filled, [&](Value part) { return part.dims()[dimension] == 0; });
  if (filled.size() <= 1) return filled.empty() ? parts[0] : filled[0];
  return Emit(parts[0].builder(), Opcode::kConcatenate, filled,
              {parts[0].Attr(attr::kDimensions, {dimension})});
}

Value DynamicSlice(Value x, int64_t dimension, Value start, int64_t size) {
  const Dims dims = WithSize(x.dims(), dimension, size);
  if (dims == x.dims()) return x;
  return Emit(x.builder(), Opcode::kDynamicSlice, WithStarts({x}, dimension, start),
              {x.Attr(attr::kDynamicSliceSizes, dims)}, Shape::Array(x.type(), dims));
}

Value DynamicUpdate(Value x, int64_t dimension, Value start, Value update) {
  if (update.dims() == x.dims()) return update;
  return Emit(x.builder(), Opcode::kDynamicUpdateSlice, WithStarts({x, update}, dimension, start),
              {}, x.shape());
}

Value TakeRows(Value table, Value indices) {
  return Emit(table.builder(), Opcode::kGather, {table, Reshape(indices, {indices.size(), 1})},
              {table.Attr(attr::kOffsetDims, {1}), table.Attr(attr::kCollapsedSliceDims, {0}),
               table.Attr(attr::kStartIndexMap, {0}), table.Attr(attr::kIndexVectorDim, 1),
               table.Attr(attr::kSliceSizes, {1, table.dims()[1]})});
}

Value MatrixProduct(Value lhs, Value rhs) {
  const int64_t batch = lhs.rank() - 2;
  std::vector<Attribute> attributes = {
      lhs.Attr(attr::kLhsContractingDims, {batch + 1}),
      lhs.Attr(attr::kRhsContractingDims, {batch}),
      lhs.Attr(attr::kOperandPrecision, {Precision::kHighest, Precision::kHighest})};
  for (const auto key : {attr::kLhsBatchDims, attr::kRhsBatchDims}) {
    if (batch > 0) attributes.push_back(lhs.Attr(key, {0}));
  }
  return Emit(lhs.builder(), Opcode::kDot, {lhs, rhs}, std::move(attributes));
}

Value Tuple(Builder& builder, const Values& elements) {
  InstList ids;
  for (const Value element : elements) ids.push_back(element.id());
  return {builder, builder.Tuple(ids)};
}

Values Elements(Value x) {
  if (!x.shape().is_tuple()) return {x};
  Values elements;
  for (int64_t i = 0; i < std::ssize(x.shape().elements); ++i)
    elements.emplace_back(x.builder(), x.builder().GetTupleElement(x.id(), i));
  return elements;
}

Value Together(const Values& parts) {
  return parts.size() == 1 ? parts[0] : Tuple(parts[0].builder(), parts);
}

Dims OtherDimensions(int64_t rank, std::initializer_list<Dims> lists) {
  const Dims listed = Joined(lists);
  Dims others;
  for (int64_t i = 0; i < rank; ++i) {
    if (!Contains(listed, i)) others.push_back(i);
  }
  return others;
}

Dims Joined(std::initializer_list<Dims> lists) {
  Dims joined;
  for (const Dims& list : lists) joined.insert(joined.end(), list.begin(), list.end());
  return joined;
}

Dims WithSize(Dims dims, int64_t dimension, int64_t size) {
  dims[dimension] = size;
  return dims;
}

int64_t Product(std::span<const int64_t> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), int64_t{1}, std::multiplies());
}

}  // namespace hlotool::formula
