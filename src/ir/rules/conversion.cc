#include <optional>

#include "base/checked.h"
#include "ir/rules/op_checker.h"
#include "ir/rules/operands.h"
#include "ir/rules/rules.h"

namespace hlotool {
namespace {

constexpr TypeClass kUnsignedIntegers = {IsUnsigned, "an unsigned integer"};

bool OnHost(const Shape& shape) { return shape.layout.memory_space == kHostMemorySpace; }

// Types that do not pack evenly into bytes, and pred, take a whole byte.
int StoredBits(ElementType type) {
  const int bits = BitWidth(type);
  return type == ElementType::kPred || (bits < 8 && 8 % bits != 0) ? 8 : bits;
}

bool ExpectSameComplexness(OpChecker& op) {
  if (IsComplex(op.operand(0).type) == IsComplex(op.result().type)) return true;
  op.LabelOperand(op.Error("bitcast-convert-complex"_code, op.result_span(),
                           "`bitcast-convert` cannot turn {} into {}: only one is complex",
                           op.operand(0).type, op.result().type),
                  0)
      .Help("use `real`, `imag` or `complex`");
  return false;
}

bool ExpectLastDimensionFillsElement(OpChecker& op, int64_t parts) {
  const Shape& operand = op.operand(0);
  if (!operand.dims.empty() && operand.dims.back() == parts) return true;
  op.LabelOperand(op.Error("bitcast-convert-width"_code, op.operand_span(0),
                           "one {} is made of {} {}, so the operand's last dimension must be {}",
                           op.result().type, parts, operand.type, parts),
                  0);
  return false;
}

bool ExpectRandomBitsFit(OpChecker& op) {
  const Shape& operand = op.operand(0);
  const Shape& random = op.operand(1);
  constexpr ShapeMatch kAllButType = {
      .types = ShapeMatch::Types::kAny, .layouts = ShapeMatch::Layouts::kExact, .dynamism = true};
  const bool same_width = StoredBits(operand.type) == StoredBits(random.type);
  if (same_width && Matches(operand, random, kAllButType)) return true;
  Diagnostic& error =
      op.Error("stochastic-convert-random"_code, op.operand_span(1),
               "the random bits do not match the operand: {}",
               same_width ? DescribeMismatch(random, operand, kAllButType)
                          : Format("an element has {} bits, not {}", StoredBits(random.type),
                                   StoredBits(operand.type)));
  op.LabelOperand(op.LabelOperand(error, 0), 1);
  return false;
}

bool ExpectBitCount(OpChecker& op, AttrKey<int64_t> key, int least) {
  const auto bits = static_cast<int32_t>(op.Get(key));  // XLA keeps the low half.
  if (bits >= least) return true;
  op.Error("reduce-precision-bits"_code, op.span(key), "`{}` is {}, but must be at least {}",
           key.attr, bits, least);
  return false;
}

bool ExpectSameByteSize(OpChecker& op) {
  const std::optional<int64_t> from = BufferBytes(op.operand(0));
  const std::optional<int64_t> to = BufferBytes(op.result());
  if (!from || !to || from == to) return true;
  op.LabelOperand(op.Error("bitcast-size"_code, op.result_span(),
                           "the operand of `bitcast` has {}, but the result has {}",
                           Counted(*from, "byte"), *to),
                  0);
  return false;
}

bool IsCopyOfConstant(const Module& module, const Instruction* inst) {
  while (inst->opcode == Opcode::kCopy && !inst->operands.empty())
    inst = &module[inst->operands[0]];
  return inst->opcode == Opcode::kConstant;
}

void ExpectSameSideOfHost(OpChecker& op) {
  const Shape& operand = op.operand(0);
  if (!operand.is_array() || !op.result().is_array() || OnHost(operand) == OnHost(op.result()) ||
      IsCopyOfConstant(op.module(), &op.operand_inst(0))) {
    return;
  }
  op.LabelOperand(op.Error("bitcast-memory-space"_code, op.result_span(),
                           "`bitcast` cannot move data {} host memory, S({})",
                           OnHost(operand) ? "out of" : "into", kHostMemorySpace),
                  0)
      .Help("move it with a `copy`");
}

// A copy between host and device keeps the type, and one from the host also the layout.
void CheckHostCopy(OpChecker& op) {
  Shape moved = op.operand(0);
  const bool from_host = OnHost(moved);
  moved.layout.memory_space = op.result().layout.memory_space;
  if (Diagnostic* error = op.ExpectResult(moved, from_host ? op.exact_match() : ShapeMatch{})) {
    error->Note("a copy {}", from_host ? "from host memory keeps the type and the layout"
                                       : "to host memory keeps the type");
  }
}

}  // namespace

void CheckConvert(OpChecker& op) {
  if (!op.ExpectArray(0) || !op.ExpectArrayResult()) return;
  if (Diagnostic* error = op.ExpectResult(op.operand(0).WithType(op.result().type)))
    op.LabelOperand(*error, 0);
}

void CheckBitcastConvert(OpChecker& op) {
  if (!op.ExpectArray(0) || !op.ExpectArrayResult() || !ExpectSameComplexness(op)) return;
  const ElementType from = op.operand(0).type;
  const ElementType to = op.result().type;
  Dims dims = op.operand(0).dims;
  if (StoredBits(from) > StoredBits(to)) {
    dims.push_back(StoredBits(from) / StoredBits(to));
  } else if (StoredBits(from) < StoredBits(to)) {
    if (!ExpectLastDimensionFillsElement(op, StoredBits(to) / StoredBits(from))) return;
    dims.pop_back();
  }
  if (Diagnostic* error = op.ExpectResult(Shape::Array(to, dims))) {
    op.LabelOperand(*error, 0).Note("{} has {} bits and {} has {}", from, StoredBits(from), to,
                                    StoredBits(to));
  }
}

void CheckStochasticConvert(OpChecker& op) {
  if (ExpectTypeIn(op, 0, kFloats) && ExpectTypeIn(op, 1, kUnsignedIntegers) &&
      ExpectRandomBitsFit(op)) {
    CheckConvert(op);
  }
}

void CheckReducePrecision(OpChecker& op) {
  if (ExpectTypeIn(op, 0, kFloats) && ExpectBitCount(op, attr::kExponentBits, 1) &&
      ExpectBitCount(op, attr::kMantissaBits, 0)) {
    op.ExpectResult(op.operand(0));
  }
}

// What a bitcast means depends on layouts, so it is free until those are compared.
void CheckBitcast(OpChecker& op) {
  if (op.options().layout_sensitive && ExpectSameByteSize(op)) ExpectSameSideOfHost(op);
}

void CheckCopy(OpChecker& op) {
  const Shape& operand = op.operand(0);
  if (op.options().layout_sensitive && operand.is_array() && op.result().is_array() &&
      OnHost(operand) != OnHost(op.result())) {
    CheckHostCopy(op);
  } else {
    op.ExpectResult(operand);
  }
}

}  // namespace hlotool
