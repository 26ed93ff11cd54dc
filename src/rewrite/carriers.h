#pragma once

#include "rewrite/rewriter.h"

namespace hlotool {

// Makes every argument, result and loop state hold its arrays of type `from` as `to`, with
// conversions at both ends. A complex array gets a last dimension for its two parts.
void ChangeCarriedType(Rewriter& rewriter, ElementType from, ElementType to);

}  // namespace hlotool
