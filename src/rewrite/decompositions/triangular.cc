// cholesky and triangular-solve, a column at a time. The other triangle may hold anything, so it is
// left out by select, and never by a product with zero.
#include <cmath>

#include "rewrite/decompositions/decomposition.h"

namespace hlotool::formula {
namespace {

// [batch, rows, columns], with the last two swapped if `transposes`.
Value AsMatrices(Value x, bool transposes) {
  const int64_t rank = x.rank();
  const Value matrices = Reshape(
      x, {Product(std::span(x.dims()).first(rank - 2)), x.dims()[rank - 2], x.dims()[rank - 1]});
  return transposes ? Transpose(matrices, {0, 2, 1}) : matrices;
}

Value FromMatrices(const Op& op, Value matrices, bool transposes) {
  return Reshape(transposes ? Transpose(matrices, {0, 2, 1}) : matrices, op.shape().dims);
}

// Row or column `index` of each matrix, as [batch, length].
Value Line(Value matrices, int64_t dimension, Value index) {
  return Reshape(DynamicSlice(matrices, dimension, index),
                 {matrices.dims()[0], matrices.dims()[3 - dimension]});
}

Value Entry(Value lines, Value index) {
  return Reshape(DynamicSlice(lines, 1, index), {lines.dims()[0]});
}

Expanded CholeskyByColumns(const Op& op) {
  const bool is_upper = !op.Get(attr::kLower);
  const Value a = AsMatrices(op[0], is_upper);
  const Dims& dims = a.dims();
  const auto real_part = [](Value x) { return IsComplex(x.type()) ? Real(x) : x; };
  const Value zero(op.builder, op.builder.Scalar(ComponentType(a.type()), 0));
  const auto last = op.Repeat(dims[1], {a, Broadcast(zero, {dims[0]})}, [&](Value j, Values s) {
    const Value column = Line(s[0], 2, j);
    const Value pivot = real_part(Entry(column, j));
    const Value root = Convert(Broadcast(Sqrt(pivot), column.dims(), {0}), column.type());
    const Value factor = Select(Positions(column, 1) == j, root, column / root);
    const Value down = Broadcast(factor, dims, {0, 1});
    const Value rest = s[0] - down * Broadcast(Conjugate(factor), dims, {0, 2});
    const Value at = Positions(s[0], 2);
    return Values{Select(at < j, s[0], Select(at == j, down, rest)), Select(pivot >= 0, s[1], 1)};
  });
  if (!last) return std::nullopt;
  // A matrix that is not positive definite gives NaN throughout.
  const Value lower = Select(Positions(a, 1) >= Positions(a, 2), (*last)[0], 0);
  return FromMatrices(op, Select(Broadcast((*last)[1], dims, {0}) == 0, lower, NAN), is_upper);
}

// x a = b is solved as a' x' = b', where ' transposes.
Expanded SolveBySubstitution(const Op& op) {
  const TransposeA mode = op.Get(attr::kTransposeA);
  const bool is_right = !op.Get(attr::kLeftSide);
  const bool transposes =
      is_right != (mode == TransposeA::kTranspose || mode == TransposeA::kAdjoint);
  const bool is_lower = op.Get(attr::kLower) != transposes;
  const Value a = AsMatrices(mode == TransposeA::kAdjoint ? Conjugate(op[0]) : op[0], transposes);
  const Value b = AsMatrices(op[1], is_right);
  const Dims& dims = b.dims();
  const auto last = op.Repeat(dims[1], {b, a}, [&](Value trip, Values s) {
    const Value i = is_lower ? trip : dims[1] - 1 - trip;
    const Value column = Line(s[1], 2, i);
    Value solved = Line(s[0], 1, i);
    if (!op.Get(attr::kUnitDiagonal))
      solved = solved / Broadcast(Entry(column, i), solved.dims(), {0});
    const Value across = Broadcast(solved, dims, {0, 2});
    const Value at = Positions(s[0], 1);
    const Value rest = s[0] - Broadcast(column, dims, {0, 1}) * across;
    return Values{Select(at == i, across, Select(is_lower ? at > i : at < i, rest, s[0])), s[1]};
  });
  return last ? Expanded(FromMatrices(op, (*last)[0], is_right)) : std::nullopt;
}

constexpr Decomposition kTriangularRows[] = {
    {{kCholesky}, IsInexact, "column by column", CholeskyByColumns, kInF32 | kLoops},
    {{kTriangularSolve}, IsInexact, "by substitution", SolveBySubstitution, kInF32 | kLoops},
};

}  // namespace

std::span<const Decomposition> TriangularRows() { return kTriangularRows; }

}  // namespace hlotool::formula
