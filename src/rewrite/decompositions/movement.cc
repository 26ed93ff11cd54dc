// Ops that move elements by a fixed pattern, in terms of each other.
#include <algorithm>
#include <bit>

#include "rewrite/decompositions/data_movement.h"
#include "rewrite/decompositions/decomposition.h"

namespace hlotool::formula {
namespace {

Value Zero(Value x) { return {x.builder(), x.builder().Scalar(x.type(), 0)}; }

// Counted in s32, since a narrow float cannot count far.
Expanded IotaByConversion(const Op& op) {
  if (op.shape().type == ElementType::kS32) return std::nullopt;
  return Iota(op.builder, Shape::Array(ElementType::kS32, op.shape().dims),
              op.Get(attr::kIotaDimension));
}

Expanded IotaByConstants(const Op& op) {
  constexpr int64_t kLongestRow = 1024;
  const int64_t dimension = op.Get(attr::kIotaDimension);
  const int64_t length = op.shape().dims[dimension];
  if (length > kLongestRow * kLongestRow * 4) return std::nullopt;
  const auto multiples = [&](int64_t count, int64_t step) {
    return Constant(op.builder, ElementType::kS32, {count},
                    [&](int64_t i) { return static_cast<double>(i * step); });
  };
  Value row = multiples(std::min(length, kLongestRow), 1);
  if (length > kLongestRow) {
    const Dims grid = {(length + kLongestRow - 1) / kLongestRow, kLongestRow};
    row = Broadcast(multiples(grid[0], kLongestRow), grid, {0}) + Broadcast(row, grid, {1});
    row = SliceInDimension(Reshape(row, {row.size()}), 0, 0, length);
  }
  return Broadcast(Convert(row, op.shape().type), op.shape().dims, {dimension});
}

Expanded BroadcastByDoubling(const Op& op) {
  const Dims& places = op.Get(attr::kDimensions);
  if (!std::ranges::is_sorted(places)) return Broadcast(op[0], op.shape().dims, places);
  Dims dims(op.shape().rank(), 1);
  for (size_t i = 0; i < places.size(); ++i) dims[places[i]] = op[0].dims()[i];
  Value x = Reshape(op[0], dims);
  for (int64_t i = 0; i < x.rank(); ++i) {
    while (const int64_t lacking = op.shape().dims[i] - x.dims()[i])
      x = Concatenate({x, SliceInDimension(x, i, 0, std::min(lacking, x.dims()[i]))}, i);
  }
  return x;
}

// Puts `gap` fillers after each element.
Value Spaced(Value x, int64_t dimension, Value filler, int64_t gap) {
  const Dims around = AroundDimension(x, dimension).dims();
  const Value rows = Reshape(x, {around[0] * around[1], 1, around[2]});
  return Reshape(Concatenate({rows, Broadcast(filler, WithSize(rows.dims(), 1, gap))}, 1),
                 WithSize(x.dims(), dimension, around[1] * (gap + 1)));
}

Expanded PadByConcatenation(const Op& op) {
  Value x = op[0];
  const Value filler = Convert(op[1], x.type());
  for (int64_t i = 0; i < x.rank(); ++i) {
    const PadDimension pad = op.Get(attr::kPadding)[i];
    if (pad.interior > 0) x = Spaced(x, i, filler, pad.interior);
    const int64_t start = std::max<int64_t>(-pad.low, 0);
    const int64_t before = std::max<int64_t>(pad.low, 0);
    const int64_t after = std::max<int64_t>(pad.high - pad.interior, 0);
    const auto fill = [&](int64_t count) {
      return Broadcast(filler, WithSize(x.dims(), i, count));
    };
    x = SliceInDimension(Concatenate({fill(before), x, fill(after)}, i), i, start,
                         start + op.shape().dims[i]);
  }
  return x;
}

Expanded PadByUpdate(const Op& op) {
  Values operands = {Broadcast(Convert(op[1], op[0].type()), op.shape().dims), op[0]};
  for (const PadDimension& pad : op.Get(attr::kPadding)) {
    if (pad.low < 0 || pad.high < 0 || pad.interior > 0) return std::nullopt;
    operands.emplace_back(op.builder, op.builder.Scalar(ElementType::kS32, pad.low));
  }
  return Emit(op.builder, kDynamicUpdateSlice, operands, {}, operands[0].shape());
}

// Chosen and not added, since a sum would lose the sign of a zero.
Expanded ConcatenateByPadding(const Op& op) {
  const int64_t dimension = op.Get(attr::kDimensions)[0];
  if (op.operands.size() > 2) {
    // In halves, so that no part is padded to the whole length.
    const size_t half = op.operands.size() / 2;
    return Concatenate({Concatenate(op.Operands(0, half), dimension),
                        Concatenate(op.Operands(half, op.operands.size() - half), dimension)},
                       dimension);
  }
  if (op.operands.size() == 1) return op[0];
  const int64_t first = op[0].dims()[dimension];
  const Value low = PadInDimension(op[0], Zero(op[0]), dimension, {0, op[1].dims()[dimension]});
  return Select(Positions(low, dimension) < first, low,
                PadInDimension(op[1], Zero(op[1]), dimension, {first, 0}));
}

Expanded ConcatenateByUpdates(const Op& op) {
  const int64_t dimension = op.Get(attr::kDimensions)[0];
  Value whole = Zeros(op.builder, op.shape().type, op.shape().dims);
  int64_t start = 0;
  for (const Value part : op.operands) {
    const Value at(op.builder, op.builder.Scalar(ElementType::kS32, start));
    whole = DynamicUpdate(whole, dimension, at, Convert(part, whole.type()));
    start += part.dims()[dimension];
  }
  return whole;
}

// Swaps the halves, then the halves of those, and so on.
Expanded ReverseByHalves(const Op& op) {
  Value x = op[0];
  for (const int64_t dimension : op.Get(attr::kDimensions)) {
    const auto length = static_cast<uint64_t>(x.dims()[dimension]);
    const auto spare = static_cast<int64_t>(std::bit_ceil(length) - length);
    x = Concatenate({SliceInDimension(x, dimension, 0, spare), x}, dimension);
    const Dims dims = x.dims();
    const int64_t inner = AroundDimension(x, dimension).dims()[2];
    for (int64_t half = dims[dimension] / 2; half > 0; half /= 2) {
      x = Reshape(x, {x.size() / (2 * half * inner), 2, half * inner});
      x = Concatenate({SliceInDimension(x, 1, 1, 2), SliceInDimension(x, 1, 0, 1)}, 1);
    }
    x = SliceInDimension(Reshape(x, dims), dimension, 0, dims[dimension] - spare);
  }
  return x;
}

Expanded ReverseByGather(const Op& op) {
  Value x = op[0];
  for (const int64_t dimension : op.Get(attr::kDimensions)) {
    const Dims others = OtherDimensions(x.rank(), {{dimension}});
    const Dims order = Joined({{dimension}, others});
    const int64_t length = x.dims()[dimension];
    const Value rows =
        TakeRows(Grouped(x, {{dimension}, others}),
                 length - 1 - Iota(op.builder, Shape::Array(ElementType::kS32, {length}), 0));
    x = Ungrouped(rows, x.dims(), order);
  }
  return x;
}

Expanded SliceWithoutStrides(const Op& op) {
  Value x = op[0];
  bool has_strides = false;
  for (int64_t i = 0; i < x.rank(); ++i) {
    const SliceRange range = op.Get(attr::kSlice)[i];
    const int64_t count = op.shape().dims[i];
    const Dims dims = WithSize(x.dims(), i, count);
    x = SliceInDimension(x, i, range.start, range.start + (count - 1) * range.stride + 1);
    has_strides |= range.stride > 1;
    if (range.stride == 1 || count == 1) continue;
    const Value rows = AroundDimension(PadInDimension(x, Zero(x), i, {0, range.stride - 1}), i);
    const Value steps = Reshape(rows, {rows.dims()[0] * count, range.stride, rows.dims()[2]});
    x = Reshape(SliceInDimension(steps, 1, 0, 1), dims);
  }
  return has_strides ? Expanded(x) : std::nullopt;
}

Expanded SliceByPadding(const Op& op) {
  Padding padding;
  for (const SliceRange& range : op.Get(attr::kSlice)) {
    if (range.stride > 1) return std::nullopt;
    padding.push_back({-range.start, range.limit - op[0].dims()[padding.size()]});
  }
  return Pad(op[0], Zero(op[0]), padding);
}

Expanded WithoutEmptyOperands(const Op& op) {
  if (op.inst.shape->is_tuple()) return std::nullopt;
  switch (op.opcode()) {
    case kConcatenate:
      return Concatenate(op.operands, op.Get(attr::kDimensions)[0]);
    case kDynamicUpdateSlice:
    case kScatter:
      return op[0];
    case kDot:
    case kConvolution:
    case kGather:
      return Zeros(op.builder, op.shape().type, op.shape().dims);
    default:
      return Broadcast(op.operands.back(), op.shape().dims);
  }
}

// clang-format off
constexpr Decomposition kMovementRows[] = {
    {{kIota}, IsArrayType, "counted in s32", IotaByConversion},
    {{kIota}, IsArrayType, "as constants", IotaByConstants},
    {{kBroadcast}, IsArrayType, "by concatenation", BroadcastByDoubling},
    {{kPad}, IsArrayType, "by concatenation", PadByConcatenation},
    {{kPad}, IsArrayType, "as an update of a filled array", PadByUpdate},
    {{kConcatenate}, IsArrayType, "by pad and select", ConcatenateByPadding},
    {{kConcatenate}, IsArrayType, "as updates", ConcatenateByUpdates},
    {{kReverse}, IsArrayType, "by swapping halves", ReverseByHalves},
    {{kReverse}, IsArrayType, "as a gather", ReverseByGather},
    {{kSlice}, IsArrayType, "without strides", SliceWithoutStrides},
    {{kSlice}, IsArrayType, "as negative padding", SliceByPadding},
    {{kBitcast}, IsArrayType, "as transposes and a reshape", [](const Op& op) -> Expanded {
       Instruction inst = op.inst;
       const InstId operand = op[0].id();
       inst.operands = {&operand, 1};
       const std::optional<InstId> result = BitcastAsReshape(op.builder, inst);
       return result ? Expanded({op.builder, *result}) : std::nullopt; }},
    {{kGetDimensionSize}, IsArrayType, "as a constant", [](const Op& op) -> Expanded {
       return Value(op.builder, op.builder.Scalar(ElementType::kS32, op[0].dims()[op.Get(attr::kDimensions)[0]])); }},
    {{kConcatenate, kDynamicUpdateSlice, kScatter, kDot, kConvolution, kGather, kPad, kReduce, kReduceWindow},
     IsArrayType, "without its empty operands", WithoutEmptyOperands, kEmpty},
};
// clang-format on

}  // namespace

std::span<const Decomposition> MovementRows() { return kMovementRows; }

}  // namespace hlotool::formula
