// An op of high rank as steps on views of at most four dimensions. The reshapes at either end
// cancel against those of its neighbours.
#include <algorithm>

#include "rewrite/decompositions/decomposition.h"

namespace hlotool::formula {
namespace {

// Elements in row-major order, with the sizes that they stand for.
struct Flat {
  Value elements;
  Dims dims;

  int64_t Sizes(int64_t first, int64_t end) const {
    return Product(std::span(dims).subspan(first, end - first));
  }
  Value Around(int64_t i) const {
    return Reshape(elements, {Sizes(0, i), dims[i], Sizes(i + 1, std::ssize(dims))});
  }
  void Become(int64_t i, Value around) {
    elements = around;
    dims[i] = around.dims()[1];
  }
};

// Brings one dimension after another to its place.
Value TransposeInSteps(Flat x, const Dims& permutation) {
  Dims order = Iota(permutation.size());
  for (int64_t to = 0; to < std::ssize(order); ++to) {
    const int64_t from = std::ranges::find(order, permutation[to]) - order.begin();
    if (from == to) continue;
    x.elements = Transpose(Reshape(x.elements, {x.Sizes(0, to), x.Sizes(to, from), x.dims[from],
                                                x.Sizes(from + 1, std::ssize(order))}),
                           {0, 2, 1, 3});
    std::rotate(&order[to], &order[from], &order[from] + 1);
    std::rotate(&x.dims[to], &x.dims[from], &x.dims[from] + 1);
  }
  return x.elements;
}

// The op's effect on one dimension, which is the middle one of `x`.
Value AlongMiddle(const Op& op, Value x, int64_t i) {
  const bool is_listed = Contains(op.Get(attr::kDimensions), i);
  switch (op.opcode()) {
    case kSlice: {
      const SliceRange range = op.Get(attr::kSlice)[i];
      return SliceInDimension(x, 1, range.start, range.limit, range.stride);
    }
    case kPad:
      return PadInDimension(x, op[1], 1, op.Get(attr::kPadding)[i]);
    case kDynamicSlice:
      return DynamicSlice(x, 1, op[i + 1], op.shape().dims[i]);
    case kReverse:
      return is_listed ? Reverse(x, {1}) : x;
    default:
      if (x.dims()[1] == op.shape().dims[i]) return x;
      return Broadcast(Reshape(x, {x.dims()[0], x.dims()[2]}),
                       WithSize(x.dims(), 1, op.shape().dims[i]), {0, 2});
  }
}

Expanded DimensionByDimension(const Op& op) {
  Flat x = {op[0], op[0].dims()};
  if (op.opcode() == kDynamicSlice && op[1].rank() > 0) return std::nullopt;
  if (op.opcode() == kBroadcast) {
    const Dims& places = op.Get(attr::kDimensions);
    if (places.empty()) return Broadcast(op[0], {Product(op.shape().dims)});
    if (!std::ranges::is_sorted(places)) return std::nullopt;
    x.dims.assign(op.shape().rank(), 1);
    for (size_t i = 0; i < places.size(); ++i) x.dims[places[i]] = op[0].dims()[i];
  }
  for (int64_t i = 0; i < std::ssize(x.dims); ++i) x.Become(i, AlongMiddle(op, x.Around(i), i));
  return x.elements;
}

Expanded OnLowRank(const Op& op) {
  const auto with_dims = [&](const Dims& dims) { return Shape::Array(op.shape().type, dims); };
  Values operands = op.operands;
  switch (op.opcode()) {
    case kTranspose:
      return TransposeInSteps({op[0], op[0].dims()}, op.Get(attr::kDimensions));
    case kIota: {
      const std::span<const int64_t> dims = op.shape().dims;
      const int64_t i = op.Get(attr::kIotaDimension);
      return Iota(op.builder,
                  with_dims({Product(dims.first(i)), dims[i], Product(dims.subspan(i + 1))}), 1);
    }
    case kConcatenate:
      for (Value& x : operands) x = AroundDimension(x, op.Get(attr::kDimensions)[0]);
      return Concatenate(operands, 1);
    case kReduce: {
      Dims reduced = op.Get(attr::kDimensions);
      std::ranges::sort(reduced);
      for (Value& x : std::span(operands).first(operands.size() / 2))
        x = Grouped(x, {OtherDimensions(x.rank(), {reduced}), reduced});
      return op.Like(operands, std::nullopt, {op[0].Attr(attr::kDimensions, {1})});
    }
    case kSort:
      for (Value& x : operands) x = AroundDimension(x, op.Get(attr::kDimensions)[0]);
      return op.Like(operands, std::nullopt, {op[0].Attr(attr::kDimensions, {1})});
    case kBroadcast:
    case kDynamicSlice:
    case kPad:
    case kReverse:
    case kSlice:
      return DimensionByDimension(op);
    default:
      for (Value& x : operands) x = x.rank() > 0 ? Reshape(x, {x.size()}) : x;
      return op.Like(operands, with_dims({Product(op.shape().dims)}));
  }
}

Expanded WithRankFolded(const Op& op) {
  int64_t rank = op.shape().rank();
  for (const Value x : op.operands) rank = std::max(rank, x.rank());
  const Expanded folded = rank > (op.opcode() == kTranspose ? 4 : 3) ? OnLowRank(op) : std::nullopt;
  if (!folded) return std::nullopt;
  Values parts = Elements(*folded);
  for (Value& part : parts) part = Reshape(part, op.shape().dims);
  return Together(parts);
}

// clang-format off
constexpr Decomposition kRankRows[] = {
    {kArithmeticOps | kBitOps | kFloatFunctions |
         OpcodeSet{kBroadcast, kConcatenate, kConvert, kDynamicSlice, kIota, kMulhi, kPad, kReduce,
                   kReverse, kSelect, kSlice, kSort, kTranspose},
     IsArrayType, "with its rank folded down", WithRankFolded, kAnyOp},
};
// clang-format on

}  // namespace

std::span<const Decomposition> RankRows() { return kRankRows; }

}  // namespace hlotool::formula
