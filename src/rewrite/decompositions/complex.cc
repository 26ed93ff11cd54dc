// Complex numbers as pairs of reals. A result is a `complex`, so that the next op's `real` and
// `imag` cancel against it.
#include <cmath>

#include "ir/combiner.h"
#include "rewrite/decompositions/decomposition.h"

namespace hlotool::formula {
namespace {

struct Parts {
  Value re;
  Value im;

  Value Whole() const { return MakeComplex(re, im); }
};

Parts PartsOf(Value z) {
  return IsComplex(z.type()) ? Parts{Real(z), Imag(z)} : Parts{z, z.Filled(0)};
}

Parts operator+(Parts a, Parts b) { return {a.re + b.re, a.im + b.im}; }
Parts operator-(Parts a, Parts b) { return {a.re - b.re, a.im - b.im}; }
Parts operator-(Parts z) { return {-z.re, -z.im}; }
Parts operator*(Parts a, Parts b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
Parts Scaled(Parts z, double factor) { return {z.re * factor, z.im * factor}; }
Parts Shifted(Parts z, double offset) { return {z.re + offset, z.im}; }
Parts TimesI(Parts z) { return {-z.im, z.re}; }
Parts OverI(Parts z) { return {z.im, -z.re}; }
Parts Uniform(Parts model, double re) { return {model.re.Filled(re), model.re.Filled(0)}; }
Parts Chosen(Value flag, Parts a, Parts b) {
  return {Select(flag, a.re, b.re), Select(flag, a.im, b.im)};
}
Value IsZero(Parts z) { return (z.re == 0) & (z.im == 0); }

// Smith's method: no square of the divisor, which could overflow.
Parts operator/(Parts a, Parts b) {
  const Value is_steep = Abs(b.re) < Abs(b.im);
  const Parts n = Chosen(is_steep, OverI(a), a);
  const Parts d = Chosen(is_steep, OverI(b), b);
  const Value slope = Select(d.im == 0, 0, d.im / d.re);
  const Value size = d.re + d.im * slope;
  return {(n.re + n.im * slope) / size, (n.im - n.re * slope) / size};
}

Value Modulus(Parts z) {
  const Value high = Max(Abs(z.re), Abs(z.im));
  const Value ratio = Select(high == 0, 0, Min(Abs(z.re), Abs(z.im)) / high);
  return Select((Abs(z.re) == INFINITY) | (Abs(z.im) == INFINITY), INFINITY,
                high * Sqrt(1 + ratio * ratio));
}

Parts UnitOf(Parts z) {
  const Value size = Modulus(z);
  return Chosen(IsZero(z), Uniform(z, 0), {z.re / size, z.im / size});
}

// `size` times a sine, which is zero whatever the size.
Value TimesSine(Value size, Value angle) { return Select(angle == 0, angle, size * Sin(angle)); }

Parts ComplexExp(Parts z) {
  const Value size = Exp(z.re);
  return {size * Cos(z.im), TimesSine(size, z.im)};
}

Parts ComplexExpm1(Parts z) {
  const Value half_sine = Sin(z.im * 0.5);
  return {Expm1(z.re) * Cos(z.im) - 2 * half_sine * half_sine, TimesSine(Exp(z.re), z.im)};
}

// log(z), given also z - 1, which keeps the digits that matter near 1.
Parts LogNear(Parts z, Parts less_one) {
  const Value near = Log1p(less_one.re * (2 + less_one.re) + z.im * z.im) * 0.5;
  return {Select(Modulus(less_one) < 0.5, near, Log(Modulus(z))), Atan2(z.im, z.re)};
}
Parts ComplexLog(Parts z) { return LogNear(z, Shifted(z, -1)); }
Parts ComplexLog1p(Parts z) { return LogNear(Shifted(z, 1), z); }

Parts ComplexSqrt(Parts z) {
  const Value large = Sqrt(Modulus(z) * 0.5 + Abs(z.re) * 0.5);
  const Value small =
      Select(Abs(z.im) == INFINITY, INFINITY, Select(large == 0, 0, Abs(z.im) / large * 0.5));
  const Value is_left = z.re < 0;
  return {Select(is_left, small, large), CopySign(Select(is_left, large, small), z.im)};
}

Parts ComplexSinh(Parts z) {
  return {Apply(kSinh, {z.re}) * Cos(z.im), TimesSine(Apply(kCosh, {z.re}), z.im)};
}

Parts ComplexCosh(Parts z) {
  return {Apply(kCosh, {z.re}) * Cos(z.im), TimesSine(Apply(kSinh, {z.re}), z.im)};
}

// This and the inverse functions follow Kahan, "Branch cuts for complex elementary functions".
Parts ComplexTanh(Parts z) {
  const Value sinh = Apply(kSinh, {Min(Max(z.re, -20), 20)});
  const Value tan = Apply(kTan, {z.im});
  const Value stretched = (1 + tan * tan) * sinh;
  const Value divisor = 1 + stretched * sinh;
  return {stretched * Sqrt(1 + sinh * sinh) / divisor, tan / divisor};
}

Parts ComplexAsin(Parts z) {
  const Parts a = ComplexSqrt(Shifted(-z, 1));
  const Parts b = ComplexSqrt(Shifted(z, 1));
  return {Atan2(z.re, a.re * b.re - a.im * b.im), Apply(kAsinh, {a.re * b.im - a.im * b.re})};
}

Parts ComplexAcos(Parts z) {
  const Parts a = ComplexSqrt(Shifted(-z, 1));
  const Parts b = ComplexSqrt(Shifted(z, 1));
  return {2 * Atan2(a.re, b.re), Apply(kAsinh, {b.re * a.im - b.im * a.re})};
}

Parts ComplexAcosh(Parts z) {
  const Parts a = ComplexSqrt(Shifted(z, -1));
  const Parts b = ComplexSqrt(Shifted(z, 1));
  return {Apply(kAsinh, {a.re * b.re + a.im * b.im}), 2 * Atan2(a.im, b.re)};
}

Parts ComplexPower(Parts x, Parts y) {
  const Value vanishes = IsZero(x) & (y.im == 0) & (y.re > 0);
  return Chosen(IsZero(y) | IsZero(Shifted(x, -1)), Uniform(x, 1),
                Chosen(vanishes, Uniform(x, 0), ComplexExp(y * ComplexLog(x))));
}

std::optional<Parts> FunctionOfParts(Opcode opcode, Parts z, Parts w) {
  // clang-format off
  switch (opcode) {
    case kAdd: return z + w;
    case kSubtract: return z - w;
    case kMultiply: return z * w;
    case kDivide: return z / w;
    case kNegate: return -z;
    case kSign: return UnitOf(z);
    case kPower: return ComplexPower(z, w);
    case kSqrt: return ComplexSqrt(z);
    case kRsqrt: return Uniform(z, 1) / ComplexSqrt(z);
    case kExponential: return ComplexExp(z);
    case kExponentialMinusOne: return ComplexExpm1(z);
    case kLogistic: return Uniform(z, 1) / Shifted(ComplexExp(-z), 1);
    case kLog: return ComplexLog(z);
    case kLogPlusOne: return ComplexLog1p(z);
    case kSinh: return ComplexSinh(z);
    case kCosh: return ComplexCosh(z);
    case kTanh: return ComplexTanh(z);
    case kSine: return OverI(ComplexSinh(TimesI(z)));
    case kCosine: return ComplexCosh(TimesI(z));
    case kTan: return OverI(ComplexTanh(TimesI(z)));
    case kAsin: return ComplexAsin(z);
    case kAcos: return ComplexAcos(z);
    case kAsinh: return TimesI(ComplexAsin(OverI(z)));
    case kAcosh: return ComplexAcosh(z);
    case kAtanh: return Scaled(ComplexLog1p(z) - ComplexLog1p(-z), 0.5);
    case kAtan2: return OverI(ComplexLog((w + TimesI(z)) / ComplexSqrt(w * w + z * z)));
    default: return std::nullopt;
  }
  // clang-format on
}

Expanded FunctionInParts(const Op& op) {
  const Parts z = PartsOf(op[0]);
  const Parts w = op.operands.size() > 1 ? PartsOf(op[1]) : z;
  if (op.opcode() == kAbs) return Modulus(z);
  if (op.opcode() == kCompare) {
    const auto direction = op.Get(attr::kDirection);
    if (direction == Direction::kEq) return (z.re == w.re) & (z.im == w.im);
    return direction == Direction::kNe ? Expanded((z.re != w.re) | (z.im != w.im)) : std::nullopt;
  }
  const std::optional<Parts> result = FunctionOfParts(op.opcode(), z, w);
  return result ? Expanded(result->Whole()) : std::nullopt;
}

Expanded ConvertInParts(const Op& op) {
  const ElementType type = ComponentType(op.shape().type);
  if (!IsComplex(op.shape().type)) return Convert(Real(op[0]), type);
  const Value re = Convert(IsComplex(op[0].type()) ? Real(op[0]) : op[0], type);
  return MakeComplex(re, IsComplex(op[0].type()) ? Convert(Imag(op[0]), type) : re.Filled(0));
}

// For an op that treats the two parts alike and apart.
Expanded OnEachPart(const Op& op) {
  if (op.inst.shape->is_tuple()) return std::nullopt;
  const ElementType type = ComponentType(op.shape().type);
  std::vector<Attribute> changed;
  if (op.inst.Has(attr::kToApply)) {
    const std::optional<Opcode> sole = op.SoleOp();
    if (sole != kAdd && sole != kOverwrite) return std::nullopt;
    changed.push_back(op[0].Attr(attr::kToApply, Combiner(op.builder, *sole, type)));
  }
  const auto on_part = [&](Value (*part)(Value)) {
    Values operands = op.operands;
    for (Value& x : operands) x = IsComplex(x.type()) ? part(x) : x;
    return op.Like(operands, op.shape().WithType(type), changed);
  };
  return Parts{on_part(Real), on_part(Imag)}.Whole();
}

Expanded ProductInParts(const Op& op) {
  if (!IsComplex(op.shape().type)) return std::nullopt;
  const Shape shape = op.shape().WithType(ComponentType(op.shape().type));
  const Parts a = PartsOf(Convert(op[0], op.shape().type));
  const Parts b = PartsOf(Convert(op[1], op.shape().type));
  const auto times = [&](Value lhs, Value rhs) {
    Values operands = op.operands;
    operands[0] = lhs;
    operands[1] = rhs;
    return op.Like(operands, shape);
  };
  return Parts{times(a.re, b.re) - times(a.im, b.im), times(a.re, b.im) + times(a.im, b.re)}
      .Whole();
}

constexpr std::string_view kInParts = "on real and imaginary parts";

// clang-format off
constexpr Decomposition kComplexRows[] = {
    {kArithmeticOps | kFloatFunctions, IsComplex, kInParts, FunctionInParts},
    {{kConvert}, IsComplex, kInParts, ConvertInParts},
    {kMovingOps | kCombiningOps, IsComplex, kInParts, OnEachPart},
    {{kDot, kConvolution, kRaggedDot}, IsComplex, "as four real products", ProductInParts},
    {{kReal, kImag}, IsFloat, "of a real number", [](const Op& op) -> Expanded {
       if (IsComplex(op[0].type())) return std::nullopt;
       return op.opcode() == kReal ? op[0] : op[0].Filled(0); }},
};
// clang-format on

}  // namespace

std::span<const Decomposition> ComplexRows() { return kComplexRows; }

}  // namespace hlotool::formula
