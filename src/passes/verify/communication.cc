#include "passes/verify/communication.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "ir/rules/in_flight.h"
#include "passes/verify/async_chain.h"
#include "passes/verify/pairing.h"

namespace hlotool {
namespace {

bool SameTransfer(const Module& module, const Instruction& a, const Instruction& b) {
  const auto shape_of = [&](InstId id) { return module[id].shape; };
  const auto entry_of = [](const FrontendAttribute& entry) {
    return std::pair(entry.name, entry.value);
  };
  return a.opcode == b.opcode && a.shape == b.shape &&
         std::ranges::equal(a.operands, b.operands, {}, shape_of, shape_of) &&
         std::ranges::equal(a.Get(attr::kFrontendAttributes), b.Get(attr::kFrontendAttributes), {},
                            entry_of, entry_of) &&
         a.Get(attr::kBackendConfig).text == b.Get(attr::kBackendConfig).text;
}

class CommunicationVerifier {
 public:
  CommunicationVerifier(const Module& module, const RuleOptions& options, Diagnostics& diagnostics)
      : module_(module), options_(options), diagnostics_(diagnostics) {}

  Subjects Run(std::span<const InstId> communicating) {
    std::vector<const Computation*> with_starts;
    for (const InstId id : communicating) {
      const Instruction& inst = module_[id];
      if (inst.broken) continue;
      if (CheckAgreement(inst)) subjects_.Assign(id);
      const Computation& parent = module_[inst.parent];
      if (DoneOf(inst.opcode) && !parent.broken &&
          (with_starts.empty() || with_starts.back() != &parent))
        with_starts.push_back(&parent);
    }
    // Only now is it known which computations are async.
    for (const Computation* computation : with_starts) CheckStarts(*computation);
    return subjects_;
  }

 private:
  OpChecker Checker(const Instruction& inst) {
    return {module_, inst, module_.spans(module_.IdOf(inst)), options_, diagnostics_};
  }
  Span NameSpan(const Instruction& inst) const { return module_.spans(module_.IdOf(inst)).name; }

  // Returns whether there was anything to check. MayCommunicate must hold for each opcode here.
  bool CheckAgreement(const Instruction& inst) {
    switch (inst.opcode) {
      case Opcode::kAllReduce:
      case Opcode::kAllReduceStart:
        CheckLayoutConstraint(inst);
        return true;
      case Opcode::kSend:
      case Opcode::kRecv:
        CheckHostChannel(inst);
        return true;
      case Opcode::kConditional:
      case Opcode::kFusion:
      case Opcode::kWhile:
        CheckThreads(inst, module_[inst.parent].execution_thread);
        return true;
      case Opcode::kAsyncStart:
        CheckThreads(inst, inst.Has(attr::kAsyncExecutionThread)
                               ? inst.Get(attr::kAsyncExecutionThread)
                               : kMainThread);
        CheckSoleCaller(inst);
        return true;
      default:
        return false;
    }
  }

  void CheckLayoutConstraint(const Instruction& inst) {
    const bool constrained = inst.Get(attr::kConstrainLayout);
    const Instruction*& first = first_all_reduce_[constrained];
    if (first != nullptr) return;
    first = &inst;
    const Instruction* other = first_all_reduce_[!constrained];
    if (other == nullptr) return;
    OpChecker op = Checker(inst);
    op.Error("constrain-layout"_code, op.span(attr::kConstrainLayout),
             "either every `all-reduce` of a module has `constrain_layout=true`, or none has")
        .Label(NameSpan(*other), "`{}` {}", other->name, constrained ? "does not" : "has it");
  }

  void CheckHostChannel(const Instruction& inst) {
    if (!inst.Get(attr::kIsHostTransfer) || !inst.Has(attr::kChannelId)) return;
    const int64_t channel = inst.Get(attr::kChannelId);
    const Instruction& first = *host_channels_.try_emplace(channel, &inst).first->second;
    if (SameTransfer(module_, first, inst)) return;
    OpChecker op = Checker(inst);
    op.Error("host-channel"_code, op.span(attr::kChannelId),
             "host channel {} already carries a different transfer", channel)
        .Label(NameSpan(first), "first used by this `{}`", first.opcode)
        .Help("give this transfer a channel of its own");
  }

  void CheckThreads(const Instruction& inst, std::string_view thread) {
    inst.ForEachCallee([&](CompId id) {
      const Computation& callee = module_[id];
      if (callee.execution_thread == thread || callee.broken || module_[inst.parent].broken) return;
      OpChecker op = Checker(inst);
      op.Error("execution-thread"_code, op.opcode_span(),
               "this `{}` runs `{}` on thread \"{}\", but that belongs to thread \"{}\"", op.name(),
               callee.name, thread, callee.execution_thread)
          .Label(callee.span, "defined here");
    });
  }

  // The XLAs that had group ids let starts share a computation.
  void CheckSoleCaller(const Instruction& start) {
    const CompId callee = start.Get(attr::kCalls);
    const Instruction& first = *async_callers_.try_emplace(callee, &start).first->second;
    if (&first == &start || start.Has(attr::kAsyncGroupId)) return;
    OpChecker op = Checker(start);
    op.Error("async-computation"_code, op.span(attr::kCalls),
             "`{}` already belongs to another async op", module_[callee].name)
        .Label(NameSpan(first), "`{}` calls it", first.name)
        .Help("give each start its own copy of the computation");
  }

  void CheckStarts(const Computation& computation) {
    const bool is_async = async_callers_.contains(module_.IdOf(computation));
    const Successors successors =
        VerifyPairing(module_, computation, is_async, diagnostics_, subjects_);
    for (const InstId id : computation.instructions) {
      if (module_[id].opcode == Opcode::kAsyncStart)
        VerifyAsyncChain(module_, id, successors, options_, diagnostics_);
      subjects_.Assign(id);
    }
  }

  const Module& module_;
  const RuleOptions& options_;
  Diagnostics& diagnostics_;
  Subjects subjects_{diagnostics_};
  const Instruction* first_all_reduce_[2] = {};  // Without and with `constrain_layout`.
  absl::flat_hash_map<int64_t, const Instruction*> host_channels_;
  absl::flat_hash_map<CompId, const Instruction*> async_callers_;
};

}  // namespace

Subjects VerifyCommunication(const Module& module, std::span<const InstId> communicating,
                             const RuleOptions& options, Diagnostics& diagnostics) {
  return CommunicationVerifier(module, options, diagnostics).Run(communicating);
}

}  // namespace hlotool
