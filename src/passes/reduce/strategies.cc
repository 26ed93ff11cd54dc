#include "passes/reduce/strategies.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <map>
#include <set>

#include "ir/literal.h"
#include "ir/op_roles.h"
#include "ir/rules/op_checker.h"
#include "passes/extract/extract.h"
#include "passes/strip/strip.h"
#include "rewrite/cloning.h"
#include "rewrite/dead_code.h"
#include "rewrite/formula.h"
#include "rewrite/shortcuts.h"
#include "rewrite/signature.h"

namespace hlotool::reduction {
namespace {

using enum Opcode;

bool IsLeaf(const Instruction& inst) {
  return inst.opcode == kParameter || inst.opcode == kConstant;
}

InstList ResultsOf(const Module& module) {
  const Instruction& root = module.root(module.entry);
  return root.opcode == kTuple ? InstList(root.operands.begin(), root.operands.end())
                               : InstList{module.IdOf(root)};
}

void SetResults(Rewriter& rewriter, const InstList& parameters, const InstList& results) {
  const CompId entry = rewriter.module().entry;
  ChangeSignature(
      rewriter, entry, parameters,
      results.size() == 1 ? results[0] : Builder::AtEnd(rewriter, entry).Tuple(results));
}

// Calls `edit(rewriter, id)` for each instruction that `can_edit` and the chooser takes.
template <class CanEdit, class Edit>
void EditEach(Module& module, Chooser& chooser, CanEdit can_edit, Edit edit) {
  Rewriter rewriter(module);
  const size_t count = module.instructions().size();
  for (size_t i = 0; i < count; ++i) {
    const auto id = static_cast<InstId>(i);
    if (can_edit(module[id]) && chooser.TakeNext()) edit(rewriter, id);
  }
  TakeShortcuts(rewriter, count);
  rewriter.Finish();
}

void InlineCalls(Module& module, Chooser& chooser) {
  constexpr size_t kMostInstructions = 1'000'000;
  EditEach(
      module, chooser,
      [&](const Instruction& inst) {
        return (inst.opcode == kCall || inst.opcode == kFusion) &&
               module.instructions().size() < kMostInstructions;
      },
      Inline);
}

// What only the chosen instructions used becomes a result, so that each can go apart from the rest.
void TurnIntoParameters(Module& module, Chooser& chooser) {
  const Computation entry = module[module.entry];
  const bool has_root_tuple = module[entry.root].opcode == kTuple;
  InstList results = ResultsOf(module);
  absl::flat_hash_set<InstId> chosen;
  absl::flat_hash_set<InstId> used;
  for (const InstId id : entry.instructions) {
    if (IsLeaf(module[id]) || (id == entry.root && has_root_tuple)) continue;
    if (chooser.TakeNext()) {
      chosen.insert(id);
    } else {
      used.insert(module[id].operands.begin(), module[id].operands.end());
    }
  }
  std::erase_if(results, [&](InstId id) { return chosen.contains(id) || IsLeaf(module[id]); });
  const absl::flat_hash_set<InstId> returned(results.begin(), results.end());
  Rewriter rewriter(module);
  InstList parameters;
  for (const InstId id : entry.instructions) {
    if (chosen.contains(id)) {
      rewriter.SetOp(id, kParameter, {module.MakeAttribute(attr::kParameterNumber, 0)});
      rewriter.SetOperands(id, {});
    }
    if (module[id].opcode == kParameter && used.contains(id)) {
      parameters.push_back(id);
    } else if (module[id].opcode == kParameter || (id == entry.root && has_root_tuple)) {
      rewriter.Remove(id);
    } else if (!IsLeaf(module[id]) && !used.contains(id) && !returned.contains(id)) {
      results.push_back(id);
    }
  }
  SetResults(rewriter, parameters, results);
  rewriter.Finish();
}

void MakeCalleeTheEntry(Module& module, Chooser& chooser) {
  std::set<CompId> callees;
  for (const InstId id : module[module.entry].instructions)
    module[id].ForEachCallee([&](CompId callee) { callees.insert(callee); });
  for (const CompId callee : callees) {
    if (!chooser.TakeNext()) continue;
    module = ExtractComputation(module, callee);
    return;
  }
}

void CutResults(Module& module, Chooser& chooser) {
  InstList results = ResultsOf(module);
  if (module.root(module.entry).opcode != kTuple) return;
  std::erase_if(results, [&](InstId) { return chooser.TakeNext(); });
  Rewriter rewriter(module);
  SetResults(rewriter, InstList(module[module.entry].parameters), results);
  rewriter.Finish();
}

void Bypass(Module& module, Chooser& chooser) {
  const auto alike = [&](const Instruction& inst) {
    return std::ranges::find_if(inst.operands,
                                [&](InstId id) { return Matches(module.shape(id), *inst.shape); });
  };
  EditEach(
      module, chooser, [&](const Instruction& inst) { return alike(inst) != inst.operands.end(); },
      [&](Rewriter& rewriter, InstId id) { rewriter.Replace(id, *alike(module[id])); });
}

// In the entry, an instruction becomes a parameter first, and a constant only if it is a scalar.
void TurnIntoConstants(Module& module, Chooser& chooser) {
  const auto can_edit = [&](const Instruction& inst) {
    if (!inst.shape->is_array() || !inst.shape->dynamic.empty()) return false;
    if (inst.parent == module.entry) return inst.opcode == kParameter && inst.shape->is_scalar();
    return !IsLeaf(inst) &&
           (inst.opcode != kBroadcast || module[inst.operands[0]].opcode != kConstant);
  };
  EditEach(module, chooser, can_edit, [&](Rewriter& rewriter, InstId id) {
    Builder builder = Builder::Before(rewriter, id);
    const formula::Value old(builder, id);
    const InstId zero = old.Filled(0).id();
    // A parameter stays, unused, until the signature is tidied.
    module[id].opcode == kParameter ? static_cast<void>(rewriter.ReplaceUses(id, zero))
                                    : rewriter.Replace(id, zero);
  });
}

void DropUnusedParameters(Module& module, Chooser& chooser) {
  absl::flat_hash_set<InstId> used = {module[module.entry].root};
  for (const InstId id : module[module.entry].instructions)
    used.insert(module[id].operands.begin(), module[id].operands.end());
  InstList parameters = module[module.entry].parameters;
  std::erase_if(parameters, [&](InstId id) { return !used.contains(id) && chooser.TakeNext(); });
  Rewriter rewriter(module);
  ChangeSignature(rewriter, module.entry, parameters, module[module.entry].root);
  rewriter.Finish();
}

// Lowers the constant that a loop's condition compares with.
template <int64_t kDivisor>
void CutLoopTrips(Module& module, Chooser& chooser) {
  const auto limit_of = [&](const Instruction& loop) -> std::optional<InstId> {
    if (loop.opcode != kWhile) return std::nullopt;
    for (const InstId id : module[loop.Get(attr::kCondition)].instructions) {
      const Instruction& inst = module[id];
      if (inst.opcode == kConstant && inst.shape->is_scalar() && IsInteger(inst.shape->type) &&
          inst.Get(attr::kValue).IntegerAt(0) > 1)
        return id;
    }
    return std::nullopt;
  };
  EditEach(
      module, chooser, [&](const Instruction& inst) { return limit_of(inst).has_value(); },
      [&](Rewriter& rewriter, InstId id) {
        const InstId limit = *limit_of(module[id]);
        Literal lower = {.shape = &module.shape(limit)};
        lower.PushBits(
            std::max<int64_t>(module[limit].Get(attr::kValue).IntegerAt(0) / kDivisor, 1));
        rewriter.Set(limit, attr::kValue, std::move(lower));
        rewriter.RemoveAttribute(id, attr::kBackendConfig);  // It has the old trip count.
      });
}

void DropAnnotations(Module& module, Chooser& chooser) {
  const StripOptions options = {chooser.TakeNext(), chooser.TakeNext(), chooser.TakeNext(),
                                chooser.TakeNext(), chooser.TakeNext()};
  Strip(module, options);
  if (chooser.TakeNext())
    module.header = {.name = module.header.name, .entry_layout = module.SignatureOf(module.entry)};
}

void DropAttributes(Module& module, Chooser& chooser) {
  Editor editor(module);
  for (const Instruction& inst : module.instructions()) {
    for (const Attribute& attribute : std::vector(inst.attributes.begin(), inst.attributes.end())) {
      if (SlotOf(inst.opcode, attribute.attr).presence == Presence::kOptional && chooser.TakeNext())
        editor.RemoveAttribute(module.IdOf(inst), attribute.attr);
    }
  }
}

// Keeps what an instruction says of sizes within those of its operand.
void FitAttributes(Editor& editor, const Instruction& inst,
                   const std::map<int64_t, int64_t>& sizes) {
  const InstId id = editor.module().IdOf(inst);
  const auto shrunk = [&](int64_t size) { return sizes.contains(size) ? sizes.at(size) : size; };
  for (const auto key : {attr::kSliceSizes, attr::kDynamicSliceSizes, attr::kFftLength}) {
    Dims dims = inst.Get(key);
    std::ranges::transform(dims, dims.begin(), shrunk);
    if (inst.Has(key)) editor.Set(id, key, dims);
  }
  if (SliceRanges ranges = inst.Get(attr::kSlice); !ranges.empty()) {
    for (size_t i = 0; i < ranges.size(); ++i) {
      const int64_t length = std::min(shrunk(ranges[i].limit - ranges[i].start),
                                      editor.module().shape(inst.operands[0]).dims[i]);
      ranges[i].limit =
          std::min(ranges[i].start + length, editor.module().shape(inst.operands[0]).dims[i]);
      ranges[i].start = ranges[i].limit - length;
    }
    editor.Set(id, attr::kSlice, ranges);
  }
  if (inst.opcode != kConstant || !inst.shape->is_array()) return;
  Literal literal = inst.Get(attr::kValue);
  const auto bytes = std::min<size_t>(literal.bytes().size(), inst.shape->ByteSize().value_or(0));
  literal = {
      literal.shape, literal.content, {literal.bytes().begin(), literal.bytes().begin() + bytes}};
  editor.Set(id, attr::kValue, std::move(literal));
}

// Every dimension of one size changes at once, which mostly keeps the ops valid.
template <int64_t (*kSmaller)(int64_t)>
void ShrinkDimensions(Module& module, Chooser& chooser) {
  std::map<int64_t, int64_t> sizes;
  for (const Instruction& inst : module.instructions()) {
    for (const int64_t size : inst.shape->dims) {
      if (kSmaller(size) > 0 && kSmaller(size) < size) sizes[size] = kSmaller(size);
    }
  }
  std::erase_if(sizes, [&](const auto&) { return !chooser.TakeNext(); });
  if (sizes.empty()) return;
  ShapeMap shapes(module.store(), [&](Shape& shape) {
    for (int64_t& size : shape.dims) size = sizes.contains(size) ? sizes.at(size) : size;
  });
  Editor editor(module);
  for (const Computation& computation : module.computations()) {
    for (const InstId id : computation.instructions) {
      editor.MapShapes(id, shapes);
      FitAttributes(editor, module[id], sizes);
      const Instruction& inst = module[id];
      Diagnostics ignored;
      const bool follows =
          inst.opcode != kBroadcast && (Info(inst.opcode).infers_shape || inst.opcode == kSlice);
      const Shape* inferred = follows ? InferShape(module, inst, {}, ignored) : nullptr;
      if (inferred != nullptr &&
          !Matches(*inferred, *inst.shape, {.types = ShapeMatch::Types::kAny}))
        editor.SetShape(id,
                        inferred->is_array() ? inferred->WithType(inst.shape->type) : *inferred);
    }
  }
  module.header.entry_layout = module.SignatureOf(module.entry);
}

constexpr int64_t One(int64_t) { return 1; }
constexpr int64_t Two(int64_t) { return 2; }
constexpr int64_t Half(int64_t size) { return size > 4 ? size / 2 : 0; }

// Those that take away most come first.
constexpr Strategy kShrinking[] = {
    {InlineCalls},
    {TurnIntoParameters},
    {MakeCalleeTheEntry, true},
    {CutResults},
    {Bypass},
    {TurnIntoConstants},
    {DropUnusedParameters},
    {CutLoopTrips<INT64_MAX>},
    {CutLoopTrips<2>},
    {DropAnnotations},
    {DropAttributes},
    {ShrinkDimensions<One>},
    {ShrinkDimensions<Two>},
    {ShrinkDimensions<Half>},
};

}  // namespace

std::span<const Strategy> ShrinkingStrategies() { return kShrinking; }

}  // namespace hlotool::reduction
