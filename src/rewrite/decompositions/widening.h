#pragma once

#include <optional>

#include "rewrite/formula.h"

namespace hlotool::formula {

// What `x` would be after a conversion to `narrow` and on to `wide`, without any value of the
// narrow type. `wide` holds all of `narrow`, or is its twin of the other sign.
std::optional<Value> AsIfConverted(Value x, ElementType narrow, ElementType wide);

}  // namespace hlotool::formula
