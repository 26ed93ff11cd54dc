#pragma once

#include "rewrite/rewriter.h"

namespace hlotool {

// Where an instruction only undoes its operand, and one of the two has an id from `first_new` on,
// its users get what it started from: an element of a tuple just made, a part of a complex number,
// a conversion or a reshape there and back.
void TakeShortcuts(Rewriter& rewriter, size_t first_new);

}  // namespace hlotool
