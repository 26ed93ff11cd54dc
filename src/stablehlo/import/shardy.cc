// Shardy's ops, as the custom calls that carry them through HLO.
#include <algorithm>

#include "base/checked.h"
#include "ir/op_roles.h"
#include "stablehlo/import/op_import.h"

namespace hlotool::mlir {
namespace {

InstId AddMarker(const OpImport& op, std::string_view target, std::span<const InstId> operands,
                 const Shape* shape) {
  return op.importer.Emit(
      Opcode::kCustomCall, operands, shape,
      {op.With(attr::kCustomCallTarget, target), op.With(attr::kCustomCallHasSideEffect, true)});
}

const Shape* Packed(const OpImport& op, const ShapeList& shapes) {
  return shapes.size() == 1 ? shapes[0] : op.importer.Intern(Shape::Tuple(shapes));
}

// Into how many pieces the manual axes cut each dimension.
Dims ManualFactors(const OpImport& op, const ShardySharding& sharding,
                   const std::vector<std::string>& manual, const Shape& shape) {
  ShardySharding cut = sharding;
  for (ShardySharding::Dimension& dimension : cut.dimensions)
    std::erase_if(dimension.axes, [&](const ShardyAxis& axis) {
      return std::ranges::count(manual, axis.name) == 0;
    });
  try {
    Dims factors = ToHloSharding(cut, cut.FindMesh(op.importer.meshes)).TileCounts();
    factors.resize(shape.dims.size(), 1);
    return factors;
  } catch (const Failure& failure) {
    Refuse("sharding-mesh"_code, {}, "{}", failure.what());
  }
}

// `shape` with each size multiplied by its factor, or divided.
const Shape* Scaled(const OpImport& op, Shape shape, const Dims& factors, bool divides) {
  for (size_t i = 0; i < factors.size(); ++i) {
    if (shape.is_dynamic(i)) continue;
    if (divides && shape.dims[i] % factors[i] != 0)
      Refuse("sharding-uneven"_code, {}, "a size of {} does not split in {}", shape.dims[i],
             factors[i]);
    shape.dims[i] = divides ? shape.dims[i] / factors[i]
                            : CheckedMultiply(shape.dims[i], factors[i]).value_or(0);
  }
  return op.importer.Intern(shape);
}

}  // namespace

void ImportShardingConstraint(OpImport& op) {
  op.ExpectOperands(1);
  const Field& field = op.Require("sharding");
  const ShardyShardings shardings = {ReadShardy(field, &ShardyReader::ReadSharding)};
  op.Set(attr::kCustomCallTarget, kShardingTarget);
  const InstId id = op.Make(Opcode::kCustomCall, &op.operand(0));
  op.importer.SetShardings(id, shardings, field.span);
  op.importer.AddFrontendAttribute(id, kShardyShardingAttribute, ShardyText(shardings));
  op.Bind(id);
}

void ImportShardyMarker(OpImport& op) {
  op.ExpectOperands(1);
  if (op.row->name == "sdy.sharding_group") {
    const InstId group = AddMarker(op, "xla.sdy.ShardingGroup", op.operands, Packed(op, {}));
    op.importer.AddFrontendAttribute(group, kShardyGroupId,
                                     Format("{} : i64", op.Integer("group_id")));
    return op.BindEach({});
  }
  const Node& direction = *op.Require("allowed_direction").value;
  const int64_t number =
      direction.text == "FORWARD" ? 1 : (direction.text == "BACKWARD" ? 2 : direction.integer);
  const InstId barrier = AddMarker(op, "xla.sdy.PropagationBarrier", op.operands, &op.operand(0));
  op.importer.AddFrontendAttribute(barrier, kShardyAllowedDirection, Format("{} : i32", number));
  op.Bind(barrier);
}

// A call on each device's pieces, between two markers that cut and join them.
void ImportManualComputation(OpImport& op) {
  op.ExpectRegions(1);
  Importer& importer = op.importer;
  const ShardyShardings in = ReadShardy(op.Require("in_shardings"), &ShardyReader::ReadShardings);
  const ShardyShardings out = ReadShardy(op.Require("out_shardings"), &ShardyReader::ReadShardings);
  const std::vector<std::string> axes =
      ReadShardy(op.Require("manual_axes"), &ShardyReader::ReadManualAxes);
  if (in.size() != op.operands.size() || out.size() != op.op.results.count)
    Refuse("sharding-tuple"_code, {}, "`{}` has a sharding for each operand and each result",
           op.name());
  const auto mark = [&](std::string_view target, std::string_view key,
                        const ShardyShardings& shardings, ShapeList shapes) {
    for (size_t i = 0; i < shapes.size(); ++i)
      shapes[i] = Scaled(op, *shapes[i], ManualFactors(op, shardings[i], axes, *shapes[i]),
                         &shardings == &in);
    const InstId marker = AddMarker(op, target, op.operands, Packed(op, shapes));
    importer.AddFrontendAttribute(marker, key, ShardyText(shardings));
    importer.AddFrontendAttribute(marker, kShardyManualAxes, ShardyManualAxesText(axes));
    const InstList values = importer.Unpack(marker, shapes.size());
    op.operands.assign(values.begin(), values.end());
  };
  const auto shapes_of_operands = [&] {
    ShapeList shapes;
    for (const InstId operand : op.operands) shapes.push_back(&op.module.shape(operand));
    return shapes;
  };
  if (!in.empty()) mark(kShardyEnteringTarget, kShardyInShardings, in, shapes_of_operands());

  const size_t outer = importer.manual_axes.size();
  importer.manual_axes.insert(importer.manual_axes.end(), axes.begin(), axes.end());
  const CompId body = importer.ImportRegion(op.op.regions[0], {kShardyManualBody, op.operands});
  importer.manual_axes.resize(outer);
  if (op.module[body].broken) throw FollowsEarlierMistake();
  const InstId call = importer.Emit(Opcode::kCall, op.operands, op.module.root(body).shape,
                                    {op.With(attr::kToApply, body)});
  importer.AddFrontendAttribute(call, "inlineable", "false");
  const InstList pieces = importer.Unpack(call, out.size());
  op.operands.assign(pieces.begin(), pieces.end());
  if (op.op.regions[0].last->operands.size() != out.size())
    Refuse("result-count"_code, {}, "the region must return {}", Counted(out.size(), "value"));
  if (!out.empty()) mark(kShardyLeavingTarget, kShardyOutShardings, out, shapes_of_operands());
  op.BindEach(op.operands);
}

}  // namespace hlotool::mlir
