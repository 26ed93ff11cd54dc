#include "passes/stats/in_place.h"

namespace hlotool {
namespace {

const Instruction* BeforeBitcasts(const Module& module, InstId id) {
  while (module[id].opcode == Opcode::kBitcast) id = module[id].operands[0];
  return &module[id];
}

std::optional<size_t> OfPlainOp(const Instruction& inst, size_t part) {
  for (const Alias& alias : inst.Get(attr::kOutputToOperandAliasing)) {
    const bool is_part =
        alias.output_path.empty() || alias.output_path == Dims{static_cast<int64_t>(part)};
    if (is_part && alias.operand_path.empty() && alias.operand >= 0 &&
        alias.operand < std::ssize(inst.operands))
      return alias.operand;
  }
  const bool updates = inst.opcode == Opcode::kDynamicUpdateSlice ||
                       inst.opcode == Opcode::kScatter || inst.opcode == Opcode::kSort;
  return updates && part < inst.operands.size() ? std::optional(part) : std::nullopt;
}

}  // namespace

std::optional<size_t> InPlaceOperand(const Module& module, const Instruction& inst, size_t part) {
  const std::optional<size_t> stated = OfPlainOp(inst, part);
  if (stated || inst.opcode != Opcode::kFusion) return stated;
  const Instruction* update = BeforeBitcasts(module, module[inst.Get(attr::kCalls)].root);
  if (update->opcode == Opcode::kTuple && part < update->operands.size()) {
    update = BeforeBitcasts(module, update->operands[part]);
    part = 0;
  }
  if (update->opcode == Opcode::kGetTupleElement) {
    part = update->Get(attr::kIndex);
    update = &module[update->operands[0]];
  }
  const std::optional<size_t> inner = OfPlainOp(*update, part);
  if (!inner) return std::nullopt;
  const Instruction* target = BeforeBitcasts(module, update->operands[*inner]);
  if (target->opcode != Opcode::kParameter) return std::nullopt;
  const auto number = static_cast<size_t>(target->Get(attr::kParameterNumber));
  return number < inst.operands.size() ? std::optional(number) : std::nullopt;
}

}  // namespace hlotool
