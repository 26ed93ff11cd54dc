// Calls, composites and custom calls.
#include <algorithm>

#include "ir/devices.h"
#include "ir/literal.h"
#include "stablehlo/write/module_writer.h"

namespace hlotool::mlir {
namespace {

std::string LayoutsText(std::span<const Shape* const> shapes) {
  std::vector<std::string> layouts;
  for (const Shape* shape : shapes) {
    if (shape->is_tuple()) throw Unwritable{"it cannot give a tuple a layout"};
    const Dims& order = Unbuffered(*shape).layout.minor_to_major;
    layouts.push_back(Format("dense<{}> : tensor<{}xindex>",
                             order.empty() ? "" : Format("[{}]", Join(order, ", ")), order.size()));
  }
  return Format("[{}]", Join(layouts));
}

void AddConfig(const Instruction& inst, OpText& op) {
  const std::string_view config = inst.Get(attr::kBackendConfig).text;
  const ApiVersion version = inst.Get(attr::kApiVersion);
  if (version != ApiVersion::kOriginal)
    op.properties.push_back(Format("api_version = {} : i32", static_cast<int>(version)));
  if (config.empty()) return;
  // An FFI call has a dictionary of MLIR for its config.
  const bool is_ffi = version == ApiVersion::kTypedFfi;
  if (is_ffi && (!config.starts_with('{') || config.starts_with("{\"")))
    throw Unwritable{"its config is no dictionary, though it is an FFI call"};
  op.properties.push_back("backend_config = " +
                          (is_ffi ? std::string(config) : MlirString(config)));
}

void AddCustomCallAttributes(const Instruction& inst, OpText& op) {
  AddConfig(inst, op);
  if (inst.Get(attr::kCustomCallHasSideEffect))
    op.properties.emplace_back("has_side_effect = true");
  if (inst.Has(attr::kWindow) || inst.Has(attr::kDimLabels))
    throw Unwritable{"its custom calls have no window"};
  if (inst.Has(attr::kOperandLayoutConstraints)) {
    op.properties.push_back("operand_layouts = " +
                            LayoutsText(inst.Get(attr::kOperandLayoutConstraints)));
    op.properties.push_back("result_layouts = " + LayoutsText(inst.shape->is_tuple()
                                                                  ? inst.shape->elements
                                                                  : op.results));
  }
  std::vector<std::string> aliases;
  for (const Alias& alias : inst.Get(attr::kOutputToOperandAliasing)) {
    aliases.push_back(
        Format("#stablehlo.output_operand_alias<output_tuple_indices = [{}], operand_index = {}, "
               "operand_tuple_indices = [{}]>",
               Join(alias.output_path, ", "), alias.operand, Join(alias.operand_path, ", ")));
  }
  const std::string_view target = inst.Get(attr::kCustomCallTarget);
  const bool is_implied = target == "Pin" || target == "Unpin";
  if (!aliases.empty() && !is_implied)
    op.properties.push_back(Format("output_operand_aliases = [{}]", Join(aliases)));
  if (!inst.Has(attr::kLiteral)) return;
  const Literal& literal = inst.Get(attr::kLiteral);
  if (!literal.shape->is_array() || literal.content != Literal::Content::kFull)
    throw Unwritable{"its literal must be one whole tensor"};
  TextBuffer text;
  AppendDense(text << "mhlo.literal = ", *literal.shape, literal.bytes());
  op.attributes.emplace_back(text.view());
}

}  // namespace

SsaList ModuleWriter::WriteCall(const Instruction& inst) {
  const std::string symbol = FunctionFor(inst.Get(attr::kToApply));
  OpText op = {
      "func.call", Syntax::kUsual,   Operands(inst), inst.shape->Leaves(), symbol, "", true,
      {},          Annotations(inst)};
  if (!inst.Get(attr::kIsComposite)) return WriteOp(op);
  op.name = "stablehlo.composite";
  op.before = MlirString(inst.FindFrontendAttribute("composite.name").value_or("")) + " ";
  op.has_parentheses = false;
  op.properties = {
      Format("composite_attributes = {}",
             inst.FindFrontendAttribute("composite.attributes").value_or("{}")),
      "decomposition = " + symbol,
      Format("version = {} : i32", inst.FindFrontendAttribute("composite.version").value_or("0"))};
  return WriteOp(op);
}

Ssa ModuleWriter::BuildTuple(const Shape& shape, std::span<const Ssa>& leaves) {
  if (!shape.is_tuple()) return std::exchange(leaves, leaves.subspan(1)).front();
  OpText op = {.name = "stablehlo.tuple", .results = {&shape}};
  for (const Shape* element : shape.elements) op.operands.push_back(BuildTuple(*element, leaves));
  return WriteOp(op)[0];
}

void ModuleWriter::TakeApart(Ssa value, SsaList& leaves) {
  if (!value.shape->is_tuple()) return leaves.push_back(value);
  for (size_t i = 0; i < value.shape->elements.size(); ++i)
    TakeApart(WriteOp({"stablehlo.get_tuple_element",
                       Syntax::kUsual,
                       {value},
                       {value.shape->elements[i]},
                       "",
                       Format("[{}]", i)})[0],
              leaves);
}

// Its target sees the tuples, so here they stay.
SsaList ModuleWriter::WriteCustomCall(const Instruction& inst) {
  const bool is_ragged = inst.opcode == Opcode::kRaggedAllToAll;
  const std::string_view target =
      is_ragged ? "ragged_all_to_all" : inst.Get(attr::kCustomCallTarget);
  if (target.find('.') != target.npos && FindRow(target).row != nullptr &&
      !target.starts_with("mhlo."))
    throw Unwritable{Format("this `{}` needs its sizes, which --dim gives", target)};
  const bool is_flat = Interned(*inst.shape).depth <= 1 && inst.shape->elements.size() != 1;
  OpText op = {"stablehlo.custom_call",
               Syntax::kUsual,
               {},
               is_flat ? inst.shape->Leaves() : ShapeList{inst.shape},
               "@" + MlirName(target),
               "",
               true,
               {},
               Annotations(inst)};
  for (const InstId operand : inst.operands) {
    std::span<const Ssa> leaves = values_[Index(operand)];
    op.operands.push_back(BuildTuple(module_.shape(operand), leaves));
  }
  if (is_ragged) {
    op.properties = {"api_version = 4 : i32",
                     Format("backend_config = {{{}replica_groups = {}}}",
                            inst.Has(attr::kChannelId)
                                ? Format("channel_id = {} : i64, ", inst.Get(attr::kChannelId))
                                : "",
                            MatrixText(inst.Get(attr::kReplicaGroups).Expand(), 0))};
  } else {
    AddCustomCallAttributes(inst, op);
  }
  std::vector<std::string> callees;
  inst.ForEachCallee([&](CompId callee) { callees.push_back(FunctionFor(callee)); });
  if (!callees.empty())
    op.properties.push_back(Format("called_computations = [{}]", Join(callees)));
  SsaList leaves;
  for (const Ssa& result : WriteOp(op)) TakeApart(result, leaves);
  return leaves;
}

}  // namespace hlotool::mlir
