#pragma once

#include <cstdint>

#include "tensor/tensor.h"

namespace hlotool {

// Where a row-major matrix lies within a tensor, in elements.
struct MatrixPlace {
  int64_t offset = 0;
  int64_t row_stride = 0;
};

// A rows x depth matrix times a depth x columns one.
struct MatrixProduct {
  int64_t rows = 0;
  int64_t depth = 0;
  int64_t columns = 0;
  MatrixPlace lhs;
  MatrixPlace rhs;
  MatrixPlace sum;
  // Then the rows of `rhs` in memory are its columns. Only a wide product may say so.
  bool is_rhs_turned = false;
};

// Whether it is large enough, and of a type, for the quickest way.
bool IsWideProduct(ElementType type, int64_t rows, int64_t columns);

// Adds the product to `sum`. All three have one type: pred, u32, u64, f32, f64, c64 or c128.
void AddProduct(const MatrixProduct& product, const Tensor& lhs, const Tensor& rhs, Tensor& sum);

}  // namespace hlotool
