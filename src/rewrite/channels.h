#pragma once

#include "rewrite/rewriter.h"

namespace hlotool {

// Gives each collective from `first_new` on a channel that no other has.
void SeparateChannels(Rewriter& rewriter, size_t first_new);

}  // namespace hlotool
