#include "rewrite/dead_code.h"

#include <algorithm>

#include "ir/op_roles.h"
#include "ir/rules/in_flight.h"
#include "ir/side_effects.h"
#include "rewrite/rewriter.h"

namespace hlotool {
namespace {

void Drop(Module& module, const InstList& dead, const std::vector<bool>& is_called) {
  Rewriter rewriter(module);
  for (const InstId id : dead) rewriter.Remove(id);
  for (size_t i = 0; i < is_called.size(); ++i) {
    if (!is_called[i]) rewriter.Remove(static_cast<CompId>(i));
  }
  rewriter.Finish();
}

}  // namespace

std::vector<bool> CalledFrom(const Module& module, CompId caller) {
  std::vector<bool> is_called(module.computations().size());
  is_called[Index(caller)] = true;
  // Callees come first, so one pass from the end finds all.
  for (size_t i = Index(caller) + 1; i-- > 0;) {
    if (!is_called[i]) continue;
    for (const InstId id : module.computations()[i].instructions)
      module[id].ForEachCallee([&](CompId callee) { is_called[Index(callee)] = true; });
  }
  return is_called;
}

std::vector<bool> RunOnArrays(const Module& module) {
  std::vector<bool> runs(module.computations().size());
  runs[Index(module.entry)] = true;
  for (size_t i = runs.size(); i-- > 0;) {
    if (!runs[i]) continue;
    for (const InstId id : module.computations()[i].instructions) {
      if (RunsCallees(module[id].opcode))
        module[id].ForEachCallee([&](CompId callee) { runs[Index(callee)] = true; });
    }
  }
  return runs;
}

void DropUncalled(Module& module) { Drop(module, {}, CalledFrom(module, module.entry)); }

void DropDeadCode(Module& module) {
  const SideEffects side_effects(module);
  std::vector<bool> is_live(module.instructions().size());
  InstList dead;
  for (const Computation& computation : module.computations()) {
    is_live[Index(computation.root)] = true;
    for (const InstId id : computation.instructions) {
      const Instruction& inst = module[id];
      if (inst.opcode == Opcode::kParameter || side_effects.In(inst)) is_live[Index(id)] = true;
    }
    for (size_t i = computation.instructions.size(); i-- > 0;) {
      const InstId id = computation.instructions[i];
      if (!is_live[Index(id)]) continue;
      for (const InstId operand : module[id].operands) is_live[Index(operand)] = true;
    }
    for (const InstId id : computation.instructions) {
      const Instruction& inst = module[id];
      // A start that stays needs its done, though nothing may use that.
      const bool ends_live_start = inst.operands.size() == 1 && is_live[Index(inst.operands[0])] &&
                                   CanContinue(inst.opcode, module[inst.operands[0]].opcode);
      if (ends_live_start) is_live[Index(id)] = true;
      if (!is_live[Index(id)]) dead.push_back(id);
    }
  }
  std::vector<bool> is_called(module.computations().size());
  is_called[Index(module.entry)] = true;
  for (size_t i = is_called.size(); i-- > 0;) {
    for (const InstId id : module.computations()[i].instructions) {
      if (is_called[i] && is_live[Index(id)])
        module[id].ForEachCallee([&](CompId callee) { is_called[Index(callee)] = true; });
    }
  }
  if (!dead.empty() || std::ranges::count(is_called, false) > 0) Drop(module, dead, is_called);
}

}  // namespace hlotool
