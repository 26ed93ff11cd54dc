#include "rewrite/element_types.h"

#include <bit>

namespace hlotool {

ElementType IntegerType(int bits, bool is_signed) {
  const ElementType one_bit = is_signed ? ElementType::kS1 : ElementType::kU1;
  return static_cast<ElementType>(static_cast<int>(one_bit) +
                                  std::countr_zero(static_cast<unsigned>(bits)));
}

bool HoldsAll(ElementType wide, ElementType narrow) {
  if (wide == narrow) return true;
  if (IsComplex(wide) || IsComplex(narrow))
    return wide == ElementType::kC128 && narrow == ElementType::kC64;
  if (IsInteger(wide)) {
    if (IsFloat(narrow) || (IsSigned(narrow) && !IsSigned(wide))) return false;
    return BitWidth(wide) - IsSigned(wide) >= BitWidth(narrow) - IsSigned(narrow);
  }
  // Smaller floats each lack something that another has, such as infinities.
  if (!IsFloat(wide) || BitWidth(wide) < 16) return false;
  const FloatFormat& format = Info(wide).format;
  if (!IsFloat(narrow)) return format.mantissa_bits + 1 >= BitWidth(narrow);
  return format.mantissa_bits >= Info(narrow).format.mantissa_bits &&
         format.exponent_bits >= Info(narrow).format.exponent_bits;
}

ElementType HalvedType(ElementType type) {
  if (type == ElementType::kC128) return ElementType::kC64;
  if (type == ElementType::kF64) return ElementType::kF32;
  return IsInteger(type) && BitWidth(type) == 64 ? IntegerType(32, IsSigned(type)) : type;
}

int64_t LowestInteger(ElementType type) {
  return IsSigned(type) ? INT64_MIN >> (64 - BitWidth(type)) : 0;
}

int64_t HighestInteger(ElementType type) {
  return IsSigned(type) ? ~LowestInteger(type)
                        : static_cast<int64_t>(UINT64_MAX >> (64 - BitWidth(type)));
}

}  // namespace hlotool
