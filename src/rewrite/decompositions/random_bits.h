#pragma once

#include <utility>

#include "rewrite/formula.h"

namespace hlotool::formula {

// The Threefry-2x32 hash of two words under a key of two. All are u32.
std::pair<Value, Value> ThreeFry(Value key0, Value key1, Value a, Value b);

}  // namespace hlotool::formula
