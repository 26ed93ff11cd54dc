#include <algorithm>
#include <cmath>

#include "ir/literal.h"
#include "rewrite/decompositions/indexing.h"

namespace hlotool::formula {
namespace {

// As TakeRows writes it.
bool TakesPlainRows(const Op& op) {
  return op[0].rank() == 2 && op[1].rank() == 2 && op.Get(attr::kIndexVectorDim) == 1 &&
         op.Get(attr::kStartIndexMap) == Dims{0} && op.Get(attr::kCollapsedSliceDims) == Dims{0} &&
         op.Get(attr::kOffsetDims) == Dims{1} && op.shape().dims[1] == op[0].dims()[1];
}

Value FlatTable(const Op& op, const RowView& view) {
  return Reshape(view.Table(op[0]), {view.batch * view.height, view.columns});
}

Value RowsPlainly(const Op& op, const RowView& view) {
  return TakeRows(FlatTable(op, view), view.FlatRows());
}

Expanded GatherBySlices(const Op& op) {
  const Literal* known = op[1].literal();
  if (known == nullptr || !TakesPlainRows(op)) return std::nullopt;
  std::vector<SliceRange> runs;
  for (int64_t i = 0; i < op[1].size(); ++i) {
    const auto row = static_cast<int64_t>(std::clamp<double>(
        known->NumberAt(op[1].uniform() ? 0 : i), 0, static_cast<double>(op[0].dims()[0] - 1)));
    if (runs.empty() || runs.back().limit != row) runs.push_back({row, row});
    ++runs.back().limit;
  }
  Values parts;
  for (const SliceRange& run : runs)
    parts.push_back(SliceInDimension(op[0], 0, run.start, run.limit));
  return Concatenate(parts, 0);
}

Value RowsByMask(const Op& op, const RowView& view) {
  const Dims all = {view.batch, view.count, view.height, view.columns};
  const Opcode join = IsPred(op[0].type()) ? kOr : kAdd;
  return Reduce(
      Select(Broadcast(view.Hits(), all, {0, 1, 2}), Broadcast(view.Table(op[0]), all, {0, 2, 3}),
             *Identity(op.builder, join, op[0].type())),
      {2}, join);
}

// Zero times an infinity or a NaN would spread from the rows that were not chosen, and a sum loses
// the sign of a zero. So those values go through a second product, as small numbers.
Value RowsByProduct(const Op& op, const RowView& view) {
  const Value table = view.Table(op[0]);
  const Value one_hot = Convert(view.Hits(), table.type());
  if (!IsFloat(table.type())) return MatrixProduct(one_hot, table);
  const Value is_plain = IsFinite(table) & (table != 0);
  const Value inverse = 1 / table;
  const Value codes = Select(
      IsNan(table), 3, Select(table == 0, Select(inverse < 0, table.Filled(-2), 2), Sign(table)));
  const Value plain = MatrixProduct(one_hot, Select(is_plain, table, 0));
  const Value code = MatrixProduct(one_hot, Select(is_plain, 0, codes));
  const Value special = Select(code == 3, NAN, Select(Abs(code) == 2, code * 0, code * INFINITY));
  return Select(code == 0, plain, special);
}

template <Value (*kRows)(const Op&, const RowView&)>
Expanded GatherAsRows(const Op& op) {
  const std::optional<RowView> view = RowView::Of(op);
  return view ? Expanded(view->Result(kRows(op, *view))) : std::nullopt;
}

Expanded GatherRowByRow(const Op& op) {
  const std::optional<RowView> view = RowView::Of(op);
  if (!view) return std::nullopt;
  const Value rows = view->FlatRows();
  const Value table = FlatTable(op, *view);
  const auto take = [](Value from, Value all, Value i) {
    return DynamicSlice(from, 0, Reshape(DynamicSlice(all, 0, i), {}));
  };
  if (op.unrolls) {
    Values parts;
    const auto done = op.Repeat(rows.size(), {rows}, [&](Value i, Values state) {
      parts.push_back(take(table, rows, i));
      return state;
    });
    return done ? Expanded(view->Result(Concatenate(parts, 0))) : std::nullopt;
  }
  const Value blank = Zeros(op.builder, table.type(), {rows.size(), view->columns});
  const auto last = op.Repeat(rows.size(), {blank, table, rows}, [&](Value i, Values s) {
    return Values{DynamicUpdate(s[0], 0, i, take(s[1], s[2], i)), s[1], s[2]};
  });
  return last ? Expanded(view->Result((*last)[0])) : std::nullopt;
}

bool IsMultipliable(ElementType type) { return IsRealNumber(type) && BitWidth(type) >= 16; }

constexpr Decomposition kGatherRows[] = {
    {{kGather}, IsArrayType, "as static slices", GatherBySlices},
    {{kGather}, IsArrayType, "as a gather of whole rows", GatherAsRows<RowsPlainly>},
    {{kGather}, IsMultipliable, "as a one-hot product", GatherAsRows<RowsByProduct>},
    {{kGather}, IsArrayType, "by a mask", GatherAsRows<RowsByMask>},
    {{kGather}, IsArrayType, "row by row", GatherRowByRow, kLoops},
};

}  // namespace

std::span<const Decomposition> GatherRows() { return kGatherRows; }

}  // namespace hlotool::formula
