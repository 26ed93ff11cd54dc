// Shardings and frontend attributes. What Shardy put into those, and into custom calls, becomes its
// own attributes and ops again.
#include <algorithm>

#include "ir/op_roles.h"
#include "stablehlo/write/module_writer.h"

namespace hlotool::mlir {
namespace {

// The instruction itself, or the tuple that it is taken from.
const Instruction& Source(const Module& module, InstId id) {
  return module[id].opcode == Opcode::kGetTupleElement ? module[module[id].operands[0]]
                                                       : module[id];
}

bool IsManualCall(const Module& module, const Instruction& inst) {
  return inst.opcode == Opcode::kCall &&
         module[inst.Get(attr::kToApply)].name.starts_with(kShardyManualBody);
}

// As they stand inside an op: `[<@mesh, []>]`.
std::string ShardingList(const Instruction* marker, std::string_view key) {
  const auto shardings = marker != nullptr
                             ? ParseShardyShardings(marker->FindFrontendAttribute(key).value_or(""))
                             : ShardyShardings();
  if (!shardings) throw Unwritable{Format("its `{}` is malformed", key)};
  std::vector<std::string> texts;
  for (const ShardySharding& sharding : *shardings) texts.push_back(ToString(sharding));
  return Format("[{}]", Join(texts));
}

std::optional<ShardyShardings> ShardingsOf(const Instruction& inst) {
  const std::string_view text = inst.FindFrontendAttribute(kShardyShardingAttribute).value_or("");
  if (const std::optional<ShardySharding> one = ParseShardySharding(text))
    return ShardyShardings{*one};
  return ParseShardyShardings(text);
}

}  // namespace

// For an op, or for one leaf of an argument or a result.
std::vector<std::string> ModuleWriter::Annotations(const Instruction& inst,
                                                   std::optional<size_t> leaf) const {
  std::vector<std::string> attributes;
  std::vector<std::string> frontend;
  const std::optional<ShardyShardings> shardings =
      meshes_ && inst.Has(attr::kFrontendAttributes) ? ShardingsOf(inst) : std::nullopt;
  for (const auto& [name, value] : inst.Get(attr::kFrontendAttributes)) {
    if (name == kShardyRuleAttribute) {
      attributes.push_back(Format("sdy.sharding_rule = {}", value));
    } else if (!(shardings && name == kShardyShardingAttribute) &&
               !(inst.Get(attr::kIsComposite) && name.starts_with("composite."))) {
      frontend.push_back(Format("{} = {}", MlirName(name), MlirString(value)));
    }
  }
  if (!frontend.empty())
    attributes.push_back(Format("mhlo.frontend_attributes = {{{}}}", Join(frontend)));
  if (shardings && leaf.value_or(0) < shardings->size()) {
    attributes.push_back("sdy.sharding = " +
                         (leaf ? ShardyText((*shardings)[*leaf]) : ShardyText(*shardings)));
  } else if (inst.Has(attr::kSharding) && !meshes_) {
    const Sharding* sharding = &inst.Get(attr::kSharding);
    const std::vector<const Sharding*>& parts = sharding->elements;
    if ((leaf || parts.size() == 1) && leaf.value_or(0) < parts.size())
      sharding = parts[leaf.value_or(0)];
    if (sharding->kind != Sharding::Kind::kUnknown)
      attributes.push_back("mhlo.sharding = " + MlirString(ToString(*sharding)));
  }
  return attributes;
}

std::optional<SsaList> ModuleWriter::WriteIfShardy(const Instruction& inst) {
  if (!meshes_) return std::nullopt;
  if (IsManualCall(module_, inst)) return WriteManualComputation(inst);
  const std::string_view target = inst.Get(attr::kCustomCallTarget);
  if (target == kShardyEnteringTarget || target == kShardyLeavingTarget ||
      (target == kResultShardingTarget && inst.parent == module_.entry))
    return Operands(inst);
  const std::optional<ShardyShardings> shardings =
      IsShardingMarker(inst) ? ShardingsOf(inst) : std::nullopt;
  if (shardings && shardings->size() == 1 && inst.shape->is_array())
    return WriteOp({"sdy.sharding_constraint",
                    Syntax::kSameType,
                    Operands(inst),
                    {inst.shape},
                    "",
                    " " + ToString((*shardings)[0])});
  if (const auto group = inst.FindFrontendAttribute(kShardyGroupId))
    return WriteOp({.name = "sdy.sharding_group",
                    .operands = Operands(inst),
                    .properties = {Format("group_id = {}", *group)}});
  if (const auto direction = inst.FindFrontendAttribute(kShardyAllowedDirection)) {
    return WriteOp({.name = "sdy.propagation_barrier",
                    .operands = Operands(inst),
                    .results = {inst.shape},
                    .properties = {Format("allowed_direction = {}", *direction)}});
  }
  return std::nullopt;
}

// The markers around the call write nothing, so its operands and results are the whole arrays.
SsaList ModuleWriter::WriteManualComputation(const Instruction& call) {
  const Instruction* entering =
      call.operands.empty() ? nullptr : &Source(module_, call.operands[0]);
  const Instruction* leaving = nullptr;
  for (const InstId id : module_[call.parent].instructions) {
    const Instruction& user = module_[id];
    if (user.Get(attr::kCustomCallTarget) == kShardyLeavingTarget && !user.operands.empty() &&
        &Source(module_, user.operands[0]) == &call)
      leaving = &user;
  }
  const Instruction* marker = entering != nullptr ? entering : leaving;
  const std::string_view axes =
      marker != nullptr ? marker->FindFrontendAttribute(kShardyManualAxes).value_or("") : "{}";
  const ShapeList wholes = leaving != nullptr ? leaving->shape->Leaves() : ShapeList();
  if (axes.find('{') == axes.npos || wholes.size() != call.shape->Leaves().size())
    throw Unwritable{"Shardy's markers around this manual computation are incomplete"};
  const std::string shardings =
      Format("in_shardings={} out_shardings={} manual_axes={} ",
             ShardingList(entering, kShardyInShardings), ShardingList(leaving, kShardyOutShardings),
             axes.substr(axes.find('{'), axes.rfind('}') + 1 - axes.find('{')));
  const OpText op = {.operands = Operands(call), .results = wholes};
  const SsaList results = NameResults(wholes);
  (out_ << "sdy.manual_computation(")
          .Separated(op.operands, ", ", [&](const Ssa& operand) { Append(out_, operand); })
      << ") " << shardings;
  const CompId body = call.Get(attr::kToApply);
  const SsaList arguments = NewArguments(Shape::Tuple(module_.SignatureOf(body).parameters));
  AppendArguments(arguments);
  out_ << " {";
  WriteRegionBody(body, arguments, "sdy.return");
  AppendTypes(op);
  locations_.AppendUse(out_, metadata_);
  return results;
}

}  // namespace hlotool::mlir
