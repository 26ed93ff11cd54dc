// sort and topk.
#include <bit>

#include "rewrite/decompositions/data_movement.h"
#include "rewrite/decompositions/decomposition.h"
#include "rewrite/decompositions/logic.h"

namespace hlotool::formula {
namespace {

// Whether each element of `b` belongs before that of `a`. The last array of each has the first
// positions, which break ties; those from `length` on are padding, and go last.
Expanded GoesFirst(const Op& op, const Values& b, const Values& a, int64_t length) {
  const auto is_less = [&](const Values& x, const Values& y) {
    Values sides;
    for (size_t i = 0; i + 1 < x.size(); ++i) sides.insert(sides.end(), {x[i], y[i]});
    return OnEachElement(op.Get(attr::kToApply), sides);
  };
  const std::optional<Values> less = is_less(b, a);
  if (!less) return std::nullopt;
  const Value is_decided = ((*less)[0] ^ (*is_less(a, b))[0]) & (Max(a.back(), b.back()) < length);
  return (is_decided & (*less)[0]) | (~is_decided & (b.back() < a.back()));
}

// Batcher's bitonic network, on rows whose length is a power of two.
Expanded SortByNetwork(const Op& op) {
  const int64_t dimension = op.Get(attr::kDimensions)[0];
  const Dims others = OtherDimensions(op[0].rank(), {{dimension}});
  const int64_t length = op[0].dims()[dimension];
  const auto width = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(length)));
  const int64_t rows = op[0].size() / length;
  Values arrays;
  for (const Value x : op.operands) {
    const Value lines = Grouped(x, {others, {dimension}});
    arrays.push_back(Concatenate({lines, SliceInDimension(lines, 1, 0, width - length)}, 1));
  }
  arrays.push_back(Positions(arrays[0], 1));
  for (int64_t run = 2; run <= width; run *= 2) {
    for (int64_t gap = run / 2; gap > 0; gap /= 2) {
      Values low;
      Values high;
      for (const Value x : arrays) {
        const Value blocks = Reshape(x, {rows, width / (2 * gap), 2 * gap});
        low.push_back(SliceInDimension(blocks, 2, 0, gap));
        high.push_back(SliceInDimension(blocks, 2, gap, 2 * gap));
      }
      Expanded swaps = GoesFirst(op, high, low, length);
      if (!swaps) return std::nullopt;
      // Every other run is sorted backwards.
      if (run < width) swaps = *swaps ^ ((Positions(low[0], 1) & (run / (2 * gap))) != 0);
      for (size_t i = 0; i < arrays.size(); ++i)
        arrays[i] =
            Concatenate({Select(*swaps, high[i], low[i]), Select(*swaps, low[i], high[i])}, 2);
    }
  }
  arrays.pop_back();
  const Dims order = Joined({others, {dimension}});
  for (Value& x : arrays)
    x = Ungrouped(SliceInDimension(Reshape(x, {rows, width}), 1, 0, length), op[0].dims(), order);
  return Together(arrays);
}

Expanded TopkByMaxima(const Op& op) {
  const int64_t count = op.Get(attr::kK);
  if (count > op.max_unroll || !IsRealNumber(op[0].type())) return std::nullopt;
  const int64_t length = op[0].dims().back();
  const Value rows = Reshape(op[0], {op[0].size() / length, length});
  const Value keys = OrderKeys(rows);
  const Opcode best_of = op.Get(attr::kLargest) ? kMaximum : kMinimum;
  const auto over_row = [&](Value flags, Value x, Opcode join) {
    return Reduce(Select(flags, x, *Identity(op.builder, join, x.type())), {1}, join);
  };
  const auto spread = [&](Value x) { return Broadcast(x, rows.dims(), {0}); };
  Value open = Positions(rows, 1);  // -1 once it is taken.
  Values values;
  Values indices;
  for (int64_t i = 0; i < count; ++i) {
    const Value best = over_row(open >= 0, keys, best_of);
    const Value index = over_row((open >= 0) & (keys == spread(best)), open, kMinimum);
    const Value is_taken = open == spread(index);
    values.push_back(Reshape(over_row(is_taken, rows, kMaximum), {rows.dims()[0], 1}));
    indices.push_back(Reshape(index, {rows.dims()[0], 1}));
    open = Select(is_taken, -1, open);
  }
  return Together({Reshape(Concatenate(values, 1), op.shape().dims),
                   Reshape(Concatenate(indices, 1), op.shape().dims)});
}

Expanded TopkBySorting(const Op& op) {
  if (IsComplex(op[0].type())) return std::nullopt;
  Instruction inst = op.inst;
  const InstId operand = op[0].id();
  inst.operands = {&operand, 1};
  return Value(op.builder, TopkAsSort(op.builder, inst));
}

constexpr Decomposition kSortingRows[] = {
    {{kSort}, IsArrayType, "as a sorting network", SortByNetwork},
    {{kTopk}, IsRealNumber, "as one maximum after another", TopkByMaxima, kInF32},
    {{kTopk}, IsRealNumber, "as a sort", TopkBySorting},
};

}  // namespace

std::span<const Decomposition> SortingRows() { return kSortingRows; }

}  // namespace hlotool::formula
