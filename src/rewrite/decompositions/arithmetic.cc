// Exact arithmetic in terms of other arithmetic.
#include <cmath>

#include "ir/literal.h"
#include "rewrite/decompositions/decomposition.h"

namespace hlotool::formula {
namespace {

// Of two zeros, the sum is the larger.
Value MaximumBySelect(Value a, Value b) {
  if (!IsFloat(a.type())) return Select(a > b, a, b);
  return Select((a == 0) & (b == 0), a + b, Select((a > b) | IsNan(a), a, b));
}

Value MinimumBySelect(Value a, Value b) {
  return IsFloat(a.type()) ? -MaximumBySelect(-a, -b) : Select(a < b, a, b);
}

Value FloorFrom(Value nearby, Value x) { return Select(nearby > x, nearby - 1, nearby); }

Value FloorByConversion(Value x) {
  const double always_whole = std::ldexp(1, Info(x.type()).format.mantissa_bits);
  const Value truncated = Convert(Convert(x, IntegerType(BitWidth(x.type()), true)), x.type());
  return Select((Abs(x) < always_whole) & (x != 0), FloorFrom(truncated, x), x);
}

template <bool kTiesToEven>
Value RoundByFloor(Value x) {
  const Value size = Abs(x);
  const Value below = Floor(size);
  const Value rest = size - below;
  const Value up = kTiesToEven ? (rest > 0.5) | ((rest == 0.5) & (Floor(below * 0.5) * 2 != below))
                               : rest >= 0.5;
  return Sign(x) * Select(up, below + 1, below);
}

// Long division, since `a - b * trunc(a / b)` is far off once the quotient is rounded.
Expanded FloatRemainder(const Op& op) {
  const FloatFormat& format = Info(op.shape().type).format;
  const Value a = Abs(op[0]);
  const Value b = Abs(op[1]);
  const int binades = (1 << format.exponent_bits) + format.mantissa_bits;
  Value multiple = b;
  const int longest_step = 1 << (format.exponent_bits - 2);
  for (int step = 5 * longest_step; step > 0;
       step = step > longest_step ? step - longest_step : step / 2) {
    const Value larger = multiple * std::ldexp(1, std::min(step, longest_step));
    multiple = Select(larger <= a, larger, multiple);
  }
  const auto last = op.Repeat(binades, {a, multiple, b}, [](Value, Values s) {
    return Values{Select(s[0] >= s[1], s[0] - s[1], s[0]), Max(s[1] * 0.5, s[2]), s[2]};
  });
  if (!last) return std::nullopt;
  return Select((a < INFINITY) & (b > 0), CopySign((*last)[0], op[0]), NAN);
}

Expanded PowerByProducts(const Op& op) {
  constexpr double kLargest = 16;
  const Literal* known = op[1].uniform();
  const double exponent = known != nullptr ? known->NumberAt(0) : -1;
  if (!(exponent >= 0 && exponent <= kLargest) || exponent != std::floor(exponent))
    return std::nullopt;
  Expanded power;
  Value square = op[0];
  for (auto rest = static_cast<int>(exponent); rest > 0; rest /= 2, square = square * square) {
    if (rest % 2 == 1) power = power ? *power * square : square;
  }
  return power ? power : op[0].Filled(1);
}

Value IntegerPower(Value base, Value exponent) {
  Value power = base.Filled(1);
  Value square = base;
  for (int bit = 0; bit < BitWidth(base.type()); ++bit, square = square * square)
    power =
        Select((exponent & static_cast<int64_t>(uint64_t{1} << bit)) != 0, power * square, power);
  if (!IsSigned(base.type())) return power;
  return Select((exponent < 0) & (base != 1) & (base != -1), 0, power);
}

Expanded StochasticByFloor(const Op& op) {
  if (!IsFloat(op[0].type()) || !IsInteger(op.shape().type)) return std::nullopt;
  const Value size = Abs(op[0]);
  const Value odds =
      Convert((size - Floor(size)) * std::ldexp(1, BitWidth(op[1].type())), op[1].type());
  return Sign(op[0]) * Select(op[1] < odds, Floor(size) + 1, Floor(size));
}

Value ComplexOrder(Value a, Value b) {
  return (Real(a) < Real(b)) | ((Real(a) == Real(b)) & (Imag(a) < Imag(b)));
}

// clang-format off
constexpr Decomposition kArithmeticRows[] = {
    {{kAbs}, [](ElementType t) { return IsFloat(t) || IsSigned(t); }, "as a maximum",
     [](const Op& op) -> Expanded { return IsComplex(op[0].type()) ? Expanded() : Max(op[0], -op[0]); }},
    {{kAbs}, [](ElementType t) { return IsFloat(t) || IsSigned(t); }, "by select",
     [](const Op& op) -> Expanded { return IsComplex(op[0].type()) ? Expanded() : Select(op[0] <= 0, 0 - op[0], op[0]); }},
    {{kNegate}, IsRealNumber, "as a product", [](Value x) { return x * -1; }},
    {{kNegate}, IsRealNumber, "as a difference", [](Value x) { return -0.0 - x; }},
    {{kAdd}, IsRealNumber, "as a difference", [](Value a, Value b) { return a - -b; }},
    {{kSubtract}, IsRealNumber, "as a sum", [](Value a, Value b) { return a + -b; }},
    {{kSign}, IsRealNumber, "by select", [](Value x) {
       return Select(x > 0, 1, IsUnsigned(x.type()) ? x : Select(x < 0, -1, x)); }},
    {{kMaximum}, IsRealNumber, "by select", MaximumBySelect},
    {{kMinimum}, IsRealNumber, "by select", MinimumBySelect},
    {{kMaximum}, IsRealNumber, "as a minimum", [](Value a, Value b) { return Mirrored(Min(Mirrored(a), Mirrored(b))); }},
    {{kMinimum}, IsRealNumber, "as a maximum", [](Value a, Value b) { return Mirrored(Max(Mirrored(a), Mirrored(b))); }},
    {{kMaximum}, IsComplex, "by select", [](Value a, Value b) { return Select(ComplexOrder(a, b), b, a); }},
    {{kMinimum}, IsComplex, "by select", [](Value a, Value b) { return Select(ComplexOrder(b, a), b, a); }},
    {{kClamp}, IsArrayType, "as a maximum and a minimum",
     [](const Op& op) -> Expanded { return Min(Max(op[1], op[0]), op[2]); }},
    {{kIsFinite}, IsFloat, "as a comparison", [](Value x) { return Abs(x) < INFINITY; }, kInF32},
    {{kCeil}, IsFloat, "as a floor", [](Value x) { return -Floor(-x); }, kInF32},
    {{kFloor}, IsFloat, "as a ceiling", [](Value x) { return -Ceil(-x); }, kInF32},
    {{kFloor}, IsFloat, "by rounding", [](Value x) { return FloorFrom(RoundToEven(x), x); }, kInF32},
    {{kFloor}, IsFloat, "through an integer", FloorByConversion, kInF32},
    {{kRoundNearestAfz}, IsFloat, "by floor", RoundByFloor<false>, kInF32},
    {{kRoundNearestEven}, IsFloat, "by floor", RoundByFloor<true>, kInF32},
    {{kStochasticConvert}, IsFloat, "by floor", StochasticByFloor, kInF32},
    {{kRemainder}, IsInteger, "by a quotient", [](Value a, Value b) { return a - a / b * b; }},
    {{kRemainder}, IsFloat, "by long division", FloatRemainder, kInF32 | kLoops},
    {{kPower}, IsRealNumber, "as products", PowerByProducts, kInF32},
    {{kPower}, IsInteger, "by squaring", IntegerPower},
};
// clang-format on

}  // namespace

std::span<const Decomposition> ArithmeticRows() { return kArithmeticRows; }

}  // namespace hlotool::formula
