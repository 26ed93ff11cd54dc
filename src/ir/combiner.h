#pragma once

#include <optional>

#include "ir/module.h"

namespace hlotool {

// Stands for a computation that returns the second of its two parameters.
inline constexpr Opcode kOverwrite = Opcode::kParameter;

// The one op that a computation applies to its two parameters, in either order, or kOverwrite.
std::optional<Opcode> SoleOpOf(const Module& module, CompId id);

}  // namespace hlotool
