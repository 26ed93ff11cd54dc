#pragma once

#include <string>

#include "sharding/checkpoint/checkpoint.h"

namespace hlotool {

// Each tensor with its shard and how that is cut, and the bytes of one rank.
std::string RankTable(const Checkpoint& checkpoint, const RankSpread& spread);

}  // namespace hlotool
