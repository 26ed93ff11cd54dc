// How element types relate to each other, for rewrites that trade one for another.
#pragma once

#include "ir/element_type.h"

namespace hlotool {

constexpr bool IsPred(ElementType type) { return type == ElementType::kPred; }
constexpr bool IsInexact(ElementType type) { return IsFloat(type) || IsComplex(type); }
constexpr bool IsRealNumber(ElementType type) { return IsFloat(type) || IsInteger(type); }
constexpr bool IsIntegerOrPred(ElementType type) { return IsInteger(type) || IsPred(type); }

// `bits` is a width that HLO has integers of.
ElementType IntegerType(int bits, bool is_signed);

// Whether every value of `narrow` is one of `wide`.
bool HoldsAll(ElementType wide, ElementType narrow);

// The 32-bit counterpart of a 64-bit type, and any other type itself.
ElementType HalvedType(ElementType type);

// Of an integer type, as its bits.
int64_t LowestInteger(ElementType type);
int64_t HighestInteger(ElementType type);

}  // namespace hlotool
