#include "evaluate/evaluate.h"

#include <ranges>
#include <utility>

#include "base/failure.h"
#include "evaluate/devices.h"
#include "evaluate/manual_regions.h"
#include "ir/op_roles.h"
#include "ir/partitioning.h"
#include "ir/sharding.h"
#include "rewrite/decompositions/library_calls.h"

namespace hlotool {
namespace {

void CheckArguments(const Module& module, const std::vector<Tensor>& arguments) {
  const std::vector<ArgumentSlot> slots = ArgumentSlots(module);
  if (slots.size() != arguments.size()) {
    throw Failure("the module takes {}, not {}", Counted(slots.size(), "array"), arguments.size());
  }
  for (size_t i = 0; i < slots.size(); ++i) {
    if (Fits(arguments[i], *slots[i].shape)) continue;
    throw Failure("argument {} is {}, but the module takes {}", i,
                  Shape::Array(arguments[i].type(), arguments[i].dims()), *slots[i].shape);
  }
}

Value Assemble(const Shape& shape, std::vector<Tensor>::iterator& next) {
  if (shape.is_array()) return std::move(*next++);
  if (!shape.is_tuple()) return {};
  std::vector<Value> elements;
  for (const Shape* element : shape.elements) elements.push_back(Assemble(*element, next));
  return Value::Tuple(std::move(elements));
}

// The interpreter runs only what the result depends on.
bool ResultNeedsCollective(const Module& module) {
  std::vector<bool> is_needed(module.instructions().size());
  is_needed[Index(module[module.entry].root)] = true;
  for (const Computation& computation : std::views::reverse(module.computations())) {
    for (const InstId id : std::views::reverse(computation.instructions)) {
      if (!is_needed[Index(id)]) continue;
      if (IsCollective(module[id])) return true;
      for (const InstId operand : module[id].operands) is_needed[Index(operand)] = true;
      module[id].ForEachCallee(
          [&](CompId callee) { is_needed[Index(module[callee].root)] = true; });
    }
  }
  return false;
}

}  // namespace

std::vector<ArgumentSlot> ArgumentSlots(const Module& module) {
  std::vector<ArgumentSlot> slots;
  for (const InstId parameter : module[module.entry].parameters) {
    for (const Shape* leaf : module.shape(parameter).Leaves()) {
      if (leaf->is_array()) slots.push_back({parameter, leaf});
    }
  }
  return slots;
}

bool Fits(const Tensor& tensor, const Shape& shape) {
  if (tensor.type() != shape.type || tensor.rank() != shape.rank()) return false;
  for (size_t i = 0; i < shape.dims.size(); ++i) {
    const int64_t size = tensor.dims()[i];
    if (shape.is_dynamic(i) ? size > shape.dims[i] : size != shape.dims[i]) return false;
  }
  return true;
}

Module WithLibraryCallsExpanded(Module module) {
  ExpandLibraryCalls(module);
  return module;
}

void RequireFewDevices(DeviceCounts counts) {
  constexpr int64_t kMostDevices = 4096;
  if (counts.partitions > kMostDevices / counts.replicas)
    throw Failure("the module is for more devices than the limit of {}", kMostDevices);
}

Spread SpreadOf(const Module& module) {
  Spread spread = {DeclaredDevices(module)};
  spread.has_collectives = ResultNeedsCollective(module);
  if (spread.has_collectives) spread.counts = CountDevices(module);
  bool asks_for_id = false;
  for (const Instruction& inst : module.instructions()) {
    asks_for_id |= inst.opcode == Opcode::kPartitionId || inst.opcode == Opcode::kReplicaId;
    if (EdgeOf(inst) == RegionEdge::kNone) continue;
    spread.has_manual_regions = true;
    spread.counts.partitions = std::max(spread.counts.partitions, DevicesAtEdge(module, inst));
  }
  const bool is_cut = spread.has_collectives || asks_for_id || IsPartitioned(module);
  // A partitioned module that is printed without its header still has shardings.
  for (const InstId id : module[module.entry].parameters) {
    const Sharding& sharding = module[id].Get(attr::kSharding);
    if (IsPartitioned(module) && sharding.kind == Sharding::Kind::kTiled)
      spread.counts.partitions = std::max(spread.counts.partitions, sharding.tiles.size());
  }
  const bool has_several = spread.counts.replicas > 1 || spread.counts.partitions > 1;
  spread.is_per_device =
      has_several && !spread.has_manual_regions && (is_cut || spread.counts.replicas > 1);
  if (spread.has_collectives || spread.has_manual_regions) RequireFewDevices(spread.counts);
  return spread;
}

Tensors Evaluate(const Module& module, Tensors arguments, Watcher* watcher) {
  const Spread spread = SpreadOf(module);
  const DeviceCounts counts = spread.has_manual_regions ? spread.counts : DeviceCounts();
  std::vector<Tensors> each(counts.total() - 1, arguments);
  each.push_back(std::move(arguments));
  return EvaluateOnDevices(module, counts, std::move(each), watcher).front();
}

std::vector<Tensors> EvaluateOnDevices(const Module& module, DeviceCounts counts,
                                       std::vector<Tensors> arguments, Watcher* watcher) {
  const Diagnostics obstacles = FindObstacles(module, INT64_MAX);
  if (obstacles.has_errors()) throw Failure("{}", obstacles.all().front().message);
  std::vector<std::vector<Value>> parameters;
  for (Tensors& own : arguments) {
    CheckArguments(module, own);
    parameters.emplace_back();
    auto next = own.begin();
    for (const InstId parameter : module[module.entry].parameters)
      parameters.back().push_back(Assemble(module.shape(parameter), next));
  }
  std::vector<Tensors> results;
  for (const Value& value : RunDevices(module, counts, std::move(parameters), watcher))
    results.push_back(ArraysOf(value));
  return results;
}

}  // namespace hlotool
