#include "rewrite/decompositions/indexing.h"

#include <algorithm>

#include "ir/literal.h"

namespace hlotool::formula {
namespace {

// A gather's attributes, or their twins in a scatter.
struct Indexing {
  Value indices;
  Dims value_dims;  // Of the result or the updates.
  Dims window_dims;
  Dims collapsed;
  Dims index_map;
  Dims operand_batching;
  Dims indices_batching;
};

Indexing IndexingOf(const Op& op) {
  if (op.opcode() == kGather) {
    return {op[1],
            op.shape().dims,
            op.Get(attr::kOffsetDims),
            op.Get(attr::kCollapsedSliceDims),
            op.Get(attr::kStartIndexMap),
            op.Get(attr::kOperandBatchingDims),
            op.Get(attr::kStartIndicesBatchingDims)};
  }
  return {op[op.operands.size() / 2],
          op.operands.back().dims(),
          op.Get(attr::kUpdateWindowDims),
          op.Get(attr::kInsertedWindowDims),
          op.Get(attr::kScatterDimsToOperandDims),
          op.Get(attr::kInputBatchingDims),
          op.Get(attr::kScatterIndicesBatchingDims)};
}

Value AtLeast32Bits(Value indices) {
  return BitWidth(indices.type()) < 32 ? Convert(indices, ElementType::kS32) : indices;
}

// Each element of the last dimension becomes `count` of them, `stride` apart.
Value WithSteps(Value starts, int64_t count, int64_t stride) {
  if (count == 1) return starts;
  const Value spread = Broadcast(starts, Joined({starts.dims(), {count}}), {0, 1});
  return Reshape(spread + Positions(spread, 2) * stride,
                 {starts.dims()[0], starts.dims()[1] * count});
}

}  // namespace

Value Clamped(Value indices, int64_t last) {
  return Convert(Min(Max(AtLeast32Bits(indices), 0), last), ElementType::kS32);
}

std::optional<RowView> RowView::Of(const Op& op) {
  const Indexing by = IndexingOf(op);
  RowView view;
  view.operand_dims_ = op[0].dims();
  view.value_dims_ = by.value_dims;
  view.may_miss_ = op.opcode() == kScatter;
  const Dims& dims = view.operand_dims_;

  // A dimension that a window covers whole, and no index names, goes into the columns.
  const Dims spanned = OtherDimensions(op[0].rank(), {by.collapsed, by.operand_batching});
  Dims window(dims.size(), 1);
  for (size_t i = 0; i < spanned.size(); ++i) window[spanned[i]] = by.value_dims[by.window_dims[i]];
  Dims indexed;
  Dims whole;
  for (const int64_t i : OtherDimensions(op[0].rank(), {by.operand_batching}))
    (Contains(by.index_map, i) || window[i] < dims[i] ? indexed : whole).push_back(i);
  view.table_groups_ = {by.operand_batching, indexed, whole};

  const int64_t vector_dim = op.Get(attr::kIndexVectorDim);
  const Dims vector = vector_dim < by.indices.rank() ? Dims{vector_dim} : Dims{};
  const Dims free = OtherDimensions(by.indices.rank(), {by.indices_batching, vector});
  const Dims across = OtherDimensions(std::ssize(by.value_dims), {by.window_dims});
  for (const int64_t i : Joined({by.indices_batching, free}))
    view.value_order_.push_back(across[i - (i > vector_dim ? 1 : 0)]);
  for (const int64_t i : Joined({indexed, whole})) {
    if (const auto at = std::ranges::find(spanned, i); at != spanned.end())
      view.value_order_.push_back(by.window_dims[at - spanned.begin()]);
  }

  view.batch = Product(Select(dims, by.operand_batching));
  view.height = Product(Select(dims, indexed));
  view.columns = Product(Select(dims, whole));
  view.count = Product(by.value_dims) / (view.batch * view.columns);
  if (view.batch * std::max(view.height, view.count) >= INT32_MAX / 2) return std::nullopt;

  const Value vectors = Grouped(AtLeast32Bits(by.indices), {by.indices_batching, free, vector});
  const Dims starts_dims = {view.batch, vectors.dims()[1]};
  Expanded start;
  Expanded fits;
  int64_t stride = view.height;
  Dims strides;
  for (const int64_t i : indexed) {
    strides.push_back(stride /= dims[i]);
    const int64_t part = std::ranges::find(by.index_map, i) - by.index_map.begin();
    if (part == std::ssize(by.index_map)) continue;
    const Value index = Reshape(SliceInDimension(vectors, 2, part, part + 1), starts_dims);
    const Value clamped = Clamped(index, dims[i] - window[i]);
    const Value offset = stride == 1 ? clamped : clamped * stride;
    const Value is_inside = Convert(clamped, index.type()) == index;
    start = start ? *start + offset : offset;
    fits = fits ? *fits & is_inside : is_inside;
  }
  if (!start) start = Zeros(op.builder, ElementType::kS32, starts_dims);
  // Far enough below zero that the whole window stays there.
  if (view.may_miss_ && fits) start = Select(*fits, *start, -view.height);
  for (size_t i = 0; i < indexed.size(); ++i)
    start = WithSteps(*start, window[indexed[i]], strides[i]);
  view.rows_ = view.may_miss_ ? Max(*start, -1) : *start;
  return view;
}

Value RowView::Operand(Value table) const {
  const Dims order = Joined({table_groups_[0], table_groups_[1], table_groups_[2]});
  return Ungrouped(table, operand_dims_, order);
}

Value RowView::Taken(Value updates) const {
  return Reshape(Transpose(updates, value_order_), {batch, count, columns});
}

Value RowView::Result(Value taken) const { return Ungrouped(taken, value_dims_, value_order_); }

Value RowView::FlatRows() const {
  if (batch == 1) return Reshape(rows(), {count});
  const Value flat = rows() + Positions(rows(), 0) * height;
  return Reshape(may_miss_ ? Select(rows() < 0, -1, flat) : flat, {batch * count});
}

Value RowView::Hits() const {
  const Value spread = Broadcast(rows(), {batch, count, height}, {0, 1});
  return spread == Positions(spread, 2);
}

}  // namespace hlotool::formula
