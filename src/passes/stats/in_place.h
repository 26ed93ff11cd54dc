#pragma once

#include <optional>

#include "ir/module.h"

namespace hlotool {

// The operand whose storage array `part` of the result takes over, if the op works in place.
std::optional<size_t> InPlaceOperand(const Module& module, const Instruction& inst, size_t part);

}  // namespace hlotool
