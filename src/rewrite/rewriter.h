// This folder is the only way to change a module once it has been read. A Rewriter records edits
// and then puts the module in order; a Builder adds instructions through it; formula.h spells those
// as arithmetic; and the other headers are whole edits made of these.
//
//   Rewriter rewriter(module);
//   Builder builder = Builder::InPlaceOf(rewriter, id);
//   const formula::Value x(builder, module[id].operands[0]);
//   rewriter.Replace(id, (1 / (1 + Exp(-x))).id());
//   rewriter.Finish();
#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "rewrite/editor.h"
#include "rewrite/fresh_names.h"

namespace hlotool {

// An edit takes constant time, and Finish one pass over the module.
//
// Until Finish, ids stay valid, though references to instructions do not. Each computation's list
// stays as it was, so a loop over it meets no new instruction. An operand that was replaced is
// still named by its users; Current() tells what stands for it, and any edit may name either.
class Rewriter : public Editor {
 public:
  explicit Rewriter(Module& module);
  Rewriter(const Rewriter&) = delete;
  Rewriter& operator=(const Rewriter&) = delete;

  InstId Current(InstId id);
  // With those that were removed replaced by their heirs, or by their own predecessors.
  InstList ControlPredecessors(InstId id);
  // The instructions that the computation has now. Takes time in proportion to it.
  InstList Members(CompId id) const;

  // Lists `inst` in its parent, before an instruction or else last. Builder is more convenient.
  InstId Insert(const Instruction& inst, const InstructionSpans& spans,
                std::optional<InstId> before = std::nullopt);
  void SetOperands(InstId id, std::span<const InstId> operands);

  // `old` goes, and its users get `with`. If that is new, it takes over the name and the control
  // edges of `old`, and the metadata, sharding and origin that it lacks.
  void Replace(InstId old, InstId with);
  // The users of `old` get `with`, but for those just added to compute `with` from it. `old` stays,
  // under the id that is returned.
  InstId ReplaceUses(InstId old, InstId with);
  // Nothing that stays may use it. What had to follow it now follows its own predecessors.
  void Remove(InstId id);

  // An empty one, which needs a root. It may be called from anywhere.
  CompId AddComputation(std::string_view name);
  void SetRoot(CompId id, InstId root);
  void SetEntry(CompId id) { module_.entry = id; }
  void SetExecutionThread(CompId id, std::string_view thread) { At(id).execution_thread = thread; }
  // Nothing that stays may call it.
  void Remove(CompId id) { bodies_[Index(id)].is_removed = true; }

  // `stem`, or it with a number, such that no instruction of the module has that name.
  std::string_view FreshName(std::string_view stem);
  // For an instruction in a new computation that keeps the name that it had elsewhere.
  void NoteName(std::string_view name) {
    if (instruction_names_) instruction_names_->Note(name);
  }
  // For a scratch module, whose names nobody sees. It saves a pass over them.
  void IgnoreExistingNames() { instruction_names_.emplace(); }

  // The scalar constants that builders have made, by computation, type and bits.
  std::optional<InstId>& SharedScalar(CompId id, ElementType type, uint64_t bits);
  // Marks a new instruction as shared, so that Replace does not give it the name, metadata or
  // sharding of what it replaces.
  void Share(InstId id) { links_[Index(id)].may_inherit = false; }

  // Drops what was removed, and puts operands before users and callees before callers, changing the
  // order no more than that needs. Parameters are numbered from 0 again, and all ids change. Throws
  // Failure if the edits left a cycle, or a use of something that was removed.
  void Finish();

 private:
  static constexpr auto kNoInst = static_cast<InstId>(UINT32_MAX);

  // An instruction that is removed keeps its place in the list, so that edits can still name it.
  struct Link {
    InstId previous = kNoInst;
    InstId replacement = kNoInst;
    InstId heir = kNoInst;  // What took over its control edges.
    bool is_removed = false;
    bool may_inherit = false;
  };

  struct Body {
    InstId last = kNoInst;
    bool is_removed = false;
    bool is_new = false;
  };

  void Inherit(InstId old, InstId with);
  // finish.cc
  void Settle(InstId id);
  void NumberParameters(CompId id);

  std::vector<Link> links_;
  std::vector<Body> bodies_;
  size_t first_recent_ = 0;  // The first instruction added since the last replacement.
  std::optional<FreshNames> instruction_names_;
  std::optional<FreshNames> computation_names_;
  absl::flat_hash_map<std::tuple<CompId, ElementType, uint64_t>, std::optional<InstId>> scalars_;
};

}  // namespace hlotool
