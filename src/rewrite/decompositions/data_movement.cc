#include "rewrite/decompositions/data_movement.h"

#include "rewrite/formula.h"

namespace hlotool {
namespace {

using formula::Value;

Dims MajorToMinor(const Shape& shape) {
  return {shape.layout.minor_to_major.rbegin(), shape.layout.minor_to_major.rend()};
}

}  // namespace

std::optional<InstId> BitcastAsReshape(Builder& builder, const Instruction& inst) {
  const Value x(builder, inst.operands[0]);
  const Shape& to = *inst.shape;
  if (!to.is_array() || !x.shape().is_array() || BitWidth(to.type) != BitWidth(x.type()) ||
      IsComplex(to.type) != IsComplex(x.type()) || to.ElementCount() != x.shape().ElementCount() ||
      !to.layout.tiles.empty() || !x.shape().layout.tiles.empty())
    return std::nullopt;
  const Value stored =
      Reshape(Transpose(x, MajorToMinor(x.shape())), Select(to.dims, MajorToMinor(to)));
  return Bitcast(Transpose(stored, Inverse(MajorToMinor(to))), to.type).id();
}

InstId TopkAsSort(Builder& builder, const Instruction& inst) {
  const Module& module = builder.module();
  const Value x(builder, inst.operands[0]);
  const int64_t last = x.shape().rank() - 1;
  Builder compare = builder.Callee("top_k_order");
  InstList sides;
  for (const ElementType type : {x.type(), x.type(), ElementType::kS32, ElementType::kS32})
    sides.push_back(compare.Parameter(std::ssize(sides), Shape::Array(type), "side"));
  std::vector<Attribute> order = {module.MakeAttribute(
      attr::kDirection, inst.Get(attr::kLargest) ? Direction::kGt : Direction::kLt)};
  if (IsFloat(x.type()))
    order.push_back(module.MakeAttribute(attr::kCompareType, CompareType::kTotalOrder));
  const CompId comparator =
      compare.Finish(compare.Add(Opcode::kCompare, std::span(sides).first(2), order));

  const InstId pair[] = {
      x.id(), formula::Iota(builder, Shape::Array(ElementType::kS32, x.shape().dims), last).id()};
  const InstId sorted = builder.Add(
      Opcode::kSort, pair,
      {module.MakeAttribute(attr::kDimensions, {last}), module.MakeAttribute(attr::kIsStable, true),
       module.MakeAttribute(attr::kToApply, comparator)});
  InstList results;
  for (const int64_t part : {0, 1})
    results.push_back(SliceInDimension(Value(builder, builder.GetTupleElement(sorted, part)), last,
                                       0, inst.Get(attr::kK))
                          .id());
  return builder.Tuple(results);
}

InstId AllToAllOfOneArray(Builder& builder, const Instruction& inst) {
  const Module& module = builder.module();
  const Dims piece = module.shape(inst.operands[0]).dims;
  Dims row = piece;
  row.insert(row.begin(), 1);
  std::vector<Value> rows;
  for (const InstId operand : inst.operands) rows.push_back(Reshape(Value(builder, operand), row));
  const InstId stacked = Concatenate(rows, 0).id();
  std::vector<Attribute> attributes = {*inst.Find(attr::kReplicaGroups),
                                       module.MakeAttribute(attr::kDimensions, {0})};
  if (const Attribute* channel = inst.Find(attr::kChannelId)) attributes.push_back(*channel);
  const Value exchanged(
      builder, builder.Add(Opcode::kAllToAll, {&stacked, 1}, attributes, &module.shape(stacked)));
  InstList results;
  for (int64_t i = 0; i < std::ssize(rows); ++i)
    results.push_back(Reshape(SliceInDimension(exchanged, 0, i, i + 1), piece).id());
  return builder.Tuple(results);
}

}  // namespace hlotool
