#pragma once

#include <string_view>

#include "stablehlo/tree/feed.h"
#include "stablehlo/tree/tree.h"

namespace hlotool::mlir {

// Adds the module in `file`, which lies in a source file, to the tree. Throws Mistake if the file
// is damaged or too new.
void ReadBytecode(Tree& tree, std::string_view file, Feed* feed = nullptr);

}  // namespace hlotool::mlir
