// A plan file, which says by their names how tensors are cut. docs/checkpoints.md describes it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "sharding/checkpoint/checkpoint.h"
#include "sharding/notes.h"

namespace hlotool {

// One for each tensor. Throws a Failure with the file's line at a mistake, or at a rule that
// matches nothing.
std::vector<TensorCut> CutsByPlan(const std::string& plan_path,
                                  std::span<const SafetensorsEntry* const> tensors, Notes& notes);

}  // namespace hlotool
