// Loops, branches and asynchronous ops as straight code.
#pragma once

#include <optional>

#include "rewrite/builder.h"

namespace hlotool {

// Puts that many copies of the body in the place of a `while`. Calls in the body are inlined, so
// that what depends on the counter becomes constant.
void Unroll(Rewriter& rewriter, InstId loop, int64_t trips);

// Computes every branch of a `conditional`, and selects. The result must hold only arrays.
void SelectAmongBranches(Rewriter& rewriter, InstId conditional);

// Puts one branch in the place of a `conditional`.
void TakeBranch(Rewriter& rewriter, InstId conditional, size_t branch);

// What a finished transfer or call gives, computed at once. Its start is then unused.
std::optional<InstId> Synchronous(Builder& builder, const Instruction& done);

}  // namespace hlotool
