#include "evaluate/wide_product.h"

#include <algorithm>
#include <cstring>

#include "base/spare_core.h"

// Unlike __builtin_cpu_supports, this adds nothing to the time of starting.
#if defined(__x86_64__) && __has_include(<sys/platform/x86.h>)
#define _Bool bool  // The header is C's.
#include <sys/platform/x86.h>
#undef _Bool
#define HLOTOOL_KNOWS_VECTOR_WIDTH
#endif

namespace hlotool {
namespace {

constexpr int64_t kRowsAtOnce = 6;
constexpr int64_t kDepthAtOnce = 256;
constexpr double kProductsWorthASecondCore = 4e6;

// The columns from `first` to `last` of a product.
template <class T>
struct Share {
  const MatrixProduct& product;
  const T* lhs;
  const T* rhs;
  T* sum;
  int64_t first;
  int64_t last;
};

// `depth` x `width` elements of `rhs`, into rows of kWidth.
template <class T, int64_t kWidth>
[[gnu::always_inline]] inline void CopyStrip(const Share<T>& share, int64_t start, int64_t depth,
                                             int64_t column, int64_t width, T* strip) {
  const int64_t stride = share.product.rhs.row_stride;
  if (share.product.is_rhs_turned) {
    // A few at a time, so that the cache holds the lines that are being written.
    constexpr int64_t kRun = 16;
    for (int64_t first = 0; first < depth; first += kRun) {
      for (int64_t j = 0; j < width; ++j) {
        const T* const from = share.rhs + (column + j) * stride + start;
        for (int64_t k = first; k < std::min(depth, first + kRun); ++k)
          strip[k * kWidth + j] = from[k];
      }
    }
    return;
  }
  for (int64_t k = 0; k < depth; ++k) {
    const T* const from = share.rhs + (start + k) * stride + column;
    // A copy of a known size needs no call.
    width == kWidth ? std::memcpy(strip + k * kWidth, from, kWidth * sizeof(T))
                    : std::memcpy(strip + k * kWidth, from, width * sizeof(T));
  }
}

// Takes a strip of `rhs` that is kVectors wide, and runs down the rows with their sums in
// registers.
template <class T, int kBytes, int kVectors>
[[gnu::always_inline]] inline void AddShare(const Share<T>& share) {
  using Vector [[gnu::vector_size(kBytes)]] = T;
  constexpr int64_t kWidth = kVectors * kBytes / sizeof(T);
  const MatrixProduct& product = share.product;
  Vector strip[kDepthAtOnce][kVectors];
  for (int64_t column = share.first; column < share.last; column += kWidth) {
    const int64_t width = std::min(kWidth, share.last - column);
    if (width < kWidth)
      std::memset(strip, 0, sizeof *strip * std::min(kDepthAtOnce, product.depth));
    for (int64_t start = 0; start < product.depth; start += kDepthAtOnce) {
      const int64_t depth = std::min(kDepthAtOnce, product.depth - start);
      CopyStrip<T, kWidth>(share, start, depth, column, width, reinterpret_cast<T*>(strip));
      for (int64_t row = 0; row < product.rows; row += kRowsAtOnce) {
        const int64_t rows = std::min(kRowsAtOnce, product.rows - row);
        const T* factors[kRowsAtOnce];
        for (int64_t i = 0; i < kRowsAtOnce; ++i)
          factors[i] = share.lhs + (row + std::min(i, rows - 1)) * product.lhs.row_stride + start;
        Vector sums[kRowsAtOnce][kVectors] = {};
        for (int64_t k = 0; k < depth; ++k) {
#pragma GCC unroll 6
          for (int i = 0; i < kRowsAtOnce; ++i) {
#pragma GCC unroll 4
            for (int j = 0; j < kVectors; ++j) sums[i][j] += factors[i][k] * strip[k][j];
          }
        }
        T made[kRowsAtOnce][kWidth];
        std::memcpy(made, sums, sizeof made);
        for (int64_t i = 0; i < rows; ++i) {
          T* const to = share.sum + (row + i) * product.sum.row_stride + column;
          for (int64_t j = 0; j < width; ++j) to[j] += made[i][j];
        }
      }
    }
  }
}

#ifdef HLOTOOL_KNOWS_VECTOR_WIDTH
template <class T>
[[gnu::target("avx512f")]] void AddWithAvx512(const Share<T>& share) {
  AddShare<T, 64, 4>(share);
}

template <class T>
[[gnu::target("avx")]] void AddWithAvx(const Share<T>& share) {
  AddShare<T, 32, 2>(share);
}
#endif

template <class T>
void AddWithWidest(const Share<T>& share) {
#ifdef HLOTOOL_KNOWS_VECTOR_WIDTH
  if (CPU_FEATURE_ACTIVE(AVX512F)) return AddWithAvx512(share);
  if (CPU_FEATURE_ACTIVE(AVX)) return AddWithAvx(share);
#endif
  AddShare<T, 16, 2>(share);
}

}  // namespace

template <class T>
void AddWideProduct(const MatrixProduct& product, const T* lhs, const T* rhs, T* sum) {
  constexpr int64_t kWidestStrip = 64;
  const auto add = [&](int64_t first, int64_t last) {
    AddWithWidest<T>({product, lhs + product.lhs.offset, rhs + product.rhs.offset,
                      sum + product.sum.offset, first, last});
  };
  const int64_t middle = product.columns / (2 * kWidestStrip) * kWidestStrip;
  const double products = static_cast<double>(product.rows * product.depth) * middle * 2;
  RunBoth(
      products > kProductsWorthASecondCore, [&] { add(0, middle); },
      [&] { add(middle, product.columns); });
}

template void AddWideProduct(const MatrixProduct&, const float*, const float*, float*);
template void AddWideProduct(const MatrixProduct&, const double*, const double*, double*);

}  // namespace hlotool
