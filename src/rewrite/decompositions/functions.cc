#include "rewrite/decompositions/functions.h"

#include <algorithm>
#include <cmath>

#include "rewrite/decompositions/special.h"
#include "rewrite/element_types.h"

namespace hlotool {
namespace {

using formula::Value;

// The types whose bits count up with their magnitude, in a whole number of bytes.
bool HasOrderedBits(ElementType type) {
  return IsFloat(type) && BitWidth(type) >= 8 && type != ElementType::kF8E8M0FNU;
}

Value NextAfter(Value x, Value towards) {
  const int width = BitWidth(x.type());
  const Value bits = Bitcast(x, IntegerType(width, false));
  const Value least = bits.Filled(1);
  const Value from_zero = Select(towards < 0, least | (least << (width - 1)), least);
  const Value stepped = Select((x < towards) == (x > 0), bits + 1, bits - 1);
  Value next = Bitcast(Select(x == 0, from_zero, stepped), x.type());
  // A type without a negative zero has its NaN there.
  if (Info(x.type()).format.specials == FloatSpecials::kNegativeZeroNan)
    next = Select(next != next, 0, next);  // NOLINT(misc-redundant-expression)
  return Select((x < towards) | (x > towards), next, Select(x == towards, towards, x + towards));
}

constexpr ChloFunction kFunctions[] = {
    {.name = "atan", .unary = [](Value x) { return Atan2(x, 1); }, .takes = IsInexact},
    {.name = "bessel_i1e", .unary = formula::BesselI1e},
    {.name = "conj", .unary = formula::Conjugate, .takes = IsInexact, .is_exact = true},
    {.name = "digamma", .unary = formula::Digamma},
    {.name = "erf_inv", .unary = formula::InverseErf},
    {.name = "erfc", .unary = formula::Erfc},
    {.name = "is_inf", .unary = [](Value x) { return Abs(x) == INFINITY; }, .is_test = true},
    {.name = "is_neg_inf", .unary = [](Value x) { return x == -INFINITY; }, .is_test = true},
    {.name = "is_pos_inf", .unary = [](Value x) { return x == INFINITY; }, .is_test = true},
    {.name = "lgamma", .unary = formula::LogGamma},
    {.name = "next_after", .binary = NextAfter, .takes = HasOrderedBits, .is_exact = true},
    {.name = "polygamma", .binary = formula::Polygamma},
    {.name = "square",
     .unary = [](Value x) { return x * x; },
     .takes = IsArrayType,
     .is_exact = true},
    {.name = "zeta", .binary = formula::Zeta},
};

}  // namespace

const ChloFunction* FindChloFunction(std::string_view name) {
  const auto* const found = std::ranges::find(kFunctions, name, &ChloFunction::name);
  return found != std::end(kFunctions) ? found : nullptr;
}

void Decompose(Rewriter& rewriter, InstId id, const ChloFunction& function) {
  Builder builder = Builder::InPlaceOf(rewriter, id);
  const Instruction inst = rewriter.module()[id];
  const auto operand = [&](size_t index) {
    const Value x(builder, rewriter.Current(inst.operands[index]));
    const bool widens = !function.is_exact && IsFloat(x.type()) && BitWidth(x.type()) < 32;
    return widens ? Convert(x, ElementType::kF32) : x;
  };
  const Value x = operand(0);
  const Value result =
      function.unary != nullptr ? function.unary(x) : function.binary(x, operand(1));
  rewriter.Replace(id, Convert(result, inst.shape->type).id());
}

}  // namespace hlotool
