#include "evaluate/manual_regions.h"

#include <algorithm>
#include <map>

#include "base/failure.h"
#include "evaluate/tiles.h"
#include "ir/sharding.h"
#include "ir/shardy.h"
#include "tensor/shard_devices.h"

namespace hlotool {
namespace {

// Only the manual axes cut an array at the edge. The compiler would see to the others.
std::vector<Sharding> ShardyEdge(const Module& module, const Instruction& edge,
                                 std::string_view list) {
  const auto& of_module = module.header.frontend_attributes;
  const auto named = std::ranges::find(of_module, kShardyMeshesAttribute, &FrontendAttribute::name);
  const ShardyMeshes meshes =
      ParseShardyMeshes(named != of_module.end() ? named->value : "").value_or(ShardyMeshes());
  const std::vector<std::string> manual =
      ShardyReader(edge.FindFrontendAttribute(kShardyManualAxes).value_or("{}")).ReadManualAxes();
  std::vector<Sharding> shardings;
  for (ShardySharding one : ParseShardyShardings(edge.FindFrontendAttribute(list).value_or(""))
                                .value_or(ShardyShardings())) {
    for (ShardySharding::Dimension& dimension : one.dimensions) {
      std::erase_if(dimension.axes, [&](const ShardyAxis& axis) {
        return std::ranges::count(manual, axis.name) == 0;
      });
    }
    shardings.push_back(ToHloSharding(one, one.FindMesh(meshes)));
  }
  return shardings;
}

std::vector<Sharding> ShardingsAtEdge(const Module& module, const Instruction& edge) {
  const bool is_entry = EdgeOf(edge) == RegionEdge::kEntry;
  if (edge.Get(attr::kCustomCallTarget).starts_with("xla.sdy."))
    return ShardyEdge(module, edge, is_entry ? kShardyInShardings : kShardyOutShardings);
  if (edge.operands.size() != 1) return {};
  std::vector<Sharding> shardings;
  for (const Sharding* one : ShardingsOfArrays(is_entry ? module[edge.operands[0]] : edge)) {
    if (one != nullptr) shardings.push_back(*one);
  }
  return shardings;
}

// `each(index, tiling)` gives an array of the result. A token passes through.
template <class Each>
Value AcrossEdge(const Module& module, const Instruction& edge, Each each) {
  const bool is_entry = EdgeOf(edge) == RegionEdge::kEntry;
  const std::vector<Sharding> shardings = ShardingsAtEdge(module, edge);
  const ShapeList results = edge.shape->is_tuple() ? edge.shape->elements : ShapeList{edge.shape};
  std::vector<Value> values;
  for (size_t i = 0; i < results.size(); ++i) {
    const bool is_complete =
        i < edge.operands.size() && (i < shardings.size() || results[i]->is_token());
    if (!is_complete)
      throw Failure("cannot run `{}`: it lacks a sharding or an operand", edge.name);
    if (!results[i]->is_array()) {
      values.emplace_back();
      continue;
    }
    const Shape& operand = module.shape(edge.operands[i]);
    const Tiling tiling((is_entry ? operand : *results[i]).dims, shardings[i]);
    if (operand.type != results[i]->type ||
        tiling.plan().shard_dims() != (is_entry ? *results[i] : operand).dims)
      throw Failure("cannot run `{}`: its sharding does not take {} to {}", edge.name, operand,
                    *results[i]);
    values.emplace_back(each(i, tiling));
  }
  return edge.shape->is_tuple() ? Value::Tuple(std::move(values)) : values[0];
}

}  // namespace

RegionEdge EdgeOf(const Instruction& inst) {
  if (inst.opcode != Opcode::kCustomCall) return RegionEdge::kNone;
  const std::string_view target = inst.Get(attr::kCustomCallTarget);
  if (target == "SPMDFullToShardShape" || target == kShardyEnteringTarget)
    return RegionEdge::kEntry;
  if (target == "SPMDShardToFullShape" || target == kShardyLeavingTarget) return RegionEdge::kExit;
  return RegionEdge::kNone;
}

int64_t DevicesAtEdge(const Module& module, const Instruction& edge) {
  int64_t count = 1;
  for (const Sharding& one : ShardingsAtEdge(module, edge))
    count = std::max(count, std::ssize(DevicesByShard(one)));
  return count;
}

Value EnterRegion(const Module& module, const Instruction& edge, std::span<const Value> operands,
                  int64_t partition) {
  return AcrossEdge(module, edge, [&](size_t i, const Tiling& tiling) {
    return CutTile(operands[i].array, tiling.plan(), tiling.TileOf(partition));
  });
}

std::vector<Value> LeaveRegion(const Module& module, const Instruction& edge,
                               const std::vector<std::span<const Value>>& operands) {
  // By result and by the holder of the first tile: devices that join the same pieces share them.
  std::map<std::pair<size_t, int64_t>, Tensor> joined;
  std::vector<Value> results;
  for (int64_t partition = 0; partition < std::ssize(operands); ++partition) {
    results.push_back(AcrossEdge(module, edge, [&](size_t i, const Tiling& tiling) {
      const auto [whole, is_new] = joined.try_emplace({i, tiling.HolderOf(0, partition)});
      if (is_new)
        whole->second =
            Tensor::Uninitialized(operands[0][i].array.type(), tiling.plan().whole_dims());
      for (int64_t tile = 0; is_new && tile < tiling.plan().shard_count(); ++tile)
        PutTile(whole->second, tiling.plan(), tile,
                operands.at(tiling.HolderOf(tile, partition))[i].array);
      return whole->second;
    }));
  }
  return results;
}

}  // namespace hlotool
