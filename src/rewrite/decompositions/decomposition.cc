#include "rewrite/decompositions/decomposition.h"

#include <algorithm>

#include "ir/combiner.h"

namespace hlotool::formula {
namespace {

Value InTypesOf(const Shape& shape, Value x) {
  if (shape.is_array()) return Convert(x, shape.type);
  if (Matches(shape, x.shape())) return x;
  Values parts = Elements(x);
  for (size_t i = 0; i < parts.size(); ++i) parts[i] = InTypesOf(shape.element(i), parts[i]);
  return Tuple(x.builder(), parts);
}

}  // namespace

std::optional<Opcode> Op::SoleOp() const {
  return inst.Has(attr::kToApply) ? SoleOpOf(builder.module(), Get(attr::kToApply)) : std::nullopt;
}

Value Op::Like(const Values& others, const std::optional<Shape>& result,
               const std::vector<Attribute>& changed) const {
  std::vector<Attribute> attributes = OwnAttributes(inst);
  for (const Attribute& one : changed) {
    std::erase_if(attributes, [&](const Attribute& old) { return old.attr == one.attr; });
    attributes.push_back(one);
  }
  return Emit(builder, opcode(), others, std::move(attributes), result);
}

std::optional<Values> Op::Repeat(int64_t trips, const Values& state, const LoopBody& body) const {
  if (trips > (unrolls ? max_unroll : INT32_MAX)) return std::nullopt;
  return unrolls ? UnrolledLoop(trips, state, body) : CountedLoop(trips, state, body);
}

bool IsSelector(const Instruction& inst, size_t operand) {
  switch (inst.opcode) {
    case kSelect:
      return operand == 0;
    case kGather:
    case kDynamicSlice:
      return operand >= 1;
    case kDynamicUpdateSlice:
    case kRaggedDot:
      return operand >= 2;
    case kScatter:
      return operand == inst.operands.size() / 2;
    default:
      return false;
  }
}

bool Decomposition::Covers(const Module& module, const Instruction& inst) const {
  bool has_type = false;
  bool has_empty = false;
  bool is_odd = false;
  const auto look_at = [&](const Shape& array, bool counts) {
    is_odd |= !array.is_array() || !array.dynamic.empty();
    // It has no sign and no zero, which most formulas need, so it is widened first.
    is_odd |= array.type == ElementType::kF8E8M0FNU && (traits & (kAnyOp | kEmpty)) == 0 &&
              inst.opcode != kConvert && inst.opcode != kBitcastConvert;
    has_type |= counts && takes(array.type);
    has_empty |= Contains(array.dims, 0);
  };
  for (size_t i = 0; i < inst.operands.size(); ++i) {
    const Shape& shape = module.shape(inst.operands[i]);
    // An empty index vector still names a place: the start.
    const bool is_empty_index =
        IsSelector(inst, i) && inst.opcode != kRaggedDot && Contains(shape.dims, 0);
    if (!is_empty_index) look_at(shape, (traits & kAnyOp) != 0 || !IsSelector(inst, i));
  }
  for (const Shape* leaf : inst.shape->Leaves())
    look_at(*leaf, inst.opcode != kCompare && inst.opcode != kIsFinite);
  // A library call may return an empty scratch array.
  if (inst.opcode == kCustomCall) has_empty = false;
  return has_type && !is_odd && has_empty == ((traits & kEmpty) != 0);
}

Expanded Decomposition::Expand(const Op& op) const {
  Op prepared = op;
  for (Value& x : prepared.operands) {
    if ((traits & kInF32) != 0 && IsFloat(x.type()) && BitWidth(x.type()) < 32)
      x = Convert(x, ElementType::kF32);
  }
  const Expanded result = expand(prepared);
  return result ? Expanded(InTypesOf(*op.inst.shape, *result)) : std::nullopt;
}

std::span<const Decomposition* const> DecompositionsOf(Opcode opcode) {
  static const auto by_opcode = [] {
    std::array<std::vector<const Decomposition*>, kOpcodeCount> lists;
    const auto add = [&](std::span<const Decomposition> rows) {
      for (const Decomposition& row : rows) {
        for (size_t i = 0; i < kOpcodeCount; ++i) {
          if (row.opcodes.Has(static_cast<Opcode>(i))) lists[i].push_back(&row);
        }
      }
    };
#define HLOTOOL_DECOMPOSITIONS(Family) add(Family());
#include "rewrite/decompositions/families.def"
#undef HLOTOOL_DECOMPOSITIONS
    return lists;
  }();
  return by_opcode[static_cast<size_t>(opcode)];
}

}  // namespace hlotool::formula
