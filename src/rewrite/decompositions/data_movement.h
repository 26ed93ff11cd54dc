// Ops that move or choose elements, in terms of more basic ones. Each gives what replaces `inst`.
#pragma once

#include <optional>

#include "rewrite/builder.h"

namespace hlotool {

// Transposes and a reshape that give the same elements as the layouts do. None if the sizes of the
// elements differ, if only one side is complex, or if a layout is tiled.
std::optional<InstId> BitcastAsReshape(Builder& builder, const Instruction& inst);

// A stable sort beside an iota, and a slice of each.
InstId TopkAsSort(Builder& builder, const Instruction& inst);

// The form with a tuple of operands, as that with one array.
InstId AllToAllOfOneArray(Builder& builder, const Instruction& inst);

}  // namespace hlotool
