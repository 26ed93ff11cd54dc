// Planner::Splice: from the scratch module to the real one.
#include "passes/legalize/planner.h"

namespace hlotool::legalize {

InstId Planner::Splice(const Recipe& recipe, Builder& builder, std::span<const InstId> operands) {
  spliced_fills_.clear();
  return SpliceBody(recipe.body, builder, operands);
}

InstId Planner::SpliceBody(CompId body, Builder& builder, std::span<const InstId> operands) {
  const InstList& members = NeededIn(body);
  absl::flat_hash_map<InstId, InstId> copies(members.size());
  InstList own;
  for (const InstId id : members) {
    const Instruction& inst = scratch_[id];
    own.clear();
    for (const InstId operand : inst.operands) own.push_back(copies.at(operand));
    InstId& copy = copies[id];
    if (const auto inner = chosen_.find(id); inner != chosen_.end()) {
      copy = SpliceBody(inner->second->body, builder, own);
    } else if (inst.opcode == Opcode::kParameter) {
      copy = operands[inst.Get(attr::kParameterNumber)];
    } else if (inst.opcode == Opcode::kConstant && inst.shape->is_scalar() &&
               !IsComplex(inst.shape->type) && !inst.Get(attr::kValue).IsElided()) {
      copy = builder.Scalar(inst.shape->type, inst.Get(attr::kValue).Bits(0));
    } else if (inst.opcode == Opcode::kBroadcast && scratch_.shape(inst.operands[0]).is_scalar()) {
      const auto [fill, is_new] = spliced_fills_.try_emplace({own[0], inst.shape});
      if (is_new) fill->second = builder.BroadcastScalar(own[0], *inst.shape);
      copy = fill->second;
    } else {
      std::vector<Attribute> attributes(inst.attributes.begin(), inst.attributes.end());
      for (Attribute& attribute : attributes) {
        if (auto* callee = std::get_if<CompId>(&attribute.value))
          *callee = SpliceCallee(*callee, builder);
      }
      copy = builder.Add(inst.opcode, own, std::move(attributes), inst.shape);
    }
  }
  return copies.at(scratch_[body].root);
}

CompId Planner::SpliceCallee(CompId id, const Builder& caller) {
  if (!IsAdded(id)) return id;
  if (const auto known = spliced_callees_.find(id); known != spliced_callees_.end())
    return known->second;
  const std::string_view name = scratch_[id].name;
  Builder callee = caller.Callee(name.substr(0, name.find('.')));
  InstList parameters;
  for (const InstId parameter : scratch_[id].parameters)
    parameters.push_back(
        callee.Parameter(std::ssize(parameters), scratch_.shape(parameter), "argument"));
  const CompId copy = callee.Finish(SpliceBody(id, callee, parameters));
  return spliced_callees_[id] = copy;
}

}  // namespace hlotool::legalize
