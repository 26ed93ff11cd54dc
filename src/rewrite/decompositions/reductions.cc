// reduce, map and scan.
#include <algorithm>

#include "ir/trip_count.h"
#include "rewrite/decompositions/decomposition.h"

namespace hlotool::formula {
namespace {

// Joins neighbours, then neighbours of those, so that the order of the elements is kept.
Expanded ReduceAsTree(const Op& op) {
  const size_t count = op.operands.size() / 2;
  Dims reduced = op.Get(attr::kDimensions);
  std::ranges::sort(reduced);
  Values arrays = op.Operands(0, count);
  for (Value& x : arrays) x = Grouped(x, {OtherDimensions(x.rank(), {reduced}), reduced});
  const int64_t rows = arrays[0].dims()[0];
  for (int64_t length = arrays[0].dims()[1]; length > 1; length = (length + 1) / 2) {
    const int64_t pairs = length / 2;
    Values sides;
    for (const int64_t side : {0, 1}) {
      for (const Value x : arrays) {
        const Value paired = Reshape(SliceInDimension(x, 1, 0, 2 * pairs), {rows, pairs, 2});
        sides.push_back(Reshape(SliceInDimension(paired, 2, side, side + 1), {rows, pairs}));
      }
    }
    const std::optional<Values> joined = OnEachElement(op.Get(attr::kToApply), sides);
    if (!joined) return std::nullopt;
    for (size_t i = 0; i < count; ++i) {
      const Value odd_one = SliceInDimension(arrays[i], 1, 2 * pairs, length);
      arrays[i] = Concatenate({(*joined)[i], Convert(odd_one, (*joined)[i].type())}, 1);
    }
  }
  Values sides = op.Operands(count, count);
  for (const Value x : arrays) sides.push_back(Reshape(x, op.shape().dims));
  const std::optional<Values> results = OnEachElement(op.Get(attr::kToApply), sides);
  return results ? Expanded(Together(*results)) : std::nullopt;
}

Expanded ReduceFromIdentity(const Op& op) {
  const std::optional<Opcode> sole = op.SoleOp();
  if (!sole || !Identity(op.builder, *sole, op[0].type())) return std::nullopt;
  return Apply(*sole, {op[1], Reduce(op[0], op.Get(attr::kDimensions), *sole)});
}

Expanded ReduceMirrored(const Op& op) {
  if (op.SoleOp() != kMinimum && op.SoleOp() != kMaximum) return std::nullopt;
  const CompId other =
      Combiner(op.builder, op.SoleOp() == kMinimum ? kMaximum : kMinimum, op[0].type());
  return Mirrored(op.Like({Mirrored(op[0]), Mirrored(op[1])}, std::nullopt,
                          {op[0].Attr(attr::kToApply, other)}));
}

Expanded SumAsProduct(const Op& op) {
  if (op.SoleOp() != kAdd) return std::nullopt;
  const Dims& reduced = op.Get(attr::kDimensions);
  const Value rows = Grouped(op[0], {OtherDimensions(op[0].rank(), {reduced}), reduced});
  const Value ones = Broadcast(rows.Scalar(1.0), {rows.dims()[1], 1});
  return op[1] + Reshape(MatrixProduct(rows, ones), op.shape().dims);
}

Expanded MapOnArrays(const Op& op) {
  const std::optional<Values> results = OnEachElement(op.Get(attr::kToApply), op.operands);
  return results ? Expanded((*results)[0]) : std::nullopt;
}

// A `scan` along its dimension, or a `map` along its flattened elements.
Expanded CallSliceBySlice(const Op& op) {
  const bool is_map = op.opcode() == kMap;
  const size_t carries = is_map ? 0 : op.Get(attr::kNumCarries);
  const int64_t dimension = is_map ? 0 : op.Get(attr::kDimensions)[0];
  const int64_t trips = is_map ? op[0].size() : *TripCount(op.builder.module(), op.inst);
  const size_t inputs = op.operands.size() - carries;
  const std::vector<const Shape*> leaves = op.inst.shape->Leaves();
  const size_t outputs = leaves.size() - carries;
  Values state;  // The inputs, the carries, and then the outputs.
  for (const Value x : op.operands) state.push_back(is_map ? Reshape(x, {trips}) : x);
  for (size_t i = 0; i < outputs; ++i) {
    state.push_back(Zeros(op.builder, leaves[i]->type, is_map ? Dims{trips} : leaves[i]->dims));
  }
  const auto last = op.Repeat(trips, state, [&](Value trip, Values now) {
    const Value at = op.Get(attr::kIsReverse) ? trips - 1 - trip : trip;
    Values arguments(now.data(), now.data() + op.operands.size());
    for (Value& x : std::span(arguments).first(inputs)) {
      x = Reshape(DynamicSlice(x, dimension, at),
                  Select(x.dims(), OtherDimensions(x.rank(), {{dimension}})));
    }
    const Values returned =
        Elements(Emit(trip.builder(), kCall, arguments, {*op.inst.Find(attr::kToApply)}));
    for (size_t i = 0; i < outputs; ++i) {
      Value& stack = now[inputs + carries + i];
      stack = DynamicUpdate(stack, dimension, at,
                            Reshape(returned[i], WithSize(stack.dims(), dimension, 1)));
    }
    for (size_t i = 0; i < carries; ++i) now[inputs + i] = returned[outputs + i];
    return now;
  });
  if (!last) return std::nullopt;
  if (is_map) return Reshape(last->back(), op.shape().dims);
  Values results(last->data() + inputs + carries, last->data() + last->size());
  results.insert(results.end(), last->data() + inputs, last->data() + inputs + carries);
  return op.inst.shape->is_tuple() ? Tuple(op.builder, results) : results[0];
}

constexpr Decomposition kReductionRows[] = {
    {{kReduce}, IsArrayType, "from a constant start", ReduceFromIdentity},
    {{kReduce, kReduceWindow}, IsRealNumber, "in the mirrored order", ReduceMirrored},
    {{kReduce}, IsRealNumber, "as a product with ones", SumAsProduct, kInF32},
    {{kReduce}, IsArrayType, "as a tree of elementwise ops", ReduceAsTree},
    {{kMap}, IsArrayType, "as elementwise ops", MapOnArrays},
    {{kMap, kScan}, IsArrayType, "slice by slice", CallSliceBySlice, kLoops},
};

}  // namespace

std::span<const Decomposition> ReductionRows() { return kReductionRows; }

}  // namespace hlotool::formula
