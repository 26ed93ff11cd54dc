#include "rewrite/rewriter.h"

#include <algorithm>
#include <utility>

namespace hlotool {

Rewriter::Rewriter(Module& module)
    : Editor(module),
      links_(module.instructions().size()),
      bodies_(module.computations().size()),
      first_recent_(links_.size()) {
  for (size_t i = 0; i < bodies_.size(); ++i) {
    for (const InstId id : module.computations()[i].instructions)
      links_[Index(id)].previous = std::exchange(bodies_[i].last, id);
  }
}

InstId Rewriter::Current(InstId id) {
  InstId current = id;
  while (links_[Index(current)].replacement != kNoInst)
    current = links_[Index(current)].replacement;
  // A chain of replacements is walked only once.
  while (id != current) id = std::exchange(links_[Index(id)].replacement, current);
  return current;
}

InstList Rewriter::Members(CompId id) const {
  InstList members;
  for (InstId at = bodies_[Index(id)].last; at != kNoInst; at = links_[Index(at)].previous) {
    if (!links_[Index(at)].is_removed) members.push_back(at);
  }
  std::ranges::reverse(members);
  return members;
}

InstId Rewriter::Insert(const Instruction& inst, const InstructionSpans& spans,
                        std::optional<InstId> before) {
  const InstId id = module_.Add(inst, spans);
  links_.push_back({.may_inherit = true});
  InstId& next_to = before ? links_[Index(*before)].previous : bodies_[Index(inst.parent)].last;
  links_.back().previous = std::exchange(next_to, id);
  return id;
}

void Rewriter::SetOperands(InstId id, std::span<const InstId> operands) {
  module_.SetOperands(id, operands);
}

void Rewriter::Replace(InstId old, InstId with) {
  old = Current(old);
  with = Current(with);
  first_recent_ = links_.size();
  if (old == with) return;
  if (std::exchange(links_[Index(with)].may_inherit, false)) Inherit(old, with);
  links_[Index(old)].replacement = with;
  links_[Index(old)].is_removed = true;
}

void Rewriter::Inherit(InstId old, InstId with) {
  const Instruction from = module_[old];
  links_[Index(old)].heir = with;
  At(with).name = from.name;
  // A scheduling name must be that of the instruction, so it goes where the name does.
  const bool is_scheduled_by_name = from.metadata != nullptr && from.metadata->rare != nullptr;
  if (module_[with].metadata == nullptr || is_scheduled_by_name) At(with).metadata = from.metadata;
  for (const Attr attr : {Attr::kSharding, Attr::kOrigin}) {
    if (from.Has(attr) && !module_[with].Has(attr) && Matches(*from.shape, module_.shape(with)))
      SetAttribute(with, *from.Find(attr));
  }
  if (!from.Has(attr::kControlPredecessors)) return;
  InstList predecessors = module_[with].Get(attr::kControlPredecessors);
  const InstList& inherited = from.Get(attr::kControlPredecessors);
  predecessors.insert(predecessors.end(), inherited.begin(), inherited.end());
  Set(with, attr::kControlPredecessors, std::move(predecessors));
}

// From now on the id `old` resolves to `with`. So the instruction is copied to a new id, and only
// the instructions just added to compute `with` are pointed at that copy.
InstId Rewriter::ReplaceUses(InstId old, InstId with) {
  old = Current(old);
  with = Current(with);
  if (old == with) return old;
  const size_t first = std::exchange(first_recent_, links_.size() + 1);
  const InstId moved = Insert(Instruction(module_[old]), InstructionSpans(module_.spans(old)), old);
  Share(moved);
  std::vector<bool> is_needed(Index(moved) - first);
  if (Index(with) >= first) is_needed[Index(with) - first] = true;
  for (size_t i = is_needed.size(); i-- > 0;) {
    if (!is_needed[i]) continue;
    const auto user = static_cast<InstId>(first + i);
    InstList operands(module_[user].operands.begin(), module_[user].operands.end());
    for (InstId& operand : operands) {
      operand = Current(operand);
      if (Index(operand) >= first) is_needed[Index(operand) - first] = true;
      if (operand == old) operand = moved;
    }
    SetOperands(user, operands);
  }
  links_[Index(old)].replacement = with;
  links_[Index(old)].heir = moved;
  links_[Index(old)].is_removed = true;
  return moved;
}

void Rewriter::Remove(InstId id) { links_[Index(id)].is_removed = true; }

CompId Rewriter::AddComputation(std::string_view name) {
  if (!computation_names_) {
    computation_names_.emplace();
    for (const Computation& other : module_.computations()) computation_names_->Note(other.name);
  }
  bodies_.push_back({.is_new = true});
  return module_.Add(Computation{.name = computation_names_->Claim(name, module_.store())});
}

void Rewriter::SetRoot(CompId id, InstId root) {
  At(id).root = root;
  if (!std::exchange(bodies_[Index(id)].is_new, false)) return;
  // The shape rules of its callers look at it.
  At(id).instructions = Members(id);
  module_.Refresh(id);
}

std::string_view Rewriter::FreshName(std::string_view stem) {
  if (!instruction_names_) {
    instruction_names_.emplace();
    for (const Instruction& inst : module_.instructions()) instruction_names_->Note(inst.name);
  }
  return instruction_names_->Claim(stem, module_.store());
}

std::optional<InstId>& Rewriter::SharedScalar(CompId id, ElementType type, uint64_t bits) {
  std::optional<InstId>& scalar = scalars_[{id, type, bits}];
  if (scalar && links_[Index(*scalar)].is_removed) scalar.reset();
  return scalar;
}

}  // namespace hlotool
