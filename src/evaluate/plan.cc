#include "evaluate/plan.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "evaluate/manual_regions.h"
#include "ir/op_roles.h"

namespace hlotool {
namespace {

std::array<Kernel, kOpcodeCount> CollectKernels() {
  std::array<Kernel, kOpcodeCount> kernels = {};
  const auto add = [&](std::span<const KernelRow> rows) {
    for (const KernelRow& row : rows) kernels[static_cast<size_t>(row.opcode)] = row.kernel;
  };
#define HLOTOOL_KERNELS(Family) add(Family());
#include "evaluate/kernels.def"
#undef HLOTOOL_KERNELS
  return kernels;
}

// Of the array itself, or of the arrays that an op with several results yields.
bool IsDynamic(const Shape& shape) {
  return !shape.dynamic.empty() ||
         std::ranges::any_of(shape.elements, [](const Shape* s) { return !s->dynamic.empty(); });
}

bool HasDynamicSizes(const Module& module, const Instruction& inst) {
  return IsDynamic(*inst.shape) || std::ranges::any_of(inst.operands, [&](InstId id) {
           return !module.shape(id).dynamic.empty();
         });
}

}  // namespace

Kernel FindKernel(Opcode opcode) {
  static const auto kernels = CollectKernels();
  return kernels[static_cast<size_t>(opcode)];
}

bool IsControlFlow(Opcode opcode) {
  return opcode == Opcode::kCall || opcode == Opcode::kFusion || opcode == Opcode::kWhile ||
         opcode == Opcode::kConditional || opcode == Opcode::kAsyncDone;
}

CompList CalleesToRun(const Module& module, const Instruction& inst) {
  CompList callees;
  if (inst.opcode == Opcode::kAsyncDone) {
    if (const Instruction* start = module.AsyncStartOf(inst))
      callees.push_back(start->Get(attr::kCalls));
  } else if (inst.opcode != Opcode::kAsyncStart) {
    inst.ForEachCallee([&](CompId callee) { callees.push_back(callee); });
  }
  return callees;
}

Plans::Plans(const Module& module)
    : module_(module),
      plans_(module.computations().size()),
      uses_left_(module.instructions().size()),
      slots_(module.instructions().size(), Plan::kNoSlot) {}

// Also counts uses. A tuple is taken apart as soon as it exists: it then lets go of its elements,
// so that a loop can update them in place.
std::vector<InstId> Plans::NeededInOrder(const Computation& computation) {
  absl::flat_hash_map<InstId, std::vector<InstId>> readers;
  std::vector<InstId> pending;
  uses_left_[Index(computation.root)] = 1;
  for (const InstId id : std::views::reverse(computation.instructions)) {
    if (uses_left_[Index(id)] == 0) continue;
    const Instruction& inst = module_[id];
    for (const InstId operand : inst.operands) ++uses_left_[Index(operand)];
    (inst.opcode == Opcode::kGetTupleElement ? readers[inst.operands[0]] : pending).push_back(id);
  }
  std::vector<InstId> order;
  while (!pending.empty()) {
    order.push_back(pending.back());
    pending.pop_back();
    if (const auto found = readers.find(order.back()); found != readers.end())
      pending.insert(pending.end(), found->second.begin(), found->second.end());
  }
  return order;
}

Plan Plans::Make(const Computation& computation) {
  const std::vector<InstId> order = NeededInOrder(computation);
  Plan plan;
  for (const InstId id : computation.parameters) {
    if (uses_left_[Index(id)] > 0) slots_[Index(id)] = plan.slot_count++;
    plan.parameter_slots.push_back(slots_[Index(id)]);
  }
  std::vector<uint32_t> free_slots;
  for (const InstId id : order) {
    const Instruction& inst = module_[id];
    if (inst.opcode == Opcode::kParameter) continue;
    const auto first_use = static_cast<uint32_t>(plan.uses.size());
    for (const InstId operand : inst.operands) {
      plan.uses.push_back({slots_[Index(operand)], --uses_left_[Index(operand)] == 0});
      if (plan.uses.back().is_last) free_slots.push_back(plan.uses.back().slot);
    }
    if (free_slots.empty()) free_slots.push_back(plan.slot_count++);
    slots_[Index(id)] = free_slots.back();
    free_slots.pop_back();
    plan.steps.push_back({.inst = &inst,
                          .kernel = FindKernel(inst.opcode),
                          .first_use = first_use,
                          .slot = slots_[Index(id)],
                          .has_dynamic_sizes = HasDynamicSizes(module_, inst),
                          .meets_others = IsCollective(inst) || EdgeOf(inst) == RegionEdge::kExit});
  }
  plan.result = &module_.shape(computation.root);
  plan.root_slot = slots_[Index(computation.root)];
  return plan;
}

}  // namespace hlotool
