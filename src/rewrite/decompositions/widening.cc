// An op computed in another element type, between conversions.
#include "rewrite/decompositions/widening.h"

#include <algorithm>
#include <cmath>

#include "ir/combiner.h"
#include "ir/float_bits.h"
#include "ir/literal.h"
#include "rewrite/decompositions/decomposition.h"

namespace hlotool::formula {
namespace {

using TypeChange = std::function<ElementType(ElementType)>;

// Their results are among their operands, so any type that holds those will do.
constexpr OpcodeSet kChoosingOps =
    kMovingOps | OpcodeSet{kCompare, kMaximum, kMinimum, kClamp, kSort, kTopk};
// The low bits of their results follow from the low bits of their operands.
constexpr OpcodeSet kWrappingOps = {kAdd, kSubtract, kMultiply, kNegate,      kAnd, kOr,
                                    kXor, kNot,      kDot,      kConvolution, kIota};
constexpr OpcodeSet kRetypableOps =
    kChoosingOps | kWrappingOps | kCombiningOps | kBitOps | kArithmeticOps | kFloatFunctions |
    OpcodeSet{kBatchNormGrad, kBatchNormInference, kBatchNormTraining, kCholesky,       kFft,
              kMap,           kRaggedDot,          kSelectAndScatter,  kTriangularSolve};

Opcode LogicOnNumbers(Opcode opcode) {
  if (opcode == kAnd || opcode == kMultiply) return kMinimum;
  return opcode == kOr || opcode == kAdd ? kMaximum : opcode;
}

// Whether the computation gives the same on values of the changed types.
bool IgnoresTypeChange(const Module& module, CompId id, const TypeChange& change) {
  const bool is_sole = SoleOpOf(module, id).has_value();
  return std::ranges::all_of(module[id].instructions, [&](InstId member) {
    const Instruction& inst = module[member];
    const ElementType from =
        (inst.operands.empty() ? *inst.shape : module.shape(inst.operands.back())).type;
    const ElementType to = change(from);
    if (inst.opcode == kBitcastConvert || inst.opcode == kCall || inst.opcode == kFusion)
      return false;
    if (IsPred(from) && from != to) return is_sole;
    if (from == to || IsInexact(from) || to == HalvedType(from)) return true;
    if (inst.opcode == kParameter || inst.opcode == kTuple) return true;
    return (HoldsAll(to, from) && (kChoosingOps.Has(inst.opcode) || inst.opcode == kConstant)) ||
           (is_sole && IsInteger(to) && kWrappingOps.Has(inst.opcode));
  });
}

std::optional<CompId> RetypedCallee(const Op& op, CompId id, const TypeChange& change) {
  const Module& module = op.builder.module();
  const Signature signature = module.SignatureOf(id);
  const std::optional<Opcode> sole = SoleOpOf(module, id);
  const ElementType first = signature.parameters[0]->type;
  const bool is_direct = IgnoresTypeChange(module, id, change);
  if (sole && sole != kCompare && is_direct && (sole != kXor || IsInteger(change(first))) &&
      IsPred(first) && !IsPred(change(first)))
    return Combiner(op.builder, LogicOnNumbers(*sole), change(first));
  const bool copies_directly = is_direct && (!IsPred(first) || sole == kCompare);
  Builder callee = op.builder.Callee(module[id].name);
  Values arguments;
  for (const Shape* shape : signature.parameters) {
    const Value x(callee, callee.Parameter(std::ssize(arguments), Shape::Array(change(shape->type)),
                                           "element"));
    arguments.push_back(copies_directly ? x : Convert(x, shape->type));
  }
  auto results = OnEachElement(id, arguments, copies_directly ? change : TypeChange());
  if (!results) return std::nullopt;
  const bool is_test =
      op.opcode() == kSort || (op.inst.Has(attr::kSelect) && id == op.Get(attr::kSelect));
  const std::vector<const Shape*> leaves = signature.result->Leaves();
  for (size_t i = 0; i < results->size() && !is_test; ++i)
    (*results)[i] = Convert((*results)[i], change(leaves[i]->type));
  return callee.Finish(
      (signature.result->is_tuple() ? Tuple(callee, *results) : (*results)[0]).id());
}

// A constant that does not fit is most likely a bound, such as the start of a maximum.
Value ConvertedOperand(Value x, ElementType type) {
  const Literal* known = x.uniform();
  if (known == nullptr || !IsInteger(x.type()) || type != HalvedType(x.type()) || type == x.type())
    return Convert(x, type);
  const Value zero(x.builder(), x.builder().Scalar(type, 0));
  return x.Spread(zero.Scalar(
      std::clamp<double>(known->NumberAt(0), LowestInteger(type), HighestInteger(type))));
}

Expanded Retyped(const Op& op, const TypeChange& change) {
  const bool gives_truth = op.opcode() == kCompare || op.opcode() == kIsFinite;
  std::vector<const Shape*> leaves = op.inst.shape->Leaves();
  bool is_changed = false;
  for (const Shape*& leaf : leaves) {
    if (gives_truth || (op.opcode() == kTopk && &leaf != leaves.data())) continue;
    is_changed |= change(leaf->type) != leaf->type;
    leaf = op.builder.module().store().Intern(Shape::Array(change(leaf->type), leaf->dims));
  }
  Values operands = op.operands;
  for (size_t i = 0; i < operands.size(); ++i) {
    const ElementType type = change(op[i].type());
    if (IsSelector(op.inst, i) && (IsPred(op[i].type()) || !IsInteger(type))) continue;
    is_changed |= type != op[i].type();
    operands[i] = ConvertedOperand(op[i], type);
  }
  if (!is_changed || op.Get(attr::kDotAlgorithm) != DotAlgorithm::kUnset) return std::nullopt;
  std::vector<Attribute> attributes = OwnAttributes(op.inst);
  std::erase_if(attributes, [&](const Attribute& one) {
    return one.attr == attr::kCompareType && !IsFloat(op[0].type());
  });
  for (Attribute& attribute : attributes) {
    if (const auto* callee = std::get_if<CompId>(&attribute.value)) {
      const std::optional<CompId> retyped = RetypedCallee(op, *callee, change);
      if (!retyped) return std::nullopt;
      attribute.value = *retyped;
    }
  }
  return Emit(op.builder, op.opcode(), operands, attributes,
              op.inst.shape->is_tuple() ? Shape::Tuple(leaves) : *leaves[0]);
}

// These ops see where a value's bits end, so those above are cleared or filled first.
Expanded BitsInWiderInteger(const Op& op, ElementType wide) {
  const int width = BitWidth(op[0].type());
  const int64_t top = int64_t{1} << (width - 1);
  const auto low_bits = [&](Value x) { return Convert(x, wide) & (2 * top - 1); };
  const Value x = low_bits(op[0]);
  if (op.opcode() == kPopcnt) return Apply(kPopcnt, {x});
  if (op.opcode() == kCountLeadingZeros) return Apply(op.opcode(), {x}) - (BitWidth(wide) - width);
  return Apply(op.opcode(),
               {op.opcode() == kShiftRightArithmetic ? (x ^ top) - top : x, low_bits(op[1])});
}

template <ElementType kWide>
Expanded InWiderType(const Op& op) {
  constexpr OpcodeSet kSeeWidth = {kPopcnt, kCountLeadingZeros, kShiftRightArithmetic,
                                   kShiftRightLogical};
  if (kSeeWidth.Has(op.opcode())) {
    const bool fits = IsInteger(kWide) && BitWidth(kWide) > BitWidth(op[0].type());
    return fits ? BitsInWiderInteger(op, kWide) : std::nullopt;
  }
  const bool is_product = op.opcode() == kDot || op.opcode() == kConvolution;
  const bool only_chooses = kChoosingOps.Has(op.opcode()) || op.inst.Has(attr::kToApply);
  return Retyped(op, [&](ElementType type) {
    const bool is_exact = IsPred(type) ? only_chooses || is_product
                                       : only_chooses || IsInexact(type) == IsInexact(kWide);
    // An op between real and complex numbers changes both or neither.
    if (IsComplex(type) && kWide == ElementType::kF64) return ElementType::kC128;
    return is_exact && HoldsAll(kWide, type) ? kWide : type;
  });
}

ElementType OtherSign(ElementType type) {
  return IsInteger(type) ? IntegerType(BitWidth(type), !IsSigned(type)) : type;
}

Expanded WithOtherSign(const Op& op) {
  const ElementType type = op.opcode() == kCompare ? op[0].type() : op.shape().type;
  if (!IsInteger(type)) return std::nullopt;
  if (op.opcode() == kCompare) {
    const int64_t top = LowestInteger(IntegerType(BitWidth(type), true));
    return Compare(op.Get(attr::kDirection), Convert(op[0], OtherSign(type)) + top,
                   Convert(op[1], OtherSign(type)) + top);
  }
  for (size_t i = 0; i < op.operands.size(); ++i) {
    if (IsSelector(op.inst, i) && op[i].type() == type) return std::nullopt;
  }
  return Retyped(op, [&](ElementType one) { return one == type ? OtherSign(one) : one; });
}

template <ElementType kBetween>
Expanded ConvertThrough(const Op& op) {
  const ElementType from = op[0].type();
  const ElementType to = op.shape().type;
  if (from == to) return op[0];
  if (from == kBetween || to == kBetween || IsComplex(from) || IsComplex(to)) return std::nullopt;
  // From a float, an integer would saturate where it should wrap.
  const bool wraps = IsInteger(from) && IsInteger(to) && !HoldsAll(to, from);
  if (wraps && IsFloat(kBetween) && HoldsAll(kBetween, to) && BitWidth(from) > BitWidth(to) &&
      BitWidth(from) >= 32 && IsSigned(from))
    return Convert(Convert(*AsIfConverted(op[0], to, from), kBetween), to);
  if (!HoldsAll(kBetween, from) || (wraps && IsFloat(kBetween))) return std::nullopt;
  return Convert(Convert(op[0], kBetween), to);
}

Value RoundedLike(Value x, ElementType narrow) {
  const FloatFormat& format = Info(narrow).format;
  const double least_normal = std::ldexp(1, 1 - format.bias);
  const double largest = LargestFloat(narrow);
  Value rounded = Emit(x.builder(), kReducePrecision, {x},
                       {x.Attr(attr::kExponentBits, Info(x.type()).format.exponent_bits),
                        x.Attr(attr::kMantissaBits, format.mantissa_bits)},
                       x.shape());
  if (format.exponent_bits == Info(x.type()).format.exponent_bits) return rounded;
  const double step = std::ldexp(least_normal, -format.mantissa_bits);
  rounded = Select(Abs(x) < least_normal, RoundToEven(x / step) * step, rounded);
  if (format.specials == FloatSpecials::kNone)
    return Select(IsNan(x), -0.0, Min(Max(rounded, -largest), largest));
  if (format.specials == FloatSpecials::kNegativeZeroNan)
    rounded = Select(rounded == 0, 0, rounded);
  return Select(Abs(rounded) > largest,
                rounded * (format.specials == FloatSpecials::kIeee ? INFINITY : NAN), rounded);
}

bool IsHalvable(ElementType type) { return HalvedType(type) != type; }

template <ElementType kWide>
bool IsNarrowerThan(ElementType type) {
  return type != kWide && HoldsAll(kWide, ComponentType(type)) && ComponentType(type) != kWide;
}

template <ElementType kWide>
constexpr Decomposition WideningRow(std::string_view how) {
  return {kRetypableOps, IsNarrowerThan<kWide>, how, InWiderType<kWide>, kAnyOp};
}

// clang-format off
constexpr Decomposition kWideningRows[] = {
    WideningRow<ElementType::kS32>("in s32"),
    WideningRow<ElementType::kF32>("in f32"),
    WideningRow<ElementType::kU32>("in u32"),
    WideningRow<ElementType::kBF16>("in bf16"),
    WideningRow<ElementType::kS64>("in s64"),
    WideningRow<ElementType::kF64>("in f64"),
    {kMovingOps | kWrappingOps | kBitOps | kCombiningOps | OpcodeSet{kCompare}, IsInteger,
     "with the other sign", WithOtherSign, kAnyOp},
    {kRetypableOps, IsHalvable, "in 32 bits", [](const Op& op) { return Retyped(op, HalvedType); }, kAnyOp | kInexact},
    {{kConvert}, IsArrayType, "through f32", ConvertThrough<ElementType::kF32>},
    {{kConvert}, IsIntegerOrPred, "through s32", ConvertThrough<ElementType::kS32>},
    {{kConvert}, IsIntegerOrPred, "through s64", ConvertThrough<ElementType::kS64>},
};
// clang-format on

}  // namespace

std::optional<Value> AsIfConverted(Value x, ElementType narrow, ElementType wide) {
  if (IsComplex(x.type()) || IsComplex(narrow) || narrow == ElementType::kF8E8M0FNU)
    return std::nullopt;
  if (HoldsAll(narrow, x.type())) return Convert(x, wide);
  if (IsPred(narrow)) return Convert(x != 0, wide);
  if (IsFloat(narrow)) {
    const bool is_long = x.type() == ElementType::kF64;
    return Convert(RoundedLike(is_long ? x : Convert(x, ElementType::kF32), narrow), wide);
  }
  const int width = BitWidth(narrow);
  if (IsFloat(x.type())) {
    if (!IsInteger(wide) || !HoldsAll(wide, narrow)) return std::nullopt;
    return Min(Max(Convert(x, wide), LowestInteger(narrow)), HighestInteger(narrow));
  }
  if (wide == OtherSign(narrow)) return Convert(x, wide);
  const Value bits = Convert(x, IsInteger(wide) ? wide : ElementType::kS32);
  const int64_t lowest = LowestInteger(narrow);
  const int64_t mask = (int64_t{1} << width) - 1;
  return Convert(lowest == 0 ? bits & mask : ((bits - lowest) & mask) + lowest, wide);
}

std::span<const Decomposition> WideningRows() { return kWideningRows; }

}  // namespace hlotool::formula
