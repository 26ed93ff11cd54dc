#include "passes/legalize/straighten.h"

#include <algorithm>

#include "evaluate/convert.h"
#include "ir/op_roles.h"
#include "ir/trip_count.h"
#include "rewrite/cloning.h"
#include "rewrite/decompositions/control_flow.h"
#include "rewrite/decompositions/decomposition.h"

namespace hlotool::legalize {
namespace {

constexpr formula::OpcodeSet kHints = {Opcode::kCopy, Opcode::kDomain, Opcode::kOptBarrier};
constexpr formula::OpcodeSet kDones = {Opcode::kAllGatherDone, Opcode::kAllReduceDone,
                                       Opcode::kAsyncDone, Opcode::kCollectivePermuteDone,
                                       Opcode::kCopyDone};

}  // namespace

bool IsStraightened(Opcode opcode) {
  using enum Opcode;
  return (kHints | kDones | formula::OpcodeSet{kCall, kConditional, kFusion, kWhile}).Has(opcode);
}

Straightener::Straightener(const Module& module, int64_t max_unroll)
    : module_(module), max_unroll_(max_unroll), effects_(module), known_(module) {
  for (const Computation& computation : module.computations()) {
    bool transfers = false;
    bool may_hang = false;
    for (const InstId id : computation.instructions) {
      const Instruction& inst = module[id];
      transfers |= inst.opcode == Opcode::kSend || inst.opcode == Opcode::kRecv;
      may_hang |= IsCollective(inst) || (inst.opcode == Opcode::kWhile && !TripCount(module, inst));
      inst.ForEachCallee([&](CompId callee) {
        transfers |= transfers_[Index(callee)];
        may_hang |= may_hang_[Index(callee)];
      });
    }
    transfers_.push_back(transfers);
    may_hang_.push_back(may_hang);
  }
}

Straightening Straightener::PlanLoop(const Instruction& loop) const {
  const std::optional<int64_t> trips = TripCount(module_, loop);
  if (!trips) return {false, "its trip count is not known, so it cannot be unrolled"};
  if (*trips > max_unroll_)
    return {false, Format("it has {} trips, and --max-unroll is {}", *trips, max_unroll_)};
  if (effects_.In(loop.Get(attr::kCondition)) || transfers_[Index(loop.Get(attr::kBody))])
    return {false, "it has side effects that cannot be unrolled"};
  return {true, "unrolled", trips};
}

Straightening Straightener::PlanBranches(const Instruction& conditional) {
  const CompList branches = conditional.Branches();
  if (const std::optional<Tensor> selector = known_.Of(conditional.operands[0])) {
    const uint32_t value = *Convert(*selector, ElementType::kU32).data<uint32_t>();
    const size_t branch = selector->type() == ElementType::kPred ? 1 - value : value;
    return {true, "as the branch that it always takes", std::min(branch, branches.size() - 1)};
  }
  for (const CompId branch : branches) {
    if (effects_.In(branch)) return {false, "a branch has side effects"};
    if (may_hang_[Index(branch)])
      return {false, "a branch has a collective or a loop that might not end if it always ran"};
  }
  for (const Shape* leaf : conditional.shape->Leaves()) {
    if (!leaf->is_array() || !leaf->dynamic.empty())
      return {false, Format("select cannot choose a {}", *leaf)};
  }
  return {true, "as a select among all its branches"};
}

Straightening Straightener::Plan(InstId id) {
  const Instruction& inst = module_[id];
  if (inst.opcode == Opcode::kWhile) return PlanLoop(inst);
  if (inst.opcode == Opcode::kConditional) return PlanBranches(inst);
  if (kHints.Has(inst.opcode)) {
    if (&module_.shape(inst.operands[0]) == inst.shape) return {true, "left out"};
    return {false, "it changes the layout"};
  }
  if (!kDones.Has(inst.opcode)) return {true, "inlined"};
  const Instruction& start = module_[inst.operands[0]];
  const bool is_direct =
      ToString(start.opcode).ends_with("-start") &&
      (start.opcode != Opcode::kAsyncStart ||
       start.operands.size() == module_[start.Get(attr::kCalls)].parameters.size());
  return {is_direct, is_direct ? "as a synchronous op" : "its start is not its operand"};
}

double Straightener::SizeOf(const Rewriter& rewriter, InstId id, const Straightening& plan) {
  const Instruction& inst = rewriter.module()[id];
  double size = 0;
  inst.ForEachCallee(
      [&](CompId callee) { size += static_cast<double>(rewriter.Members(callee).size()); });
  return inst.opcode == Opcode::kWhile ? size * static_cast<double>(*plan.number) : size;
}

void Straightener::Apply(Rewriter& rewriter, InstId id, const Straightening& plan) {
  const Instruction inst = rewriter.module()[id];
  if (inst.opcode == Opcode::kWhile) return Unroll(rewriter, id, *plan.number);
  if (inst.opcode == Opcode::kConditional)
    return plan.number ? TakeBranch(rewriter, id, *plan.number) : SelectAmongBranches(rewriter, id);
  if (kHints.Has(inst.opcode)) return rewriter.Replace(id, inst.operands[0]);
  if (kDones.Has(inst.opcode)) {
    Builder builder = Builder::Before(rewriter, id);
    rewriter.Replace(id, *Synchronous(builder, inst));
    return rewriter.Remove(inst.operands[0]);
  }
  Inline(rewriter, id);
}

}  // namespace hlotool::legalize
