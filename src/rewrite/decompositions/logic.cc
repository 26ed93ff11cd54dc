// Comparisons, choices and truth values, through arithmetic and back.
#include "rewrite/decompositions/logic.h"

#include "rewrite/decompositions/decomposition.h"

namespace hlotool::formula {
namespace {

Value SignedBits(Value x) { return Bitcast(x, IntegerType(BitWidth(x.type()), true)); }
Value Truth(Value x) { return Convert(x, ElementType::kPred); }

bool IsTotalOrder(const Op& op) { return op.Get(attr::kCompareType) == CompareType::kTotalOrder; }

Expanded CompareByKeys(const Op& op) {
  const Direction direction = op.Get(attr::kDirection);
  if (IsTotalOrder(op)) return Compare(direction, OrderKeys(op[0]), OrderKeys(op[1]));
  const int64_t highest = HighestInteger(SignedBits(op[0]).type());
  const int64_t infinity = highest - ((int64_t{1} << Info(op[0].type()).format.mantissa_bits) - 1);
  Values keys;
  Values are_numbers;
  for (const Value x : op.operands) {
    const Value size = SignedBits(x) & highest;
    keys.push_back(Select(SignedBits(x) < 0, -size, size));
    are_numbers.push_back(size <= infinity);
  }
  const Value are_ordered = are_numbers[0] & are_numbers[1];
  const Value holds = Compare(direction, keys[0], keys[1]);
  return direction == Direction::kNe ? holds | ~are_ordered : holds & are_ordered;
}

Expanded CompareOtherwise(const Op& op) {
  if (IsTotalOrder(op)) return std::nullopt;
  const Value a = op[0];
  const Value b = op[1];
  switch (op.Get(attr::kDirection)) {
    case Direction::kEq:
      return (a <= b) & (b <= a);
    case Direction::kNe:
      return ~(a == b);
    case Direction::kGe:
      return b <= a;
    case Direction::kGt:
      return b < a;
    case Direction::kLe:
      return (a < b) | (a == b);
    case Direction::kLt:
      return (a <= b) & ~(a == b);
  }
  return std::nullopt;
}

// A difference is zero only between equals, however it wraps.
Expanded CompareByDifference(const Op& op) {
  using enum Direction;
  const Direction direction = op.Get(attr::kDirection);
  const bool is_equality = direction == kEq || direction == kNe;
  const Value lower = op[direction == kLt || direction == kGe ? 0 : 1];
  const Value differs = Truth(is_equality ? op[0] - op[1] : Max(op[0], op[1]) - lower);
  return direction == kNe || direction == kLt || direction == kGt ? differs : ~differs;
}

Expanded SelectByProduct(const Op& op) {
  return op[2] + Convert(op[0], op[1].type()) * (op[1] - op[2]);
}

// A product of floats would spread a NaN or an infinity from the side that is not chosen.
Expanded SelectBits(const Op& op) {
  return Bitcast(Select(op[0], SignedBits(op[1]), SignedBits(op[2])), op[1].type());
}

Expanded ConvertByChoice(const Op& op) {
  const Value zero(op.builder, op.builder.Scalar(op.shape().type, 0));
  if (op[0].type() == zero.type()) return op[0];
  return IsPred(op[0].type()) ? Select(op[0], zero.Scalar(1.0), zero) : op[0] != 0;
}

template <ElementType kType>
Expanded LogicAsNumbers(const Op& op) {
  const Value a = Convert(op[0], kType);
  if (op.opcode() == kNot) return a == 0;
  const Value b = Convert(op[1], kType);
  if (op.opcode() == kXor) return a != b;
  const bool needs_both =
      op.opcode() == kAnd || op.opcode() == kMultiply || op.opcode() == kMinimum;
  return a + b > (needs_both ? 1 : 0);
}

constexpr OpcodeSet kLogicOps = {kAnd, kOr, kXor, kNot, kAdd, kMultiply, kMaximum, kMinimum};

// clang-format off
constexpr Decomposition kLogicRows[] = {
    {{kCompare}, IsRealNumber, "in other directions", CompareOtherwise},
    {{kCompare}, IsFloat, "on the bits", CompareByKeys, kInF32},
    {{kCompare}, IsInteger, "by a difference", CompareByDifference},
    {{kSelect}, IsInteger, "by a product", SelectByProduct},
    {{kSelect}, IsFloat, "on the bits", SelectBits, kInF32},
    {{kSelect}, IsPred, "by logic", [](const Op& op) -> Expanded {
       const Value flag = op[1].Spread(op[0]);
       return (flag & op[1]) | (~flag & op[2]); }},
    {{kConvert}, IsPred, "by select or compare", ConvertByChoice},
    {{kAdd, kMaximum}, IsPred, "as `or`", [](Value a, Value b) { return a | b; }},
    {{kMultiply, kMinimum}, IsPred, "as `and`", [](Value a, Value b) { return a & b; }},
    {kLogicOps, IsPred, "on s32", LogicAsNumbers<ElementType::kS32>},
    {kLogicOps, IsPred, "on f32", LogicAsNumbers<ElementType::kF32>},
};
// clang-format on

}  // namespace

Value OrderKeys(Value x) {
  if (!IsFloat(x.type())) return x;
  const Value bits = SignedBits(x);
  return Select(bits < 0, HighestInteger(bits.type()) - bits, bits);
}

std::span<const Decomposition> LogicRows() { return kLogicRows; }

}  // namespace hlotool::formula
