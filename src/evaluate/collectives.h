#pragma once

#include <span>
#include <vector>

#include "evaluate/kernel.h"

namespace hlotool {

// What each member of a group gets, from the operands of each. `runner` applies the reducer.
std::vector<Value> Exchange(const Module& module, const Instruction& inst,
                            const std::vector<std::span<const Value>>& members, Runner& runner);

// What a device gets from a permutation or a broadcast, if its source offers `sent`. Without a
// source, that is empty.
Value Delivered(const Instruction& inst, std::span<const Value> own, std::span<const Value> sent);

}  // namespace hlotool
