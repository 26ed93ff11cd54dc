#include "evaluate/matrix_product.h"

#include <complex>

#include "evaluate/wide_product.h"

// Eigen would cut sums into blocks that suit the processor's caches, and so round differently from
// one machine to the next.
#define EIGEN_NO_CPUID
#include <Eigen/Core>

namespace hlotool {
namespace {

template <class T>
void AddReals(const MatrixProduct& product, const Tensor& lhs, const Tensor& rhs, Tensor& sum) {
  if (IsWideProduct(sum.type(), product.rows, product.columns))
    return AddWideProduct(product, lhs.data<T>(), rhs.data<T>(), sum.mutable_data<T>());
  using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  using Stride = Eigen::OuterStride<>;
  const Eigen::Map<const Matrix, Eigen::Unaligned, Stride> a(
      lhs.data<T>() + product.lhs.offset, product.rows, product.depth, product.lhs.row_stride);
  const Eigen::Map<const Matrix, Eigen::Unaligned, Stride> b(
      rhs.data<T>() + product.rhs.offset, product.depth, product.columns, product.rhs.row_stride);
  Eigen::Map<Matrix, Eigen::Unaligned, Stride> c(sum.mutable_data<T>() + product.sum.offset,
                                                 product.rows, product.columns,
                                                 product.sum.row_stride);
  c.noalias() += a * b;
}

template <class T>
void MultiplyAdd(T a, T b, T& sum) {
  sum += a * b;
}

void MultiplyAdd(uint8_t a, uint8_t b, uint8_t& any) { any |= a & b; }

// As XLA multiplies: without the standard library's second try at a NaN.
template <class T>
void MultiplyAdd(std::complex<T> a, std::complex<T> b, std::complex<T>& sum) {
  sum += std::complex<T>(a.real() * b.real() - a.imag() * b.imag(),
                         a.real() * b.imag() + a.imag() * b.real());
}

// For the rarer types, which are not worth another instance of Eigen's product.
template <class T>
void AddByRows(const MatrixProduct& product, const Tensor& lhs, const Tensor& rhs, Tensor& sum) {
  const int64_t columns = product.columns;
  for (int64_t row = 0; row < product.rows; ++row) {
    const T* const a = lhs.data<T>() + product.lhs.offset + row * product.lhs.row_stride;
    T* const c = sum.mutable_data<T>() + product.sum.offset + row * product.sum.row_stride;
    for (int64_t k = 0; k < product.depth; ++k) {
      const T factor = a[k];
      const T* const b = rhs.data<T>() + product.rhs.offset + k * product.rhs.row_stride;
      for (int64_t column = 0; column < columns; ++column)
        MultiplyAdd(factor, b[column], c[column]);
    }
  }
}

}  // namespace

bool IsWideProduct(ElementType type, int64_t rows, int64_t columns) {
  constexpr int64_t kLeastRows = 4;
  constexpr int64_t kLeastColumns = 32;
  return (type == ElementType::kF32 || type == ElementType::kF64) && rows >= kLeastRows &&
         columns >= kLeastColumns;
}

void AddProduct(const MatrixProduct& product, const Tensor& lhs, const Tensor& rhs, Tensor& sum) {
  if (product.rows == 0 || product.depth == 0 || product.columns == 0) return;
  switch (sum.type()) {
    case ElementType::kF32:
      return AddReals<float>(product, lhs, rhs, sum);
    case ElementType::kF64:
      return AddReals<double>(product, lhs, rhs, sum);
    case ElementType::kC64:
      return AddByRows<std::complex<float>>(product, lhs, rhs, sum);
    case ElementType::kC128:
      return AddByRows<std::complex<double>>(product, lhs, rhs, sum);
    case ElementType::kU32:
      return AddByRows<uint32_t>(product, lhs, rhs, sum);
    case ElementType::kU64:
      return AddByRows<uint64_t>(product, lhs, rhs, sum);
    default:
      return AddByRows<uint8_t>(product, lhs, rhs, sum);
  }
}

}  // namespace hlotool
