#pragma once

#include "passes/compare/side.h"

namespace hlotool::compare {

// Runs both again, and looks for the first step behind result `index` on which they disagree.
std::optional<Culprit> FindCulprit(const Side& a, const Side& b, const Tensors& arguments,
                                   bool is_stacked, size_t index, const Tolerance& tolerance);

}  // namespace hlotool::compare
