// Custom calls into cuBLAS, cuDNN, CUB and LAPACK that mean the same as a few plain ops.
#pragma once

#include "ir/module.h"

namespace hlotool {

bool IsLibraryCall(const Instruction& inst);

// One whose operands or configuration do not fit its target stays as it is.
void ExpandLibraryCalls(Module& module);

}  // namespace hlotool
