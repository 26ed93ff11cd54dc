#include "rewrite/shortcuts.h"

#include <algorithm>

#include "rewrite/element_types.h"

namespace hlotool {
namespace {

// What `inst` gives back of the operands of `made`, its first operand.
std::optional<InstId> Undone(Rewriter& rewriter, const Instruction& inst, const Instruction& made) {
  using enum Opcode;
  const Module& module = rewriter.module();
  switch (inst.opcode) {
    case kGetTupleElement:
      if (made.opcode == kTuple) return made.operands[inst.Get(attr::kIndex)];
      break;
    case kReal:
    case kImag:
      if (made.opcode == kComplex) return made.operands[inst.opcode == kReal ? 0 : 1];
      break;
    case kReshape:
      if (made.opcode == kReshape) return made.operands[0];
      break;
    case kConvert: {
      const ElementType between = made.shape->type;
      const ElementType type = inst.shape->type;
      const bool only_changes_sign =
          IsInteger(between) && IsInteger(type) && BitWidth(between) == BitWidth(type);
      if (made.opcode == kConvert && module.shape(made.operands[0]).type == type &&
          (HoldsAll(between, type) || only_changes_sign))
        return made.operands[0];
      break;
    }
    default:
      break;
  }
  return std::nullopt;
}

// An op that was computed in another type left its name and sharding to the conversion after it.
void HandDownName(Rewriter& rewriter, InstId conversion, InstId op) {
  const Instruction from = rewriter.module()[conversion];
  const Instruction to = rewriter.module()[op];
  const bool has_made_up_name =
      to.name.starts_with(ToString(to.opcode)) && to.opcode != Opcode::kParameter;
  if (!has_made_up_name || (from.metadata != nullptr && from.metadata->rare != nullptr)) return;
  rewriter.Rename(op, from.name);
  rewriter.Rename(conversion, to.name);
  if (from.Has(attr::kSharding) && !to.Has(attr::kSharding))
    rewriter.SetAttribute(op, *from.Find(attr::kSharding));
}

}  // namespace

void TakeShortcuts(Rewriter& rewriter, size_t first_new) {
  const Module& module = rewriter.module();
  // Only to a bitcast does the layout of its operand matter.
  const bool keeps_layouts =
      std::ranges::count(module.instructions(), Opcode::kBitcast, &Instruction::opcode) > 0;
  absl::flat_hash_set<InstId> heirs;
  for (size_t i = 0; i < module.computations().size(); ++i) {
    for (const InstId id : rewriter.Members(static_cast<CompId>(i))) {
      const Instruction& inst = module[id];
      if (inst.operands.size() != 1) continue;
      const InstId operand = rewriter.Current(inst.operands[0]);
      if (std::max(Index(id), Index(operand)) < first_new) continue;
      const std::optional<InstId> undone = Undone(rewriter, inst, module[operand]);
      if (!undone || inst.Has(attr::kControlPredecessors)) continue;
      const InstId source = rewriter.Current(*undone);
      const Shape& shape = module.shape(source);
      if (keeps_layouts ? &shape == inst.shape : Matches(shape, *inst.shape, {.dynamism = true})) {
        if (inst.opcode == Opcode::kConvert && Index(source) >= first_new &&
            heirs.insert(source).second)
          HandDownName(rewriter, operand, source);
        if (Index(id) >= first_new && !inst.Has(attr::kSharding)) rewriter.Share(source);
        rewriter.Replace(id, source);
      } else if (inst.opcode == Opcode::kReshape && shape.dynamic.empty()) {
        rewriter.SetOperands(id, {&source, 1});
      }
    }
  }
}

}  // namespace hlotool
