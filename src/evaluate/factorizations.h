// The LAPACK and cuSOLVER calls that JAX makes for LU, QR, eigh and SVD.
#pragma once

#include "evaluate/kernel.h"

namespace hlotool {

// Whether it is one of those, with the shapes that its target calls for.
bool IsFactorization(const Module& module, const Instruction& inst);

Value Factorize(const KernelCall& call);

}  // namespace hlotool
