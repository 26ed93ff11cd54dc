// Operations on bits. A shift by the width or more, or by a negative count, shifts all bits out.
#include <cmath>

#include "ir/literal.h"
#include "rewrite/decompositions/decomposition.h"

namespace hlotool::formula {
namespace {

int64_t TwoToThe(int64_t exponent) { return static_cast<int64_t>(uint64_t{1} << exponent); }

// The count of a shift, at most the width, if it is known.
std::optional<int64_t> KnownCount(const Op& op) {
  const Literal* known = op[1].uniform();
  if (known == nullptr) return std::nullopt;
  return std::min<uint64_t>(known->IntegerAt(0), BitWidth(op[0].type()));
}

Expanded ShiftByArithmetic(const Op& op) {
  const std::optional<int64_t> count = KnownCount(op);
  const Value x = op[0];
  const int width = BitWidth(x.type());
  if (!count) return std::nullopt;
  if (count == 0 || count == width) return count == 0 ? x : x.Filled(0);
  if (op.opcode() == kShiftLeft) return x * TwoToThe(*count);
  if (IsUnsigned(x.type())) return x / TwoToThe(*count);
  const Value top = Select(x < 0, x.Filled(TwoToThe(width - 1 - *count)), 0);
  if (count == width - 1) return top;
  return top + Select(x < 0, x - LowestInteger(x.type()), x) / TwoToThe(*count);
}

// One fixed shift for each bit of the count.
Expanded ShiftInStages(const Op& op) {
  if (KnownCount(op)) return std::nullopt;
  const int width = BitWidth(op[0].type());
  Value x = op[0];
  for (int step = 1; step < width; step *= 2)
    x = Select((op[1] & step) != 0, Apply(op.opcode(), {x, x.Filled(step)}), x);
  return Select((op[1] & -width) == 0, x, 0);
}

Value ArithmeticByLogicalShift(Value x, Value count) {
  const Value fill = 0 - ShiftRightLogical(x, BitWidth(x.type()) - 1);
  return ShiftRightLogical(x ^ fill, count) ^ fill;
}

// Adds up neighbouring fields of 1, 2, 4... bits.
Value CountOnes(Value x) {
  for (int field = 1; field < BitWidth(x.type()); field *= 2) {
    const auto even_fields = static_cast<int64_t>(UINT64_MAX / ((uint64_t{1} << field) + 1));
    x = (x & even_fields) + (ShiftRightLogical(x, field) & even_fields);
  }
  return x;
}

Value CountLeadingZeros(Value x) {
  for (int step = 1; step < BitWidth(x.type()); step *= 2) x = x | ShiftRightLogical(x, step);
  return Apply(kPopcnt, {~x});
}

Value HighProductByHalves(Value a, Value b) {
  const int half = BitWidth(a.type()) / 2;
  const auto low = [&](Value x) { return x & (TwoToThe(half) - 1); };
  const auto high = [&](Value x) { return ShiftRightLogical(x, half); };
  const Value first = high(a) * low(b) + high(low(a) * low(b));
  const Value second = low(a) * high(b) + low(first);
  const Value product = high(a) * high(b) + high(first) + high(second);
  return IsSigned(a.type()) ? product - Select(a < 0, b, 0) - Select(b < 0, a, 0) : product;
}

Expanded ReducePrecisionOnBits(const Op& op) {
  const Value x = op[0];
  const FloatFormat& format = Info(x.type()).format;
  const int64_t dropped = format.mantissa_bits - op.Get(attr::kMantissaBits);
  Value rounded = x;
  if (dropped > 0) {
    const Value bits = Bitcast(x, IntegerType(BitWidth(x.type()), false));
    const Value tie_goes_up = ShiftRightLogical(bits, dropped) & 1;
    rounded =
        Bitcast((bits + tie_goes_up + (TwoToThe(dropped - 1) - 1)) & -TwoToThe(dropped), x.type());
  }
  if (op.Get(attr::kExponentBits) < format.exponent_bits) {
    const int bias = (1 << (op.Get(attr::kExponentBits) - 1)) - 1;
    const Value size = Abs(rounded);
    rounded = Select(size < std::ldexp(1, 1 - bias), rounded * 0,
                     Select(size >= std::ldexp(2, bias), rounded * INFINITY, rounded));
  }
  return Select(IsNan(x), op.Get(attr::kMantissaBits) > 0 ? x : x.Filled(INFINITY), rounded);
}

// Between integers of one width it is a conversion. Otherwise the low part comes first.
Expanded BitcastByShifts(const Op& op) {
  const int from = BitWidth(op[0].type());
  const int to = BitWidth(op.shape().type);
  const auto is_plain = [](ElementType type) { return BitWidth(type) >= 8 && !IsComplex(type); };
  if (!is_plain(op[0].type()) || !is_plain(op.shape().type)) return std::nullopt;
  if (from == to) {
    if (op[0].type() == op.shape().type) return op[0];
    const bool are_integers = IsInteger(op[0].type()) && IsInteger(op.shape().type);
    return are_integers ? Expanded(Convert(op[0], op.shape().type)) : std::nullopt;
  }
  const Value bits = Bitcast(op[0], IntegerType(from, false));
  const ElementType target = IntegerType(to, false);
  Values parts;
  for (int at = 0; at < std::max(from, to); at += std::min(from, to)) {
    parts.push_back(
        from > to
            ? Reshape(Convert(ShiftRightLogical(bits, at), target), Joined({bits.dims(), {1}}))
            : Convert(SliceInDimension(bits, bits.rank() - 1, at / from, at / from + 1), target)
                  << at);
  }
  Value joined = from > to ? Concatenate(parts, bits.rank()) : parts[0];
  for (size_t i = 1; from < to && i < parts.size(); ++i) joined = joined + parts[i];
  return Bitcast(Reshape(joined, op.shape().dims), op.shape().type);
}

bool HasSeveralBits(ElementType type) { return IsInteger(type) && BitWidth(type) >= 4; }

// clang-format off
constexpr Decomposition kBitRows[] = {
    {{kNot}, IsIntegerOrPred, "as `xor`", [](Value x) { return x ^ -1; }},
    {{kNot}, IsInteger, "as a difference", [](Value x) { return -1 - x; }},
    {{kAnd}, IsIntegerOrPred, "by `or` and `not`", [](Value a, Value b) { return ~(~a | ~b); }},
    {{kOr}, IsIntegerOrPred, "by `and` and `not`", [](Value a, Value b) { return ~(~a & ~b); }},
    {{kOr}, IsInteger, "by `and` and sums", [](Value a, Value b) { return a + b - (a & b); }},
    {{kXor}, IsIntegerOrPred, "by other logic", [](Value a, Value b) { return (a | b) & ~(a & b); }},
    {{kXor}, IsInteger, "by `and` and sums", [](Value a, Value b) { return a + b - (a & b) * 2; }},
    {{kXor}, IsPred, "as a comparison", [](Value a, Value b) { return a != b; }},
    {{kShiftLeft, kShiftRightLogical}, HasSeveralBits, "by a power of two", ShiftByArithmetic},
    {{kShiftLeft, kShiftRightLogical}, HasSeveralBits, "as fixed shifts", ShiftInStages},
    {{kShiftRightArithmetic}, HasSeveralBits, "as a logical shift", ArithmeticByLogicalShift},
    {{kPopcnt}, HasSeveralBits, "by shifts and sums", CountOnes},
    {{kCountLeadingZeros}, HasSeveralBits, "by popcnt", CountLeadingZeros},
    {{kMulhi}, HasSeveralBits, "by halves", HighProductByHalves},
    {{kReducePrecision}, IsFloat, "on the bits", ReducePrecisionOnBits, kInF32},
    {{kBitcastConvert}, IsRealNumber, "by conversions and shifts", BitcastByShifts},
};
// clang-format on

}  // namespace

std::span<const Decomposition> BitRows() { return kBitRows; }

}  // namespace hlotool::formula
