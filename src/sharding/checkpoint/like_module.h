#pragma once

#include <span>

#include "ir/module.h"
#include "sharding/checkpoint/checkpoint.h"
#include "sharding/notes.h"

namespace hlotool {

// Cuts each tensor as the module shards the parameter of its name, with a rank for each device.
// The result has no places. Throws Failure if no name matches, or a shape differs.
RankSpread SpreadLike(const Module& module, std::span<const SafetensorsEntry* const> tensors,
                      Notes& notes);

}  // namespace hlotool
