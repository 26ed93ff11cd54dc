// fft as products with constant matrices, on real and imaginary parts.
#include <cmath>
#include <numbers>

#include "rewrite/decompositions/decomposition.h"

namespace hlotool::formula {
namespace {

using Signal = std::array<Value, 2>;

// The largest matrix to write out. A length with a larger prime factor is not covered.
constexpr int64_t kLargestMatrix = 1024;

template <class Move>
Signal BothParts(Signal signal, Move move) {
  return {move(signal[0]), move(signal[1])};
}

// [rows, columns]: the root of unity of this order, to the power of row * column.
Signal RootsOfUnity(Value model, const Dims& dims, int64_t order, bool is_inverse) {
  const auto part = [&](bool is_imaginary) {
    return Constant(model.builder(), model.type(), dims, [&](int64_t i) {
      const int64_t turn = (i / dims[1]) * (i % dims[1]) % order;
      const double angle =
          2 * std::numbers::pi * static_cast<double>(turn) / static_cast<double>(order);
      const double value = is_imaginary ? std::sin(is_inverse ? angle : -angle) : std::cos(angle);
      return 4 * turn % order == 0 ? std::round(value) : value;
    });
  };
  return {part(false), part(true)};
}

// Of each row of [rows, length], unscaled. A long one is cut in two, after Cooley and Tukey.
std::optional<Signal> TransformRows(Signal x, bool is_inverse) {
  constexpr int64_t kShort = 32;
  const int64_t rows = x[0].dims()[0];
  const int64_t length = x[0].dims()[1];
  auto a = static_cast<int64_t>(std::sqrt(length));
  while (length % a != 0) --a;
  if (length <= kShort || a == 1) {
    if (length > kLargestMatrix) return std::nullopt;
    const Signal w = RootsOfUnity(x[0], {length, length}, length, is_inverse);
    return Signal{MatrixProduct(x[0], w[0]) - MatrixProduct(x[1], w[1]),
                  MatrixProduct(x[0], w[1]) + MatrixProduct(x[1], w[0])};
  }
  const int64_t b = length / a;
  const auto swapped = [&](Signal s, int64_t outer, int64_t inner, const Dims& dims) {
    return BothParts(s, [&](Value v) {
      return Reshape(Transpose(Reshape(v, {rows, outer, inner}), {0, 2, 1}), dims);
    });
  };
  std::optional<Signal> y = TransformRows(swapped(x, a, b, {rows * b, a}), is_inverse);
  if (!y) return std::nullopt;
  const Signal w = BothParts(RootsOfUnity(x[0], {b, a}, length, is_inverse), [&](Value v) {
    return Reshape(Broadcast(v, {rows, b, a}, {1, 2}), {rows * b, a});
  });
  const Signal turned = {(*y)[0] * w[0] - (*y)[1] * w[1], (*y)[0] * w[1] + (*y)[1] * w[0]};
  y = TransformRows(swapped(turned, b, a, {rows * a, b}), is_inverse);
  return y ? std::optional(swapped(*y, a, b, {rows, length})) : std::nullopt;
}

std::optional<Signal> TransformAlong(Signal x, int64_t dimension, bool is_inverse) {
  const Dims others = OtherDimensions(x[0].rank(), {{dimension}});
  const Dims order = Joined({others, {dimension}});
  const std::optional<Signal> rows =
      TransformRows(BothParts(x,
                              [&](Value v) {
                                return Grouped(v, {others, {dimension}});
                              }),
                    is_inverse);
  if (!rows) return std::nullopt;
  return BothParts(*rows, [&](Value v) { return Ungrouped(v, x[0].dims(), order); });
}

// The spectrum of a real signal has the conjugates of its first half in its second.
Signal WithSecondHalf(Signal x, int64_t length) {
  const int64_t last = x[0].rank() - 1;
  if (length <= 2) return x;
  const Signal mirror = BothParts(
      x, [&](Value v) { return Reverse(SliceInDimension(v, last, 1, (length + 1) / 2), {last}); });
  return {Concatenate({x[0], mirror[0]}, last), Concatenate({x[1], -mirror[1]}, last)};
}

Expanded FourierByMatrices(const Op& op) {
  const FftType kind = op.Get(attr::kFftType);
  const Dims& lengths = op.Get(attr::kFftLength);
  const bool is_inverse = kind == FftType::kIfft || kind == FftType::kIrfft;
  const int64_t last = op[0].rank() - 1;
  std::optional<Signal> x =
      IsComplex(op[0].type()) ? Signal{Real(op[0]), Imag(op[0])} : Signal{op[0], op[0].Filled(0)};
  double scale = 1;
  for (int64_t i = op[0].rank() - std::ssize(lengths); x && i <= last; ++i) {
    if (i == last && kind == FftType::kIrfft) x = WithSecondHalf(*x, lengths.back());
    scale /= static_cast<double>((*x)[0].dims()[i]);
    x = TransformAlong(*x, i, is_inverse);
  }
  if (!x) return std::nullopt;
  const Signal result = BothParts(*x, [&](Value v) {
    return SliceInDimension(is_inverse ? v * scale : v, last, 0, op.shape().dims[last]);
  });
  return kind == FftType::kIrfft ? result[0] : MakeComplex(result[0], result[1]);
}

constexpr Decomposition kFourierRows[] = {
    {{kFft}, IsInexact, "as products with constant matrices", FourierByMatrices, kInF32},
};

}  // namespace

std::span<const Decomposition> FourierRows() { return kFourierRows; }

}  // namespace hlotool::formula
