#include "rewrite/cloning.h"

#include <absl/container/flat_hash_map.h>

#include <utility>
#include <vector>

#include "rewrite/builder.h"
#include "rewrite/dead_code.h"
#include "rewrite/references.h"
#include "rewrite/shape_map.h"

namespace hlotool {
namespace {

using Copies = absl::flat_hash_map<InstId, InstId>;

// Copies members of a computation of the rewriter's own module. In the middle of a rewrite an
// instruction may be listed before its operands, so those are filled in afterwards.
class BodyCopier {
 public:
  explicit BodyCopier(Rewriter& rewriter) : rewriter_(rewriter), module_(rewriter.module()) {}

  CompId Clone(CompId id) {
    const CompId clone = StartClone(id);
    FinishClones();
    return clone;
  }

  InstId Inline(InstId call) {
    const Instruction caller = module_[call];
    const CompId callee = caller.Get(caller.Has(attr::kCalls) ? attr::kCalls : attr::kToApply);
    Copies copies;
    InstList added;
    for (const InstId member : rewriter_.Members(callee)) {
      Instruction inst = module_[member];
      if (inst.opcode == Opcode::kParameter) {
        copies[member] = caller.operands[inst.Get(attr::kParameterNumber)];
        continue;
      }
      inst.parent = caller.parent;
      inst.name = rewriter_.FreshName(inst.name);
      inst.metadata =
          MetadataForAnother(module_.store(), inst.metadata ? inst.metadata : caller.metadata);
      added.push_back(copies[member] = Add(inst, member, call));
    }
    for (const InstId id : added) Connect(id, copies, caller.Get(attr::kControlPredecessors));
    FinishClones();
    const InstId result = copies.at(rewriter_.Current(module_[callee].root));
    // If the callee just returns an argument, that must not inherit the call's name.
    if (std::ranges::count(added, result) == 0) rewriter_.Share(rewriter_.Current(result));
    rewriter_.Replace(call, result);
    return result;
  }

 private:
  CompId StartClone(CompId id) {
    const CompId clone = rewriter_.AddComputation(module_[id].name);
    rewriter_.SetExecutionThread(clone, module_[id].execution_thread);
    unfilled_.emplace_back(id, clone);
    return clone;
  }

  void FinishClones() {
    while (!unfilled_.empty()) {
      const auto [original, clone] = unfilled_.back();
      unfilled_.pop_back();
      Copies copies;
      const InstList members = rewriter_.Members(original);
      for (const InstId member : members) {
        Instruction inst = module_[member];
        inst.parent = clone;
        copies[member] = Add(inst, member, std::nullopt);
      }
      for (const InstId member : members) Connect(copies.at(member), copies, {});
      rewriter_.SetRoot(clone, copies.at(rewriter_.Current(module_[original].root)));
    }
  }

  InstId Add(Instruction inst, InstId original, std::optional<InstId> before) {
    if (inst.opcode == Opcode::kFusion || inst.opcode == Opcode::kAsyncStart) {
      MapAttributeIds(module_.store(), inst, std::identity(),
                      [this](CompId callee) { return StartClone(callee); });
    }
    const InstId copy = rewriter_.Insert(inst, InstructionSpans(module_.spans(original)), before);
    if (inst.Has(attr::kControlPredecessors))
      rewriter_.Set(copy, attr::kControlPredecessors, rewriter_.ControlPredecessors(original));
    return copy;
  }

  void Connect(InstId copy, const Copies& copies, InstList predecessors) {
    InstList operands;
    for (const InstId operand : module_[copy].operands)
      operands.push_back(copies.at(rewriter_.Current(operand)));
    rewriter_.SetOperands(copy, operands);
    for (const InstId own : module_[copy].Get(attr::kControlPredecessors))
      predecessors.push_back(copies.at(own));
    if (!predecessors.empty())
      rewriter_.Set(copy, attr::kControlPredecessors, std::move(predecessors));
  }

  Rewriter& rewriter_;
  const Module& module_;
  std::vector<std::pair<CompId, CompId>> unfilled_;
};

// Returns what is to be added to the frame ids of `more`.
int32_t AppendFrames(StackFrames& frames, const StackFrames& more) {
  const auto shifted = [](int32_t id, const auto& table) {
    return id <= 0 ? id : static_cast<int32_t>(id + table.size());
  };
  const StackFrames before = frames;
  frames.file_names.insert(frames.file_names.end(), more.file_names.begin(), more.file_names.end());
  frames.function_names.insert(frames.function_names.end(), more.function_names.begin(),
                               more.function_names.end());
  for (StackFrames::Location location : more.locations) {
    location.file_name_id = shifted(location.file_name_id, before.file_names);
    location.function_name_id = shifted(location.function_name_id, before.function_names);
    frames.locations.push_back(location);
  }
  for (const StackFrames::Frame& frame : more.frames) {
    frames.frames.push_back(
        {shifted(frame.location_id, before.locations), shifted(frame.parent_id, before.frames)});
  }
  return static_cast<int32_t>(before.frames.size());
}

}  // namespace

CompId Clone(Rewriter& rewriter, CompId id) { return BodyCopier(rewriter).Clone(id); }

InstId Inline(Rewriter& rewriter, InstId call) { return BodyCopier(rewriter).Inline(call); }

CompId Import(Rewriter& rewriter, const Module& from, CompId id) {
  Store& store = rewriter.module().store();
  if (&store != &from.store()) store.Keep(from);
  const int32_t frame_shift = AppendFrames(rewriter.stack_frames(), from.stack_frames);
  const bool keeps_spans = from.source() == rewriter.module().source();
  const std::vector<bool> is_needed = CalledFrom(from, id);
  ShapeMap shapes(store);
  InstList instructions(from.instructions().size());
  CompList computations(from.computations().size());
  const auto copy_of = [&](InstId original) { return instructions[Index(original)]; };
  for (const Computation& computation : from.computations()) {
    if (!is_needed[Index(from.IdOf(computation))]) continue;
    const CompId copy = computations[Index(from.IdOf(computation))] =
        rewriter.AddComputation(computation.name);
    rewriter.SetExecutionThread(copy, computation.execution_thread);
    for (const InstId member : computation.instructions) {
      Instruction inst = from[member];
      inst.parent = copy;
      inst.written_op = 0;  // It counts in the other module's list.
      inst.shape = shapes.Of(inst.shape);
      MapOperands(store, inst, copy_of);
      MapAttributeIds(store, inst, copy_of,
                      [&](CompId callee) { return computations[Index(callee)]; });
      MapAttributeValues(store, inst,
                         [&](const AttrValue& value) { return shapes.OfAttribute(value); });
      if (!keeps_spans) {
        std::vector<Attribute> attributes(inst.attributes.begin(), inst.attributes.end());
        for (Attribute& attribute : attributes) attribute.span = {};
        inst.attributes = store.KeepAll<Attribute>(attributes);
      }
      if (inst.metadata != nullptr && inst.metadata->stack_frame_id > 0 && frame_shift > 0) {
        Metadata metadata = *inst.metadata;
        metadata.stack_frame_id += frame_shift;
        inst.metadata = store.Keep(metadata);
      }
      rewriter.NoteName(inst.name);
      instructions[Index(member)] =
          rewriter.Insert(inst, keeps_spans ? from.spans(member) : InstructionSpans());
    }
    rewriter.SetRoot(copy, copy_of(computation.root));
  }
  return computations[Index(id)];
}

}  // namespace hlotool
