#pragma once

#include "evaluate/matrix_product.h"

namespace hlotool {

// Eigen fixes its vectors' width when it is compiled, and the binary must run on any processor.
// This takes the widest that the one at hand has, and a second core. Each element's sum is made in
// the same order and without fused operations, so every machine rounds alike.
//
// The pointers are those of the three tensors. For float and double.
template <class T>
void AddWideProduct(const MatrixProduct& product, const T* lhs, const T* rhs, T* sum);

}  // namespace hlotool
