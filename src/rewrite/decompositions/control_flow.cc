#include "rewrite/decompositions/control_flow.h"

#include "rewrite/cloning.h"
#include "rewrite/combiners.h"

namespace hlotool {
namespace {

formula::Value Inlined(Builder& builder, CompId callee, InstId argument) {
  const Module& module = builder.module();
  const InstId call =
      builder.Add(Opcode::kCall, {&argument, 1}, {module.MakeAttribute(attr::kToApply, callee)},
                  module.root(callee).shape);
  return {builder, builder.rewriter().Current(Inline(builder.rewriter(), call))};
}

formula::Value SelectEach(formula::Value flag, formula::Value a, formula::Value b) {
  if (!a.shape().is_tuple()) return Select(flag, a, b);
  formula::Values chosen = Elements(a);
  const formula::Values others = Elements(b);
  for (size_t i = 0; i < chosen.size(); ++i) chosen[i] = SelectEach(flag, chosen[i], others[i]);
  return Tuple(a.builder(), chosen);
}

void InlineCallsIn(Rewriter& rewriter, CompId id) {
  constexpr int kDeepest = 4;
  for (int depth = 0; depth < kDeepest; ++depth) {
    for (const InstId member : rewriter.Members(id)) {
      const Instruction& inst = rewriter.module()[member];
      if (inst.opcode == Opcode::kCall && !inst.Get(attr::kIsComposite) &&
          !inst.Has(attr::kFrontendAttributes) && !inst.Has(attr::kBackendConfig))
        Inline(rewriter, member);
    }
  }
}

}  // namespace

void Unroll(Rewriter& rewriter, InstId loop, int64_t trips) {
  const CompId body = rewriter.module()[loop].Get(attr::kBody);
  InlineCallsIn(rewriter, body);
  Builder builder = Builder::InPlaceOf(rewriter, loop);
  InstId state = rewriter.module()[loop].operands[0];
  for (int64_t trip = 0; trip < trips; ++trip) state = Inlined(builder, body, state).id();
  rewriter.Replace(loop, state);
}

void SelectAmongBranches(Rewriter& rewriter, InstId conditional) {
  const Instruction inst = rewriter.module()[conditional];
  const CompList branches = inst.Branches();
  Builder builder = Builder::InPlaceOf(rewriter, conditional);
  const formula::Value selector(builder, rewriter.Current(inst.operands[0]));
  // An index that is out of range chooses the last.
  formula::Value result = Inlined(builder, branches.back(), inst.operands.back());
  for (size_t i = branches.size() - 1; i-- > 0;) {
    result = SelectEach(selector.type() == ElementType::kPred ? selector : selector == i,
                        Inlined(builder, branches[i], inst.operands[i + 1]), result);
  }
  rewriter.Replace(conditional, result.id());
}

void TakeBranch(Rewriter& rewriter, InstId conditional, size_t branch) {
  const Instruction inst = rewriter.module()[conditional];
  Builder builder = Builder::InPlaceOf(rewriter, conditional);
  rewriter.Replace(conditional,
                   Inlined(builder, inst.Branches()[branch], inst.operands[branch + 1]).id());
}

std::optional<InstId> Synchronous(Builder& builder, const Instruction& done) {
  using enum Opcode;
  constexpr std::pair<Opcode, Opcode> kStarted[] = {{kAllGatherStart, kAllGather},
                                                    {kAllReduceStart, kAllReduce},
                                                    {kCollectivePermuteStart, kCollectivePermute},
                                                    {kCopyStart, kCopy}};
  const Module& module = builder.module();
  const Instruction start = module[done.operands[0]];
  if (start.opcode == kAsyncStart &&
      start.operands.size() == module[start.Get(attr::kCalls)].parameters.size())
    return builder.Add(kCall, start.operands,
                       {module.MakeAttribute(attr::kToApply, start.Get(attr::kCalls))}, done.shape);
  for (const auto& [started, plain] : kStarted) {
    if (start.opcode == started)
      return builder.Add(plain, start.operands, formula::OwnAttributes(start), done.shape);
  }
  return std::nullopt;
}

}  // namespace hlotool
