#pragma once

#include <cstdint>
#include <vector>

#include "ir/sharding.h"

namespace hlotool {

// The devices that hold shard 0, then those of shard 1, and so on: equally many for each. Empty
// if the sharding names none, as {replicated} does. Throws Failure if it is malformed.
std::vector<int64_t> DevicesByShard(const Sharding& sharding);

}  // namespace hlotool
