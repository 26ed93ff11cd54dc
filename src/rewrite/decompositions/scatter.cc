#include <cmath>

#include "ir/combiner.h"
#include "rewrite/decompositions/indexing.h"

namespace hlotool::formula {
namespace {

// A scatter, with its operands as tables and its updates as rows.
struct Scattering {
  const Op& op;
  const RowView& view;
  Values tables;
  Values updates;

  std::optional<Values> Combined(Values old, const Values& arriving) const {
    old.insert(old.end(), arriving.begin(), arriving.end());
    return OnEachElement(op.Get(attr::kToApply), old);
  }
};

using Updated = std::optional<Values>;

Values Flattened(Values arrays) {
  for (Value& x : arrays) x = Reshape(x, {x.dims()[0] * x.dims()[1], x.dims()[2]});
  return arrays;
}

Updated UpdatePlainly(const Scattering& s) {
  Values operands = Flattened(s.tables);
  const Value rows = s.view.FlatRows();
  operands.push_back(Reshape(rows, {rows.size(), 1}));
  for (const Value update : Flattened(s.updates)) operands.push_back(update);
  return Elements(
      Emit(s.op.builder, kScatter, operands,
           {rows.Attr(attr::kUpdateWindowDims, {1}), rows.Attr(attr::kInsertedWindowDims, {0}),
            rows.Attr(attr::kScatterDimsToOperandDims, {0}), rows.Attr(attr::kIndexVectorDim, 1),
            *s.op.inst.Find(attr::kToApply)}));
}

Updated UpdateRowsByMask(const Scattering& s) {
  const std::optional<Opcode> sole = s.op.SoleOp();
  const Expanded identity =
      sole ? Identity(s.op.builder, *sole, s.updates[0].type()) : std::nullopt;
  if (!identity) return std::nullopt;
  const Dims all = {s.view.batch, s.view.count, s.view.height, s.view.columns};
  const Value arriving = Select(Broadcast(s.view.Hits(), all, {0, 1, 2}),
                                Broadcast(s.updates[0], all, {0, 1, 3}), *identity);
  return Values{Apply(*sole, {s.tables[0], Reduce(arriving, {1}, *sole)})};
}

// Infinities and NaNs are counted apart, since zero times one of them would reach every row.
Updated UpdateByProduct(const Scattering& s) {
  if (s.op.SoleOp() != kAdd || !IsRealNumber(s.updates[0].type())) return std::nullopt;
  const Value updates = s.updates[0];
  const Value one_hot = Transpose(Convert(s.view.Hits(), updates.type()), {0, 2, 1});
  if (!IsFloat(updates.type())) return Values{s.tables[0] + MatrixProduct(one_hot, updates)};
  const auto any = [&](Value flags, double outcome) {
    const Value count = MatrixProduct(one_hot, Convert(flags | IsNan(updates), updates.type()));
    return Select(count > 0, count.Filled(outcome), 0);
  };
  const Value sum = MatrixProduct(one_hot, Select(IsFinite(updates), updates, 0)) +
                    any(updates == INFINITY, INFINITY) + any(updates == -INFINITY, -INFINITY);
  return Values{Select(sum == 0, s.tables[0], s.tables[0] + sum)};
}

// Each row fetches the last update that is meant for it.
Updated UpdateByGather(const Scattering& s) {
  if (s.op.SoleOp() != kOverwrite && !s.op.Get(attr::kUniqueIndices)) return std::nullopt;
  const Value hits = s.view.Hits();
  const Value last = Reduce(Select(hits, Positions(hits, 1), -1), {1}, kMaximum);
  const Value sources = Reshape(Max(last, 0) + Positions(last, 0) * s.view.count, {last.size()});
  Values arriving;
  for (const Value update : Flattened(s.updates))
    arriving.push_back(Reshape(TakeRows(update, sources), s.tables[0].dims()));
  Updated updated = s.Combined(s.tables, arriving);
  const Value is_hit = Broadcast(last, s.tables[0].dims(), {0, 1}) >= 0;
  for (size_t i = 0; updated && i < updated->size(); ++i)
    (*updated)[i] = Select(is_hit, (*updated)[i], s.tables[i]);
  return updated;
}

Updated UpdateRowByRow(const Scattering& s) {
  const size_t count = s.tables.size();
  if (!s.Combined(s.tables, s.tables)) return std::nullopt;
  Values state = Flattened(s.tables);
  for (const Value update : Flattened(s.updates)) state.push_back(update);
  state.push_back(s.view.FlatRows());
  return s.op.Repeat(state.back().size(), state, [&](Value i, Values now) {
    const Value row = Reshape(DynamicSlice(now.back(), 0, i), {});
    Values old;
    Values arriving;
    for (size_t k = 0; k < count; ++k) {
      old.push_back(DynamicSlice(now[k], 0, row));
      arriving.push_back(DynamicSlice(now[count + k], 0, i));
    }
    const Values joined = *s.Combined(old, arriving);
    for (size_t k = 0; k < count; ++k) {
      const Value kept = Select(old[k].Spread(row) < 0, old[k], joined[k]);
      now[k] = DynamicUpdate(now[k], 0, row, Convert(kept, now[k].type()));
    }
    return now;
  });
}

template <Updated (*kUpdate)(const Scattering&)>
Expanded ScatterAsRows(const Op& op) {
  const std::optional<RowView> view = RowView::Of(op);
  if (!view) return std::nullopt;
  Scattering scattering = {op, *view};
  const size_t count = op.operands.size() / 2;
  for (size_t i = 0; i < count; ++i) {
    scattering.tables.push_back(view->Table(op[i]));
    scattering.updates.push_back(view->Taken(op[count + 1 + i]));
  }
  const Updated tables = kUpdate(scattering);
  if (!tables) return std::nullopt;
  Values results;
  for (size_t i = 0; i < count; ++i) results.push_back(view->Operand((*tables)[i]));
  return Together(results);
}

constexpr Decomposition kScatterRows[] = {
    {{kScatter}, IsArrayType, "as a scatter of whole rows", ScatterAsRows<UpdatePlainly>},
    {{kScatter}, IsRealNumber, "as a one-hot product", ScatterAsRows<UpdateByProduct>, kInF32},
    {{kScatter}, IsArrayType, "by a mask", ScatterAsRows<UpdateRowsByMask>},
    {{kScatter}, IsArrayType, "as a gather of the updates", ScatterAsRows<UpdateByGather>},
    {{kScatter}, IsArrayType, "row by row", ScatterAsRows<UpdateRowByRow>, kLoops},
};

}  // namespace

std::span<const Decomposition> ScatterRows() { return kScatterRows; }

}  // namespace hlotool::formula
