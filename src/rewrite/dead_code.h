#pragma once

#include <vector>

#include "ir/module.h"

namespace hlotool {

// By computation: whether it is `caller`, or is called from it at any depth.
std::vector<bool> CalledFrom(const Module& module, CompId caller);

// By computation: whether it is the entry, or a body, a branch or a callee that works on its
// arrays, as opposed to a recipe for joining scalars.
std::vector<bool> RunOnArrays(const Module& module);

// Drops the computations that the entry never reaches.
void DropUncalled(Module& module);

// Also drops each instruction that has no side effect, and that no root or side effect needs.
// Parameters stay.
void DropDeadCode(Module& module);

}  // namespace hlotool
