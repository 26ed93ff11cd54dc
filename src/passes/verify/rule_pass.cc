#include "passes/verify/rule_pass.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>
#include <vector>

#include "base/spare_core.h"
#include "ir/literal.h"
#include "passes/verify/checks.h"
#include "passes/verify/communication.h"
#include "passes/verify/fit.h"
#include "passes/verify/passed_rules.h"

namespace hlotool {
namespace {

constexpr size_t kLeastInstructionsForThread = 8000;
constexpr size_t kInstructionsPerShare = 512;

constexpr auto kMayCommunicate = [] {
  std::array<bool, kOpcodeCount> table = {};
  for (size_t i = 0; i < table.size(); ++i) table[i] = MayCommunicate(static_cast<Opcode>(i));
  return table;
}();

bool ExpectRequiredAttributes(OpChecker& op) {
  if (!Info(op.opcode()).attrs.HasAny(Presence::kRequired)) return true;
  for (const AttrSpec& spec : Info(op.opcode()).attrs) {
    if (spec.presence != Presence::kRequired || op.Has(spec.attr)) continue;
    op.Error("missing-attribute"_code, op.opcode_span(), "`{}` needs `{}=`", op.name(), spec.attr);
    return false;
  }
  return true;
}

// By computation: whether its signature can be relied on.
std::vector<bool> FindCallable(const Module& module, ShapeTable& shapes) {
  const auto is_flawed = [&](InstId id) { return shapes[module.shape(id)].flawed != nullptr; };
  std::vector<bool> callable;
  for (const Computation& computation : module.computations()) {
    callable.push_back(!computation.broken && !is_flawed(computation.root) &&
                       std::ranges::none_of(computation.parameters, is_flawed));
  }
  return callable;
}

class alignas(64) RulePass {
 public:
  RulePass(Findings& findings, ShapeTable& shapes, const std::vector<bool>& callable)
      : module_(findings.module()),
        findings_(findings),
        shapes_(shapes),
        callable_(callable),
        result_(module_[module_.entry].root),
        passed_(module_) {}

  void Check(std::span<const InstId> instructions) {
    for (const InstId id : instructions) {
      const Instruction& inst = module_[id];
      if (kMayCommunicate[static_cast<size_t>(inst.opcode)]) noted_.communicating.push_back(id);
      if ((!passed_.HasTwinOf(inst) || id == result_) && !CheckByRule(id)) {
        findings_.PassOver(id);
      } else if (std::ranges::any_of(inst.attributes, IsAnnotation)) {
        noted_.annotated.push_back(id);
      }
    }
  }

  // Of a pass over the instructions that come next, which found nothing.
  void Adopt(const Noted& later) {
    for (const auto list : {&Noted::annotated, &Noted::fusions, &Noted::communicating})
      (noted_.*list).insert((noted_.*list).end(), (later.*list).begin(), (later.*list).end());
    noted_.uses_buffers |= later.uses_buffers;
  }

  Noted TakeNoted() { return std::exchange(noted_, {}); }

 private:
  // Returns whether it could be judged.
  bool CheckByRule(InstId id) {
    OpChecker op = findings_.On(id);
    if (!ExpectReadable(op) || !CheckArity(op) || !ExpectRequiredAttributes(op)) return false;
    CheckFit(op, shapes_);
    if (op.inst().parent == module_.entry && !op.diagnostics().has_errors())
      CheckAgainstEntryLayout(op, shapes_);
    if (op.diagnostics().has_errors()) noted_.misfits.push_back(id);
    if (op.diagnostics().all().empty()) passed_.Add();
    if (op.opcode() == Opcode::kFusion) noted_.fusions.push_back(id);
    noted_.uses_buffers |= shapes_[op.result()].holds_buffer ||
                           (op.opcode() == Opcode::kCustomCall && IsBufferIntrinsic(op.inst()));
    return true;
  }

  // Whether it was read whole, and every shape that its rule may look at is well formed.
  bool ExpectReadable(OpChecker& op) {
    bool readable = !op.inst().broken;
    const auto expect = [&](const Shape* shape, Span where) {
      if (shape != nullptr && shapes_[*shape].flawed != nullptr)
        readable &= shapes_.ExpectWellFormed(*shape, where, op.diagnostics());
    };
    expect(&op.result(), op.result_span());
    for (const InstId operand : op.inst().operands)
      readable &= shapes_[module_.shape(operand)].flawed == nullptr;
    for (const Attribute& attribute : op.inst().attributes) {
      if (const auto* shape = std::get_if<const Shape*>(&attribute.value)) {
        expect(*shape, attribute.span);
      } else if (const auto* list = std::get_if<const ShapeList*>(&attribute.value)) {
        for (const Shape* one : **list) expect(one, attribute.span);
      } else if (attribute.attr == Attr::kLiteral) {
        expect(op.Get(attr::kLiteral).shape, attribute.span);
      }
    }
    op.inst().ForEachCallee([&](CompId callee) { readable &= callable_[Index(callee)]; });
    return readable;
  }

  const Module& module_;
  Findings& findings_;
  ShapeTable& shapes_;
  const std::vector<bool>& callable_;
  InstId result_;
  PassedRules passed_;
  Noted noted_;
};

}  // namespace

Noted CheckRules(Findings& findings, ShapeTable& shapes) {
  const Module& module = findings.module();
  const std::vector<bool> callable = FindCallable(module, shapes);
  InstList all;
  all.reserve(module.instructions().size());
  for (const Computation& computation : module.computations())
    all.insert(all.end(), computation.instructions.begin(), computation.instructions.end());
  RulePass pass(findings, shapes, callable);
  if (all.size() < kLeastInstructionsForThread) {
    pass.Check(all);
    return pass.TakeNoted();
  }

  // A spare core tries shares from the end, until the two meet. What is said of a mistake depends
  // on those before it, so if that finds anything, its shares are done again.
  const size_t count = (all.size() + kInstructionsPerShare - 1) / kInstructionsPerShare;
  const auto share = [&](size_t index) {
    const std::span<const InstId> rest = std::span(all).subspan(index * kInstructionsPerShare);
    return rest.first(std::min(rest.size(), kInstructionsPerShare));
  };
  std::atomic<size_t> taken = 0;
  size_t next = 0;
  std::vector<Noted> tried;
  Findings trial_findings(module, findings.options());
  ShapeTable trial_shapes = shapes;
  RunBoth(
      true,
      [&] {
        while (taken++ < count) pass.Check(share(next++));
      },
      [&] {
        RulePass trial(trial_findings, trial_shapes, callable);
        while (taken++ < count) {
          trial.Check(share(count - 1 - tried.size()));
          tried.push_back(trial.TakeNoted());
        }
      });
  for (; next < count; ++next)
    trial_findings.IsEmpty() ? pass.Adopt(tried[count - 1 - next]) : pass.Check(share(next));
  return pass.TakeNoted();
}

}  // namespace hlotool
