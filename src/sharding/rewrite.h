// Changes what a valid module takes or returns from whole arrays to their shards.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ir/module.h"
#include "sharding/notes.h"
#include "tensor/split_plan.h"

namespace hlotool {

// Which arrays to cut, and how.
struct Selection {
  // Each is the number of a parameter or result, and then indices into it if it is a tuple.
  std::vector<Dims> paths;
  std::function<SplitPlan(std::span<const int64_t> whole_dims)> plan;
  bool from_sharding = false;  // In place of those: every tiled array, into its tiles.
};

// Both throw Failure, and may have changed the module by then.
Notes SplitResults(Module& module, const Selection& selection);
Notes ConcatParameters(Module& module, const Selection& selection);

}  // namespace hlotool
