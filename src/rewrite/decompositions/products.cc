// dot and ragged-dot, and the types in which any product is computed.
#include "rewrite/decompositions/products.h"

#include <algorithm>
#include <bit>

#include "ir/literal.h"

namespace hlotool::formula {
namespace {

// [batch, rows, depth] and [batch, depth, columns].
struct Factors {
  Value lhs;
  Value rhs;
};

Factors FactorsOf(const Op& op) {
  const auto roles = [&](size_t side, AttrKey<Dims> batch, AttrKey<Dims> contracting) {
    return std::array{op.Get(batch), op.Get(contracting),
                      OtherDimensions(op[side].rank(), {op.Get(batch), op.Get(contracting)})};
  };
  const auto left = roles(0, attr::kLhsBatchDims, attr::kLhsContractingDims);
  const auto right = roles(1, attr::kRhsBatchDims, attr::kRhsContractingDims);
  return {Grouped(op[0], {left[0], left[2], left[1]}),
          Grouped(op[1], {right[0], right[1], right[2]})};
}

// Wide enough for both factors and the result, and never a narrow float.
ElementType SumTypeOf(const Op& op) {
  ElementType type = op.shape().type;
  if (!IsInexact(type)) return type;
  if (IsFloat(type) && BitWidth(type) < 32) type = ElementType::kF32;
  const bool has_f64 = op[0].type() == ElementType::kF64 || op[1].type() == ElementType::kF64;
  return has_f64 && IsFloat(type) ? ElementType::kF64 : type;
}

Value OfMatrices(const Op& op, Factors f) { return ProductLike(op, f.lhs, f.rhs); }

Value ByReduction(const Op& op, Factors f) {
  const ElementType type = SumTypeOf(op);
  const Dims all = Joined({f.lhs.dims(), {f.rhs.dims()[2]}});
  return Reduce(Broadcast(Convert(f.lhs, type), all, {0, 1, 2}) *
                    Broadcast(Convert(f.rhs, type), all, {0, 2, 3}),
                {2});
}

// A picture of one pixel for each row, with a group of features for each member of the batch.
Value ByConvolution(const Op& op, Factors f) {
  const int64_t batch = f.lhs.dims()[0];
  const int64_t rows = f.lhs.dims()[1];
  const int64_t depth = f.lhs.dims()[2];
  const int64_t columns = f.rhs.dims()[2];
  std::vector<Attribute> attributes = {
      f.lhs.Attr(attr::kWindow, {{.size = 1}, {.size = 1}}),
      f.lhs.Attr(attr::kDimLabels, {0, 3, {1, 2}, 2, 3, {0, 1}, 0, 3, {1, 2}}),
      f.lhs.Attr(attr::kFeatureGroupCount, batch)};
  if (const Attribute* precision = op.inst.Find(attr::kOperandPrecision))
    attributes.push_back(*precision);
  const Value pixels =
      Emit(op.builder, kConvolution,
           {Reshape(Transpose(f.lhs, {1, 0, 2}), {rows, 1, 1, batch * depth}),
            Reshape(Transpose(f.rhs, {1, 0, 2}), {1, 1, depth, batch * columns})},
           attributes, Shape::Array(op.shape().type, {rows, 1, 1, batch * columns}));
  return Transpose(Reshape(pixels, {rows, batch, columns}), {1, 0, 2});
}

template <Value (*kProduct)(const Op&, Factors)>
Expanded DotAs(const Op& op) {
  if (!IsPlainProduct(op)) return std::nullopt;
  return Reshape(kProduct(op, FactorsOf(op)), op.shape().dims);
}

Expanded DotWithoutBatch(const Op& op) {
  if (!IsPlainProduct(op)) return std::nullopt;
  const Factors f = FactorsOf(op);
  const int64_t batch = f.lhs.dims()[0];
  if (batch == 1 || batch > op.max_unroll) return std::nullopt;
  Values parts;
  for (int64_t i = 0; i < batch; ++i) {
    parts.push_back(ProductLike(op, SliceInDimension(f.lhs, 0, i, i + 1),
                                SliceInDimension(f.rhs, 0, i, i + 1)));
  }
  return Reshape(Concatenate(parts, 0), op.shape().dims);
}

Expanded InOneType(const Op& op) {
  const ElementType type = SumTypeOf(op);
  if (!IsPlainProduct(op) || (op[0].type() == type && op[1].type() == type)) return std::nullopt;
  return op.Like({Convert(op[0], type), Convert(op[1], type)}, op.shape().WithType(type));
}

// Each factor is cut into digits so short that f32 holds the sums of their products exactly.
Expanded IntegersInFloats(const Op& op) {
  constexpr int kExactBits = 24;
  const ElementType result = op.shape().type;
  if (!IsPlainProduct(op) || !IsInteger(result) || !IsInteger(op[0].type()) ||
      !IsInteger(op[1].type()))
    return std::nullopt;
  const int64_t depth =
      op.opcode() == kDot
          ? Product(Select(op[0].dims(), op.Get(attr::kLhsContractingDims)))
          : op[1].size() / op[1].dims()[op.Get(attr::kDimLabels).kernel_output_feature];
  const int digit = (kExactBits - std::bit_width(static_cast<uint64_t>(depth - 1))) / 2;
  if (digit < 2) return std::nullopt;
  const ElementType wide = BitWidth(result) > 32 ? ElementType::kS64 : ElementType::kS32;
  const auto digits_of = [&](Value x) {
    const int width = std::min(BitWidth(x.type()), BitWidth(result));
    Values digits;
    for (int at = 0; at < width; at += digit) {
      Value part = width <= digit && width == BitWidth(x.type()) ? x : Convert(x, wide);
      if (at > 0) part = ShiftRightArithmetic(part, at);
      // The last digit keeps the sign, unless the bits above it do not reach the result.
      if (at + digit < BitWidth(x.type())) part = part & ((int64_t{1} << digit) - 1);
      digits.push_back(Convert(part, ElementType::kF32));
    }
    return digits;
  };
  const Values left = digits_of(op[0]);
  const Values right = digits_of(op[1]);
  Expanded sum;
  for (int i = 0; i < std::ssize(left); ++i) {
    for (int j = 0; j < std::ssize(right) && (i + j) * digit < BitWidth(result); ++j) {
      const Value part = Convert(
          op.Like(
              {left[i], right[j]}, op.shape().WithType(ElementType::kF32),
              {op[0].Attr(attr::kOperandPrecision, {Precision::kHighest, Precision::kHighest})}),
          wide);
      sum = sum ? *sum + (part << (i + j) * digit) : part;
    }
  }
  return sum;
}

Expanded WithoutAlgorithm(const Op& op) {
  if (op.Get(attr::kDotAlgorithm) == DotAlgorithm::kUnset) return std::nullopt;
  // The algorithm converted integer factors to floats. Without it, that must be spelled out.
  Values operands = op.operands;
  for (Value& x : operands) {
    if (!IsInexact(x.type()) && IsFloat(op.shape().type)) x = Convert(x, op.shape().type);
  }
  return op.Like(operands, op.shape(), {op[0].Attr(attr::kDotAlgorithm, DotAlgorithm::kUnset)});
}

// A dense product for each group, of which a mask keeps the group's share.
Expanded RaggedByGroups(const Op& op) {
  const int64_t ragged = op.Get(attr::kLhsRaggedDims)[0];
  const Dims& batch = op.Get(attr::kLhsBatchDims);
  const Dims& contracting = op.Get(attr::kLhsContractingDims);
  const Dims free = OtherDimensions(op[0].rank(), {batch, contracting});
  const Dims& group_dims = op.Get(attr::kRhsGroupDims);
  const auto dense = [&](Value lhs, Value rhs, const Dims& dims) {
    std::vector<Attribute> attributes = OwnAttributes(op.inst);
    for (Attribute& one : attributes) {
      if (one.attr != attr::kRhsBatchDims && one.attr != attr::kRhsContractingDims) continue;
      Dims shifted = *std::get<const Dims*>(one.value);
      for (int64_t& i : shifted) i -= !group_dims.empty() && i > group_dims[0] ? 1 : 0;
      one = lhs.Attr(AttrKey<Dims>{one.attr}, shifted);
    }
    return Emit(op.builder, kDot, {lhs, rhs}, attributes, Shape::Array(op.shape().type, dims));
  };
  if (Contains(batch, ragged)) return dense(op[0], op[1], op.shape().dims);
  const int64_t groups = op[2].dims().back();
  if (groups > op.max_unroll) return std::nullopt;
  const bool by_rows = Contains(free, ragged);
  const Dims& peers = by_rows ? free : contracting;
  const int64_t place = std::ranges::find(peers, ragged) - peers.begin();
  const int64_t length = op[0].dims()[ragged];
  // Whether each element of `x` is in [start, end). Its lists of sizes run along `leading`.
  const auto within = [&](Value x, const Dims& leading, Value start, Value end) {
    const Dims places(leading.begin(), leading.begin() + start.rank());
    const Value at = Positions(x, leading[batch.size() + place]);
    return (at >= Broadcast(start, x.dims(), places)) & (at < Broadcast(end, x.dims(), places));
  };
  const Dims lists(op[2].dims().begin(), op[2].dims().end() - 1);
  const Value sizes = Max(Convert(op[2], ElementType::kS32), 0);
  Value start = Broadcast(sizes.Scalar(0.0), lists);
  Values parts;
  for (int64_t group = 0; group < groups; ++group) {
    const Value size = Reshape(SliceInDimension(sizes, sizes.rank() - 1, group, group + 1), lists);
    const Value end = start + Min(size, length - start);
    if (by_rows) {
      const Value expert =
          Reshape(SliceInDimension(op[1], group_dims[0], group, group + 1),
                  Select(op[1].dims(), OtherDimensions(op[1].rank(), {group_dims})));
      const Value all = dense(op[0], expert, op.shape().dims);
      parts = {Select(within(all, Iota(all.rank()), start, end), all,
                      parts.empty() ? all.Filled(0) : parts[0])};
    } else {
      const Dims on_right =
          Joined({op.Get(attr::kRhsBatchDims), op.Get(attr::kRhsContractingDims)});
      const Value lhs = Select(within(op[0], Joined({batch, contracting}), start, end), op[0], 0);
      const Value rhs = Select(within(op[1], on_right, start, end), op[1], 0);
      const Dims dims(op.shape().dims.begin() + 1, op.shape().dims.end());
      parts.push_back(Reshape(dense(lhs, rhs, dims), Joined({{1}, dims})));
    }
    start = end;
  }
  return Concatenate(parts, 0);
}

constexpr Decomposition kDotRows[] = {
    {{kDot, kConvolution}, IsArrayType, "with both factors in the type of the sum", InOneType},
    {{kDot, kConvolution}, IsInteger, "as exact products of floats", IntegersInFloats},
    {{kDot}, IsArrayType, "as a product of matrices", DotAs<OfMatrices>},
    {{kDot}, IsArrayType, "without a batch", DotWithoutBatch},
    {{kDot}, IsArrayType, "as a convolution", DotAs<ByConvolution>},
    {{kDot}, IsArrayType, "by multiply and reduce", DotAs<ByReduction>},
    {{kDot}, IsArrayType, "without its algorithm", WithoutAlgorithm, kInexact},
    {{kRaggedDot}, IsArrayType, "as a masked dot for each group", RaggedByGroups},
};

}  // namespace

bool IsPlainProduct(const Op& op) {
  const ConvolutionSparsity& sparsity = op.Get(attr::kSparsityConfig);
  return op.operands.size() == 2 && !sparsity.lhs && !sparsity.rhs &&
         op.Get(attr::kDotAlgorithm) == DotAlgorithm::kUnset &&
         std::ranges::count(op.Get(attr::kOperandPrecision), Precision::kPackedNibble) == 0;
}

Value ProductLike(const Op& op, Value lhs, Value rhs) {
  const Dims dims = WithSize(lhs.dims(), 2, rhs.dims()[2]);
  // A batch of one is left out.
  const int64_t batch = dims[0] > 1 ? 1 : 0;
  const auto trimmed = [&](const Dims& all) { return Dims(all.begin() + 1 - batch, all.end()); };
  std::vector<Attribute> attributes = {lhs.Attr(attr::kLhsContractingDims, {batch + 1}),
                                       lhs.Attr(attr::kRhsContractingDims, {batch})};
  for (const auto key : {attr::kLhsBatchDims, attr::kRhsBatchDims}) {
    if (batch > 0) attributes.push_back(lhs.Attr(key, {0}));
  }
  if (const Attribute* precision = op.inst.Find(attr::kOperandPrecision))
    attributes.push_back(*precision);
  return Reshape(
      Emit(op.builder, kDot, {Reshape(lhs, trimmed(lhs.dims())), Reshape(rhs, trimmed(rhs.dims()))},
           attributes, Shape::Array(op.shape().type, trimmed(dims))),
      dims);
}

std::span<const Decomposition> DotRows() { return kDotRows; }

}  // namespace hlotool::formula
