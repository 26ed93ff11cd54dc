#pragma once

#include "rewrite/formula.h"

namespace hlotool::formula {

// Signed integers that compare as the floats do in their total order. Integers are their own keys.
// The floats have 16 bits or more.
Value OrderKeys(Value x);

}  // namespace hlotool::formula
