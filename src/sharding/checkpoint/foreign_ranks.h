#pragma once

#include <string>
#include <vector>

#include "sharding/checkpoint/checkpoint.h"
#include "sharding/notes.h"

namespace hlotool {

// Rank files that another program wrote, in order or as their folder, and cut as the plan says.
// The whole is one model.safetensors. `output` is a folder that is no part of it. Throws Failure.
Checkpoint ReadForeignRanks(const std::vector<std::string>& inputs, const std::string& plan_path,
                            const std::string& output, Notes& notes);

}  // namespace hlotool
