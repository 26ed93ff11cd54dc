// What the decompositions of dot and convolution share.
#pragma once

#include "rewrite/decompositions/decomposition.h"

namespace hlotool::formula {

// Whether both factors are dense, and nothing but the types says how they are multiplied.
bool IsPlainProduct(const Op& op);

// As MatrixProduct, with the result type and the precision of `op`.
Value ProductLike(const Op& op, Value lhs, Value rhs);

}  // namespace hlotool::formula
