// Each instruction as its op: by the table, and by code where the two languages differ.
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "ir/literal.h"
#include "stablehlo/write/module_writer.h"

namespace hlotool::mlir {
namespace {

// MHLO is XLA's own, and no other backend reads it.
const OpRow* RowFor(Opcode opcode) {
  static const auto kByOpcode = [] {
    std::array<const OpRow*, kOpcodeCount> rows = {};
    for (const OpRow& row : OpRows()) {
      const OpRow*& first = rows[static_cast<size_t>(row.opcode)];
      if (first == nullptr && row.opcode != Opcode::kOpaque && !row.name.starts_with("mhlo."))
        first = &row;
    }
    return rows;
  }();
  return kByOpcode[static_cast<size_t>(opcode)];
}

// The attributes that change an op's result, and that StableHLO lacks.
constexpr Attr kUnsaid[] = {Attr::kSparsityConfig, Attr::kPermuteSliceSizes, Attr::kHasDynamicRoot,
                            Attr::kConvolutionKind};

}  // namespace

SsaList ModuleWriter::Operands(const Instruction& inst, size_t first, size_t count) const {
  SsaList all;
  for (const InstId operand :
       inst.operands.subspan(first, std::min(count, inst.operands.size() - first)))
    all.insert(all.end(), values_[Index(operand)].begin(), values_[Index(operand)].end());
  return all;
}

OpText ModuleWriter::Describe(const Instruction& inst, const OpRow& row) {
  OpText op = {row.name, row.syntax, Operands(inst), inst.shape->Leaves()};
  const bool is_product = inst.opcode == Opcode::kDot || inst.opcode == Opcode::kConvolution;
  if (is_product || op.syntax == Syntax::kResultType) op.syntax = Syntax::kUsual;
  if (op.syntax != Syntax::kUsual && op.syntax != Syntax::kSameType) op.syntax = Syntax::kGeneric;
  op.attributes = Annotations(inst);
  std::vector<std::string> in_struct;
  for (const AttrRow& attr : row.attrs) {
    const Attribute* found = attr.attr != Attr::kOpaque ? inst.Find(attr.attr) : nullptr;
    if (found == nullptr || attr.attr == Attr::kLargest || (attr.is_in_struct && is_product))
      continue;
    const bool is_pretty = op.syntax != Syntax::kGeneric && !attr.keyword.empty() &&
                           inst.opcode != Opcode::kConvolution;
    std::string text = AttributeText(*found, attr, is_pretty);
    if (row.name.starts_with("chlo."))
      text = absl::StrReplaceAll(text, {{"#stablehlo<", "#chlo<"}});
    if (!is_pretty) {
      (attr.is_in_struct ? in_struct : op.properties).push_back(Format("{} = {}", attr.name, text));
    } else if (attr.attr == Attr::kDirection) {
      op.before = text + ", ";
    } else {
      op.after += (op.operands.empty() ? " " : ", ") +
                  (attr.keyword == "_" ? text : Format("{} = {}", attr.keyword, text));
    }
  }
  if (!in_struct.empty())
    op.properties.push_back(
        Format("{} = #{}<{}>", row.struct_attribute, row.struct_name, Join(in_struct)));
  inst.ForEachCallee([&](CompId callee) {
    op.regions.emplace_back([this, callee] { WriteRegionWithArguments(callee); });
  });
  AddOwnAttributes(module_, inst, op);
  return op;
}

SsaList ModuleWriter::WriteInstruction(const Instruction& inst) {
  using enum Opcode;
  if (std::optional<SsaList> values = WriteIfShardy(inst)) return *std::move(values);
  // clang-format off
  switch (inst.opcode) {
    case kTuple: case kCopy: case kDomain: return Operands(inst);
    case kAddDependency: return Operands(inst, 0, 1);
    case kConstant: return WriteConstant(inst.Get(attr::kValue), inst.shape->is_array() ? Annotations(inst) : std::vector<std::string>());
    case kCall: return WriteCall(inst);
    case kCustomCall: case kRaggedAllToAll: return WriteCustomCall(inst);
    case kWhile: return WriteWhile(inst);
    case kConditional: return WriteConditional(inst);
    case kDynamicReshape: return WriteDynamicReshape(inst);
    case kGetTupleElement: case kSendDone: case kRecvDone: return WriteSelection(inst);
    default: break;
  }
  // clang-format on
  const OpRow* row = RowFor(inst.opcode);
  if (row == nullptr || IsAsync(inst.opcode)) throw Unwritable{"it has no op for this"};
  for (const Attr attr : kUnsaid) {
    if (inst.Has(attr)) throw Unwritable{Format("it has no `{}`", attr)};
  }
  const bool has_starts = inst.opcode == kDynamicSlice || inst.opcode == kDynamicUpdateSlice;
  if (has_starts && inst.shape->rank() > 0 && !module_.shape(inst.operands.back()).is_scalar())
    throw Unwritable{"its start indices are scalars"};
  OpText op = Describe(inst, *row);
  // HLO shards a transfer's data, and StableHLO its results.
  if (inst.opcode == kSend || inst.opcode == kRecv || inst.opcode == kOutfeed)
    std::erase_if(op.attributes,
                  [](const std::string& one) { return one.starts_with("mhlo.sharding"); });
  if (inst.opcode == kReduce) return WriteReduce(inst, std::move(op));
  if (inst.opcode == kSend || inst.opcode == kRecv) return WriteTransfer(inst, std::move(op));
  if (inst.opcode == kRng) op.operands.push_back(WriteIntegers(inst.shape->dims));
  if (inst.opcode == kAfterAll && inst.operands.empty()) op.name = "stablehlo.create_token";
  return WriteOp(op);
}

// Some of the operand's leaves.
SsaList ModuleWriter::WriteSelection(const Instruction& inst) const {
  const SsaList& all = values_[Index(inst.operands[0])];
  const Shape& whole = module_.shape(inst.operands[0]);
  const size_t count = inst.shape->Leaves().size();
  if (inst.opcode != Opcode::kGetTupleElement) {
    const Opcode start = module_[inst.operands[0]].opcode;
    if (start != Opcode::kSend && start != Opcode::kRecv)
      throw Unwritable{"it cannot end a transfer apart from its start"};
    SsaList arrived(all.begin(), all.begin() + count - 1);
    arrived.push_back(all.back());
    return arrived;
  }
  const auto index = static_cast<size_t>(inst.Get(attr::kIndex));
  const bool is_flat = Interned(whole).depth == 1;
  size_t first = is_flat ? index : 0;
  for (size_t i = 0; !is_flat && i < index; ++i) first += whole.element(i).Leaves().size();
  return {all.begin() + first, all.begin() + first + count};
}

SsaList ModuleWriter::WriteConstant(const Literal& literal, std::vector<std::string> attributes) {
  constexpr int64_t kMostShown = 10;
  constexpr int64_t kMostFilledIn = int64_t{1} << 28;
  SsaList values;
  for (const Literal* element : literal.elements) {
    for (const Ssa& value : WriteConstant(*element)) values.push_back(value);
  }
  if (literal.shape->is_tuple()) return values;
  const Shape& shape = *literal.shape;
  if (!shape.is_array() || !shape.dynamic.empty())
    throw Unwritable{"its constants are tensors of fixed size"};
  const bool is_elided =
      literal.IsElided() || (options_.elide_constants && shape.ElementCount() > kMostShown);
  std::vector<uint8_t> filled;
  if (literal.content == Literal::Content::kFirstOnly && !is_elided) {
    filled.assign(literal.bytes().begin(), literal.bytes().end());
    const bool is_zero = std::ranges::count(filled, 0) == std::ssize(filled);
    if (!is_zero && shape.ByteSize() > kMostFilledIn)
      throw Unwritable{"its zeros would have to be spelled out"};
    filled.resize(is_zero ? ByteWidth(shape.type) : *shape.ByteSize());
  }
  values = NameResults({&shape});
  out_ << "stablehlo.constant " << (attributes.empty() ? "" : Format("{{{}}} ", Join(attributes)));
  is_elided ? void(out_ << "dense_resource<__elided__> : " << TypeText(shape))
            : AppendDense(out_, shape, filled.empty() ? literal.bytes() : filled);
  locations_.AppendUse(out_, metadata_);
  return values;
}

Ssa ModuleWriter::WriteIntegers(std::span<const int64_t> numbers) {
  Literal literal = {
      .shape = module_.store().Intern(Shape::Array(ElementType::kS64, {std::ssize(numbers)}))};
  for (const int64_t number : numbers) literal.PushBits(number);
  return WriteConstant(literal)[0];
}

SsaList ModuleWriter::WriteWhile(const Instruction& inst) {
  if (!Matches(*inst.shape, module_.shape(inst.operands[0])))
    throw Unwritable{"a loop gives there what it is given"};
  const SsaList first = Operands(inst);
  const SsaList results = NameResults(inst.shape->Leaves());
  const SsaList state = NewArguments(*inst.shape);
  std::vector<std::string> pairs;
  std::vector<std::string> types;
  for (size_t i = 0; i < state.size(); ++i) {
    pairs.push_back(Format("{} = {}", state[i], first[i]));
    types.push_back(TypeText(*state[i].shape));
  }
  out_ << "stablehlo.while(" << Join(pairs) << (types.empty() ? ")" : ") : ") << Join(types);
  if (const auto attributes = Annotations(inst); !attributes.empty())
    out_ << " attributes {" << Join(attributes) << '}';
  NewLine() << "cond {";
  WriteRegionBody(inst.Get(attr::kCondition), state);
  out_ << " do {";
  WriteRegionBody(inst.Get(attr::kBody), state);
  locations_.AppendUse(out_, metadata_);
  return results;
}

// A branch uses its operand from outside.
SsaList ModuleWriter::WriteConditional(const Instruction& inst) {
  const bool is_if = module_.shape(inst.operands[0]).type == ElementType::kPred;
  OpText op = {.name = is_if ? "stablehlo.if" : "stablehlo.case",
               .operands = Operands(inst, 0, 1),
               .results = inst.shape->Leaves(),
               .attributes = Annotations(inst)};
  for (const CompId branch : inst.Branches())
    op.regions.emplace_back([this, branch, given = Operands(inst, op.regions.size() + 1, 1)] {
      WriteRegionBody(branch, given);
    });
  return WriteOp(op);
}

SsaList ModuleWriter::WriteReduce(const Instruction& inst, OpText op) {
  const Computation& reducer = module_[inst.Get(attr::kToApply)];
  const Instruction& root = module_[reducer.root];
  if (op.operands.size() != 2 || reducer.instructions.size() != 3 || !IsCommutative(root.opcode) ||
      !std::ranges::equal(root.operands, reducer.parameters) ||
      root.shape->type != op.operands[0].shape->type ||
      root.shape->type != op.operands[1].shape->type)
    return WriteOp(op);
  const SsaList results = NameResults(op.results);
  out_ << Format("stablehlo.reduce({} init: {}) applies {} across dimensions = [{}]",
                 op.operands[0], op.operands[1], RowFor(root.opcode)->name,
                 Join(inst.Get(attr::kDimensions), ", "));
  if (!op.attributes.empty()) out_ << " {" << Join(op.attributes) << '}';
  AppendTypes(op);
  locations_.AppendUse(out_, metadata_);
  return results;
}

// One StableHLO op stands for both the `send` or `recv` and its done. Returns a value for each leaf
// of the start's tuple; the token stands in for the u32 context, which StableHLO lacks.
SsaList ModuleWriter::WriteTransfer(const Instruction& inst, OpText op) {
  const bool sends = inst.opcode == Opcode::kSend;
  if (module_[inst.parent].root == module_.IdOf(inst))
    throw Unwritable{"it cannot end a transfer apart from its start"};
  const bool with_host = inst.Get(attr::kIsHostTransfer);
  op.properties = {Format("channel_handle = #stablehlo.channel_handle<handle = {}, type = {}>",
                          inst.Get(attr::kChannelId), with_host ? (sends ? 2 : 3) : 1),
                   Format("is_host_transfer = {}", with_host)};
  op.results.erase(sends ? op.results.begin() : op.results.end() - 2, op.results.end() - 1);
  SsaList values = WriteOp(op);
  if (sends) values.insert(values.begin(), op.operands.begin(), op.operands.end() - 1);
  values.insert(values.end() - 1, Ssa(values.back()));
  return values;
}

SsaList ModuleWriter::WriteDynamicReshape(const Instruction& inst) {
  const auto vector_of = [&](int64_t size) {
    return ShapeList{module_.store().Intern(Shape::Array(ElementType::kS32, {size}))};
  };
  OpText sizes = {.name = "stablehlo.concatenate",
                  .results = vector_of(inst.shape->rank()),
                  .properties = {"dimension = 0 : i64"}};
  for (const Ssa& size : Operands(inst, 1))
    sizes.operands.push_back(
        WriteOp({"stablehlo.reshape", Syntax::kUsual, {size}, vector_of(1)})[0]);
  return WriteOp({"stablehlo.dynamic_reshape",
                  Syntax::kUsual,
                  {Operands(inst, 0, 1)[0], WriteOp(sizes)[0]},
                  {inst.shape}});
}

}  // namespace hlotool::mlir
